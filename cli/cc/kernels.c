/* The device's side of a .cu file. The CPU stands for whichever device will run it. */
#include "cc.h"
#include "names.h"

#include <dlfcn.h>

/* With one kernel that always compiles, the failure of any other is that kernel's alone. */
#define SURE_KERNEL "__global__ void gj_cc_nothing() {}\n"

/* Each runs from a line with ": warning: " to the next such. */
static const char *next_warning(const char *at) {
    const char *mark = strchr(at, '\n') ? strstr(strchr(at, '\n'), ": warning: ") : NULL;
    if (!mark) return at + strlen(at);
    while (mark[-1] != '\n') mark--;
    return mark;
}

/* The host's compiler has found the headers, and a skipped kernel is an error later. */
static bool show_warnings(const char *all, const Build *build) {
    bool is_usable = true;
    for (const char *at = all, *end = NULL; *at; at = end) {
        end = next_warning(at);
        char *warning = formatted("%.*s", (int)(end - at), at);
        bool uses_host_variable = strstr(warning, "; the device has its own copy") != NULL;
        if (strstr(warning, "was not found, and is skipped") ||
            (strstr(warning, "kernel") && strstr(warning, " is skipped: ")))
            continue;
        if (uses_host_variable || !build->is_quiet) fputs(warning, stderr);
        if (uses_host_variable)
            fputs(
                "gpujit: that is an error in a whole program; pass it as an argument, or mark it __device__\n",
                stderr);
        is_usable &= !uses_host_variable;
    }
    return is_usable;
}

/* The host's compiler did find the headers that the note lists. */
static void show_error(void) {
    const char *message = gj_last_error()->message,
               *start = "\nnote: these headers were not found:", *note = strstr(message, start);
    fprintf(stderr, "%.*s\n", (int)(note ? (size_t)(note - message) : strlen(message)), message);
    if (note && strstr(message, "unknown"))
        fprintf(stderr, "note: kernels see the system's headers only with -I, so not these:%s\n",
                note + strlen(start));
}

gj_module *compile_kernels(Build *build, const char *path) {
    static gj_context *cpu;
    gj_compile_options options = build->kernels;
    options.defines = build->defines.items;
    options.include_dirs = build->include_dirs.items;
    options.prelude = formatted(SURE_KERNEL "%s", build->prelude);
    if (!cpu) cpu = gj_open(&(gj_options){.device = "cpu"});
    gj_module *module = gj_compile_file(cpu, path, &options);
    if (!module) show_error();
    if (!module || !show_warnings(gj_warnings(module), build)) exit(EXIT_FAILURE);
    return module;
}

/* Some headers are read only for the device. docs/shipping.md has the format. */
static void note_saved_files(Contents saved, Words *files) {
    enum { HEADER_BYTES = 32 };
    const char *fields[2] = {0};
    for (size_t at = HEADER_BYTES, count = 0; at < saved.length; count++) {
        uint64_t length = 0;
        memcpy(&length, saved.bytes + at, sizeof length);
        fields[count % 2] = saved.bytes + at + sizeof length;
        at += sizeof length + length + 1;
        if (count % 2 && is_among(*fields, strlen(*fields), "file absent"))
            add_word(files, fields[1]);
    }
}

void write_unit(FILE *file, Build *build, gj_module *module) {
    Contents saved = {0};
    if (module && !(saved.bytes = (char *)gj_save(module, &saved.length))) give_up();
    note_saved_files(saved, &build->read);
    fputs(
        "\n# 1 \"<gpujit>\" 3\nnamespace { __attribute__((unused)) gj_cc_unit gj_cc_this_unit = {\"",
        file);
    for (size_t i = 0; i < saved.length; i++) {
        unsigned char byte = (unsigned char)saved.bytes[i];
        if (byte < ' ' || byte > '~' || strchr("\"\\?", byte))
            fprintf(file, "\\%03o", byte);
        else
            fputc(byte, file);
    }
    fprintf(file, "\", %zu, 0}; }\n", saved.length);
}

static char *demangled(const char *mangled) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (!demangle) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY),
             *function = library ? dlsym(library, "__cxa_demangle") : NULL;
        if (!function) fail("%s", dlerror());
        memcpy(&demangle, &function, sizeof function);
    }
    return demangle(mangled, NULL, NULL, NULL);
}

static bool check_kernel(gj_module *module, const Build *build, const char *name) {
    size_t warned = strlen(gj_warnings(module));
    if (strstr(name, "{lambda") || strstr(name, ")::") || strstr(name, "main::")) {
        fprintf(
            stderr,
            "gpujit: %s: a kernel's template argument cannot be a lambda, or a type that is declared in a function; "
            "declare a struct with an operator() outside it\n",
            name);
        return false;
    }
    if (gj_get_kernel(module, name)) return show_warnings(gj_warnings(module) + warned, build);
    bool needs_gpu = strstr(gj_last_error()->message, "cannot run on the CPU") != NULL;
    if (!needs_gpu)
        show_error();
    else if (!build->is_quiet)
        fprintf(stderr, "gpujit: warning: %s needs a GPU, for what %s:%d does\n", name,
                gj_last_error()->frames->file, gj_last_error()->frames->line);
    return needs_gpu;
}

/* Only the host's compiler knows which instances there are. Each stub has left a symbol for the
 * name of its tag. */
bool check_launched_kernels(gj_module *module, const Build *build, Contents object) {
    enum { MOST_FAILURES = 5 };
    static const char prefix[] = "_ZTSZ";
    int failures = 0;
    for (const char *at = object.bytes, *end = at + object.length;
         failures < MOST_FAILURES &&
         (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix))) != NULL;
         at += strlen(at)) {
        char *name = strstr(at, VALUE_OF(GJ_KERNEL_TAG)) || strstr(at, VALUE_OF(GJ_OVERLOAD_TAG))
                         ? demangled(at + strlen("_ZTS"))
                         : NULL;
        if (name) failures += !check_kernel(module, build, name_of_kernel(name));
    }
    return !failures;
}
