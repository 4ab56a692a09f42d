/* Kernels from one line of text. The user's texts are headers of a fixed source, so that messages
 * point into them. arrays.c launches the result. */
#include "api.h"

#define QUOTED(text) #text
#define EXPANDED(text) QUOTED(text)
#define PART(name) "\n#include \"<" name ">\"\n"

/* A `return` ends the work on one element, not the thread. */
#define STATEMENT \
    "do {\n#define return goto gj_done" PART("statement") "#undef return\n;} while (0); gj_done:;"

/* The second kernel takes whole tiles of arrays that do not overlap, so that each thread can have
 * several reads in flight. */
static const char elementwise_source[] =
    "enum { GJ_THREADS = " EXPANDED(FORMULA_THREADS) ", GJ_EACH = " EXPANDED(
        ELEMENTS_PER_THREAD) " };\n"
                             "__global__ void elementwise(" PART(
                                 "params") "GJ_COMMA long gj_first, long gj_count) {\n"
                                           "    const long i = gj_first + (long)blockIdx.x * GJ_THREADS + threadIdx.x;\n"
                                           "    if (i >= gj_count) return;\n"
                                           "    " STATEMENT "\n"
                                           "}\n"
                                           "__global__ __attribute__((gj_disjoint))\n"
                                           "void " TILES_KERNEL "(" PART(
                                               "params") "GJ_COMMA long gj_first, long gj_count) {\n"
                                                         "#pragma unroll\n"
                                                         "    for (int gj_k = 0; gj_k < GJ_EACH; gj_k++) {\n"
                                                         "        const long i = ((long)blockIdx.x * GJ_EACH + gj_k) * GJ_THREADS + threadIdx.x;\n"
                                                         "        " STATEMENT "\n"
                                                         "    }\n"
                                                         "}\n";

/* A block reads a tile in the order that suits memory, then combines neighbours, in a tree that
 * depends on nothing but the length. The padding keeps threads out of each other's banks. */
static const char reduction_source[] = "typedef" PART(
    "type") "gj_type;\n"
            "__device__ gj_type gj_sample;\n"
            "static_assert(sizeof(gj_type) <= " EXPANDED(
                MAX_RESULT_BYTES) ",\n"
                                  "    \"a reduction's type has at most " EXPANDED(
                                      MAX_RESULT_BYTES) " bytes\");\n"
                                                        "enum { GJ_THREADS = " EXPANDED(
                                                            FORMULA_THREADS) ",\n"
                                                                             "       GJ_EACH = " EXPANDED(VALUES_PER_THREAD(sizeof(
                                                                                 gj_type))) " };\n"
                                                                                            "__shared__ gj_type gj_tile[GJ_THREADS * GJ_EACH / 32 * 33];\n"
                                                                                            "gj_type *gj_slot(unsigned n) { return &gj_tile[n + n / 32]; }\n"
                                                                                            "gj_type gj_identity(void) { return" PART(
                                                                                                "identity") "; }\n"
                                                                                                            "gj_type gj_combine(gj_type a, gj_type b) { return" PART(
                                                                                                                "combine") "; }\n"
                                                                                                                           "void gj_shrink(unsigned threads, unsigned each) {\n"
                                                                                                                           "    gj_type total;\n"
                                                                                                                           "    __syncthreads();\n"
                                                                                                                           "    if (threadIdx.x < threads) {\n"
                                                                                                                           "        total = *gj_slot(threadIdx.x * each);\n"
                                                                                                                           "#pragma unroll\n"
                                                                                                                           "        for (unsigned k = 1; k < each; k++)\n"
                                                                                                                           "            total = gj_combine(total, *gj_slot(threadIdx.x * each + k));\n"
                                                                                                                           "    }\n"
                                                                                                                           "    __syncthreads();\n"
                                                                                                                           "    if (threadIdx.x < threads) *gj_slot(threadIdx.x) = total;\n"
                                                                                                                           "}\n"
                                                                                                                           "void gj_finish(const gj_type *values, gj_type *totals) {\n"
                                                                                                                           "#pragma unroll\n"
                                                                                                                           "    for (unsigned k = 0; k < GJ_EACH; k++) *gj_slot(k * GJ_THREADS + threadIdx.x) = values[k];\n"
                                                                                                                           "    gj_shrink(GJ_THREADS, GJ_EACH), gj_shrink(16, GJ_THREADS / 16), gj_shrink(1, 16);\n"
                                                                                                                           "    if (!threadIdx.x) totals[blockIdx.x] = gj_tile[0];\n"
                                                                                                                           "}\n"
                                                                                                                           "#define GJ_FOR_TILE gj_type gj_values[GJ_EACH]; _Pragma(\"unroll\") \\\n"
                                                                                                                           "    for (int gj_k = 0; gj_k < GJ_EACH; gj_k++)\n"
                                                                                                                           "#define GJ_ELEMENT gj_values[gj_k] = gj_identity(); \\\n"
                                                                                                                           "    const long i = ((long)blockIdx.x * GJ_EACH + gj_k) * GJ_THREADS + threadIdx.x; \\\n"
                                                                                                                           "    if (i < gj_count) gj_values[gj_k] =\n"
                                                                                                                           "__global__ void reduction(" PART(
                                                                                                                               "params") "GJ_COMMA gj_type *gj_totals, long gj_count) {\n"
                                                                                                                                         "    GJ_FOR_TILE { GJ_ELEMENT" PART(
                                                                                                                                             "map") "; }\n"
                                                                                                                                                    "    gj_finish(gj_values, gj_totals);\n"
                                                                                                                                                    "}\n"
                                                                                                                                                    "__global__ void reduction_totals(const gj_type *gj_parts, gj_type *gj_totals, long gj_count) {\n"
                                                                                                                                                    "    GJ_FOR_TILE { GJ_ELEMENT gj_parts[i]; }\n"
                                                                                                                                                    "    gj_finish(gj_values, gj_totals);\n"
                                                                                                                                                    "}\n";

static gj_kernel *compile_formula(gj_context *context, const char *function, const char *source,
                                  const Recipe *recipe, const gj_compile_options *options) {
    for (const RecipePart *part = recipe->parts; context && part->name; part++) {
        if (part->text) continue;
        fail(GJ_ERROR_USAGE, "%s: %s is NULL", function, part->name);
        return NULL;
    }
    gj_module *module = compile_with_parts(context, function, source, recipe, options);
    if (!module) return NULL;
    gj_kernel *kernel = gj_get_kernel(module, recipe->kernel);
    module->second_kernel = kernel ? gj_get_kernel(module, recipe->second_kernel) : NULL;
    if (module->second_kernel) return module->formula_kernel = kernel;
    gj_unload(module);
    return NULL;
}

gj_kernel *gj_elementwise(gj_context *context, const char *params, const char *statement,
                          const gj_compile_options *options) {
    Recipe recipe = {
        "elementwise", TILES_KERNEL, {{"<params>", params}, {"<statement>", statement}}};
    return compile_formula(context, "gj_elementwise", elementwise_source, &recipe, options);
}

gj_kernel *gj_reduction(gj_context *context, const char *params, const char *type, const char *map,
                        const char *combine, const char *identity,
                        const gj_compile_options *options) {
    Recipe recipe = {"reduction",
                     "reduction_totals",
                     {{"<params>", params},
                      {"<type>", type},
                      {"<map>", map},
                      {"<combine>", combine},
                      {"<identity>", identity}}};
    return compile_formula(context, "gj_reduction", reduction_source, &recipe, options);
}
