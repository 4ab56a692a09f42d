/* Kernels from one line of text, which becomes part of elementwise.cu or reduction.cu. arrays.c
 * launches the result. */
#include "../api/api.h"

#define QUOTED(text) #text
#define QUOTED_VALUE(macro) QUOTED(macro)
#define DEFINITION(name, value) "#define " #name " " QUOTED(value)

static const char *const elementwise_lines[] = {
    DEFINITION(GJ_THREADS, FORMULA_THREADS),
    DEFINITION(GJ_EACH, ELEMENTS_PER_THREAD),
#include "elementwise.inc"
    NULL,
};

static const char *const reduction_lines[] = {
    DEFINITION(GJ_THREADS, FORMULA_THREADS),
    DEFINITION(GJ_EACH, VALUES_PER_THREAD(sizeof(gj_type))),
    DEFINITION(GJ_MAX_BYTES, MAX_RESULT_BYTES),
    DEFINITION(GJ_MAX_BYTES_TEXT, QUOTED_VALUE(MAX_RESULT_BYTES)),
#include "reduction.inc"
    NULL,
};

static gj_kernel *compile_formula(gj_context *context, const char *function, const Recipe *recipe,
                                  const gj_compile_options *options) {
    for (const RecipePart *part = recipe->parts; context && part->name; part++) {
        if (part->text) continue;
        fail(GJ_ERROR_USAGE, "%s: %s is NULL", function, part->name);
        return NULL;
    }
    gj_module *module = compile_recipe(context, function, recipe, options);
    if (!module) return NULL;
    module->formula_kind = recipe->kind;
    gj_kernel *kernel = gj_get_kernel(module, recipe->kernel);
    module->second_kernel = kernel ? gj_get_kernel(module, recipe->second_kernel) : NULL;
    if (module->second_kernel) return module->formula_kernel = kernel;
    gj_unload(module);
    return NULL;
}

gj_kernel *gj_elementwise(gj_context *context, const char *params, const char *statement,
                          const gj_compile_options *options) {
    Recipe recipe = {.kind = FORMULA_ELEMENTWISE,
                     .lines = elementwise_lines,
                     .kernel = "elementwise",
                     .second_kernel = "elementwise_tiles",
                     .parts = {{"<params>", params}, {"<statement>", statement}}};
    return compile_formula(context, "gj_elementwise", &recipe, options);
}

gj_kernel *gj_reduction(gj_context *context, const char *params, const char *type, const char *map,
                        const char *combine, const char *identity,
                        const gj_compile_options *options) {
    Recipe recipe = {.kind = FORMULA_REDUCTION,
                     .lines = reduction_lines,
                     .kernel = "reduction",
                     .second_kernel = "reduction_totals",
                     .parts = {{"<params>", params},
                               {"<type>", type},
                               {"<map>", map},
                               {"<combine>", combine},
                               {"<identity>", identity}}};
    return compile_formula(context, "gj_reduction", &recipe, options);
}
