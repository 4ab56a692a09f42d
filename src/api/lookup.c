/* Finds a module's kernels and variables by name. */
#include "api.h"

/* A list of kernels or of globals: both begin with their symbol. */
typedef struct Search {
    Arena arena;
    const char *name, *noun, *file;
    const void *items;
    size_t count, stride;
    size_t found;
} Search;

static const Symbol *symbol_at(const Search *search, size_t index) {
    return (const void *)((const char *)search->items + index * search->stride);
}

typedef enum Closeness {
    UNLISTED = -1,
    UNLIKE,
    SAME_LAST_PARTS,
    SAME_PLAIN_NAME,
    SAME_SYMBOL
} Closeness;

/* A kernel may lack a name too, but only a variable's private name begins so. */
static bool is_private_variable(const Symbol *symbol) {
    return !*symbol->name && *symbol->inside == '_';
}

static Closeness closeness(const Symbol *symbol, const char *name) {
    if (is_private_variable(symbol)) return UNLISTED;
    if (!name || equal(symbol->name, name)) return SAME_SYMBOL;
    if (equal(symbol->plain, name)) return SAME_PLAIN_NAME;
    size_t length = strlen(symbol->plain), wanted = strlen(name);
    bool is_last_parts = *name && length > wanted && ends_with(symbol->plain, name) &&
                         symbol->plain[length - wanted - 1] == ':';
    return is_last_parts ? SAME_LAST_PARTS : UNLIKE;
}

static void list_symbols(const Search *search, Closeness least_closeness, Text *text) {
    enum { MOST_LISTED = 30 };
    size_t listed = 0;
    for (size_t i = 0; i < search->count; i++) {
        const Symbol *symbol = symbol_at(search, i);
        if (closeness(symbol, search->name) < least_closeness || ++listed > MOST_LISTED) continue;
        text_add(text, "%s%s", listed > 1 ? ", " : "", symbol->plain);
        if (!equal(symbol->plain, symbol->name)) text_add(text, " (%s)", symbol->name);
    }
    if (listed > MOST_LISTED) text_add(text, " and %zu more", listed - MOST_LISTED);
    if (!listed) text_add(text, "none");
}

static void explain_search(void *data) {
    Search *search = data;
    Closeness best = search->found < search->count
                         ? closeness(symbol_at(search, search->found), search->name)
                         : UNLIKE;
    Text message = {.arena = &search->arena};
    if (!search->name)
        text_add(&message, "a name is needed unless there is one %s", search->noun);
    else if (best)
        text_add(&message, "the name %s is ambiguous", search->name);
    else
        text_add(&message, "there is no %s named %s", search->noun, search->name);
    text_add(&message, "; %s has ", search->file);
    list_symbols(search, best, &message);
    arena_escape(&search->arena, fail(GJ_ERROR_USAGE, "%s", message.data));
}

static gj_status search_symbols(Search *search) {
    Closeness best = UNLIKE;
    bool ambiguous = false;
    search->found = search->count;
    for (size_t i = 0; i < search->count; i++) {
        const Symbol *symbol = symbol_at(search, i);
        Closeness score = closeness(symbol, search->name);
        if (score > best) {
            best = score;
            search->found = i;
            ambiguous = false;
        } else if (score && score == best) {
            /* Aliases of one kernel are not rivals. */
            ambiguous |= !equal(symbol->inside, symbol_at(search, search->found)->inside);
        }
    }
    if (best && !ambiguous) return GJ_OK;
    gj_status status = arena_run(&search->arena, explain_search, search);
    arena_free(&search->arena);
    return status;
}

gj_kernel *hand_out(gj_kernel *kernel, const char *function) {
    Visit visit;
    gj_status status = begin_brief_visit(kernel->module->context, function, &visit);
    if (!status) note_asked(kernel);
    return end_visit(&visit, status) ? NULL : kernel;
}

/* Among the kernels that were skipped, one that fits the name better than any that was not. Without
 * a name, one that makes the choice unclear. */
static const Refusal *refusal_named(const Program *program, const char *name) {
    const Refusal *refusal = NULL;
    Closeness best = UNLIKE;
    for (size_t i = 0; name && i < program->kernels.count; i++)
        if (closeness(&program->kernels.items[i].symbol, name) > best)
            best = closeness(&program->kernels.items[i].symbol, name);
    for (size_t i = 0; i < program->refusals.count; i++) {
        const Refusal *next = &program->refusals.items[i];
        size_t length = strlen(next->symbol.plain);
        bool is_instance =
            name && length && !strncmp(name, next->symbol.plain, length) && name[length] == '<';
        Closeness score = is_instance ? SAME_PLAIN_NAME : closeness(&next->symbol, name);
        if (score <= best || (!name && (next->is_template || program->kernels.count > 1))) continue;
        best = score;
        refusal = next;
    }
    return refusal;
}

static bool has_kernel_named(const Program *program, const char *name) {
    for (size_t i = 0; i < program->kernels.count; i++)
        if (closeness(&program->kernels.items[i].symbol, name) > UNLIKE) return true;
    return false;
}

gj_kernel *gj_get_kernel(gj_module *module, const char *name) {
    if (!module) return null_for_null("gj_get_kernel", "module");
    const Program *program = &module->program;
    if (name &&
        (names_instance(program, name) || (module->request.is_ours && names_overload(name))) &&
        !has_kernel_named(program, name))
        return get_instance(module, name);
    if (!name && !program->kernels.count && program->templates.count) {
        fail(GJ_ERROR_USAGE, "%s has only templates, so a name is needed, as in %s<...>",
             module->request.name, program->templates.items[0]);
        return NULL;
    }
    const Refusal *refusal = refusal_named(program, name);
    Search search = {.name = name,
                     .noun = "kernel",
                     .file = module->request.name,
                     .items = program->kernels.items,
                     .count = program->kernels.count,
                     .stride = sizeof(Kernel)};
    if (refusal && name)
        fail_as_refused(refusal);
    else if (refusal)
        fail(GJ_ERROR_USAGE,
             "a name is needed unless there is one kernel; %s has %s, and %s, which is skipped",
             search.file, program->kernels.items[0].symbol.plain, refusal->symbol.plain);
    return refusal || search_symbols(&search)
               ? NULL
               : hand_out(&module->kernels[search.found], "gj_get_kernel");
}

static gj_status load_home(gj_module *module) {
    Visit visit;
    Image *home = NULL;
    gj_status status = begin_visit(module->context, "gj_get_global", &visit);
    if (!status && !visit.device->backend->load)
        status = fail(GJ_ERROR_UNAVAILABLE,
                      "the device %s only compiles, so its variables have no address",
                      visit.device->info.name);
    if (!status) status = find_home_image(module, &home);
    return end_visit(&visit, status ? status : make_ready(home));
}

void *gj_get_global(gj_module *module, const char *name, size_t *bytes) {
    if (!module) return null_for_null("gj_get_global", "module");
    Search search = {.name = name,
                     .noun = "variable",
                     .file = module->request.name,
                     .items = module->program.globals.items,
                     .count = module->program.globals.count,
                     .stride = sizeof(Global)};
    if (search_symbols(&search)) return NULL;
    if (bytes) *bytes = module->program.globals.items[search.found].bytes;
    return load_home(module) ? NULL : module->addresses[search.found];
}
