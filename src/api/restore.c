/* From a saved module back to a source with its options, and to its code if this GPU can use that.
 */
#include "api.h"

static const char *const *listed_values(Arena *arena, const SavedRecord *record, const char *tag) {
    Strings values = {0};
    for (; record->tag; record++)
        if (has_tag(record, tag)) PUSH(arena, values, record->value.start);
    PUSH(arena, values, NULL);
    return values.items;
}

static const char *value_of_tag(Arena *arena, const SavedRecord *records, const char *tag) {
    return *listed_values(arena, records, tag);
}

/* The newest generation that the GPU and its driver can run. */
static const SavedRecord *choose_saved_program(const Device *device, const SavedRecord *record) {
    const SavedRecord *best = NULL;
    long best_sm = 0;
    for (; record->tag; record++) {
        if (!has_tag(record, "target") || !has_tag(record + 1, "program")) continue;
        char *end = NULL;
        long sm = strtol(record->value.start, &end, 10), ptx = strtol(end, &end, 10),
             is_exact = strtol(end, NULL, 10);
        if (sm <= best_sm || sm > device->info.sm || (is_exact && sm != device->info.sm) ||
            ptx > device->target.ptx)
            continue;
        best = record + 1;
        best_sm = sm;
    }
    return best;
}

Restored restore_module(Arena *arena, const Device *device, Bytes bytes,
                        gj_compile_options *options, const char *name) {
    const SavedRecord *records = read_records(arena, name ? name : "the source", bytes);
    const char *stack = value_of_tag(arena, records, "stack_bytes"),
               *build = value_of_tag(arena, records, "build");
    LIST(gj_header) headers = {0};
    Restored restored = {.source = {"", 0}};
    for (const SavedRecord *record = records; record->tag; record++) {
        Bytes text = has_tag(record + 1, "text") ? record[1].value : (Bytes){"", 0};
        if (has_tag(record, "source")) restored.source = record->value;
        if (has_tag(record, "header"))
            PUSH(arena, headers, (gj_header){record->value.start, text.start});
        if (has_tag(record, "file") || has_tag(record, "absent"))
            PUSH(arena, restored.files,
                 (SourceFile){record->value.start, text.start, text.length,
                              has_tag(record, "file") ? FILE_GIVEN : FILE_ABSENT, false});
    }
    PUSH(arena, headers, (gj_header){0});
    bool has_lines = value_of_tag(arena, records, "line_info"),
         lacks_lines = options->line_info && !has_lines;
    size_t stack_bytes = stack ? min_size(strtoul(stack, NULL, 10), MAX_STACK_BYTES) : 0;
    bool lacks_stack = options->stack_bytes > stack_bytes;
    *options = (gj_compile_options){.name = value_of_tag(arena, records, "name"),
                                    .defines = listed_values(arena, records, "define"),
                                    .include_dirs = listed_values(arena, records, "include_dir"),
                                    .unchecked = value_of_tag(arena, records, "unchecked"),
                                    .fast_math = value_of_tag(arena, records, "fast_math"),
                                    .prelude = value_of_tag(arena, records, "prelude"),
                                    .stack_bytes = max_size(stack_bytes, options->stack_bytes),
                                    .sanitize = options->sanitize,
                                    .profile = options->profile,
                                    .headers = headers.items,
                                    .line_info = has_lines || options->line_info};
    if (build && equal(build, SAVED_BUILD) && !lacks_lines && !lacks_stack &&
        after_prefix(device->info.id, "cuda"))
        restored.program = choose_saved_program(device, records);
    return restored;
}

Bytes saved_code_of(Arena *arena, const Image *image) {
    const char *variant = saved_variant(arena, &image->variant);
    for (const SavedRecord *record = image->module->saved;
         record && has_tag(record + 1, "variant") && has_tag(record + 2, "code"); record += 2)
        if (equal(record[1].value.start, variant)) return record[2].value;
    return (Bytes){0};
}

gj_kernel *find_saved_child(gj_module *module, const char *instance, const char *symbol,
                            const char *names) {
    gj_kernel *kernel = gj_get_kernel(module, instance ? instance : symbol);
    return kernel && names ? gj_gradient(kernel, names) : kernel;
}

/* No other thread has the module yet. */
gj_status restore_children(gj_module *module) {
    const char *instance = NULL, *symbol = NULL, *names = NULL;
    gj_status status = GJ_OK;
    for (const SavedRecord *record = module->saved + 1;
         !status && record->tag && !has_tag(record, "target"); record++) {
        if (has_tag(record, "instance")) instance = record->value.start;
        if (has_tag(record, "kernel")) symbol = record->value.start;
        if (has_tag(record, "names")) names = record->value.start;
        if (!has_tag(record, "program")) continue;
        module->saved_child = record;
        if (!find_saved_child(module, instance, symbol, names)) status = gj_last_error()->status;
        instance = symbol = names = NULL;
    }
    module->saved_child = NULL;
    return status;
}
