/* The modules of the program's .cu files, and their variables. The host has a twin of each, whose
 * address names it. For a __managed__ one, the two are made equal at each launch and each wait. */
#include "runtime.h"

typedef struct Variable {
    gj_cc_unit *unit;
    const char *name;
    char *twin, *device; /* the second once it is needed */
    size_t bytes;
    char *agreed; /* if it is managed: its value when the two were last equal */
    bool is_managed;
} Variable;

static Variable *variables;
static gj_cc_unit **loaded;
static size_t variable_count, managed_count, loaded_count;
static bool may_have_changed;

int gj_cc_add_variable(gj_cc_unit *unit, const volatile void *twin, size_t bytes, const char *name,
                       int is_managed) {
    variables = grown(variables, variable_count, sizeof *variables);
    variables[variable_count++] =
        (Variable){unit, name, (char *)twin, .bytes = bytes, .is_managed = is_managed};
    managed_count += is_managed != 0;
    return 0;
}

gj_module *module_of(gj_cc_unit *unit) {
    if (unit->gj_own) return unit->gj_own;
    unit->gj_own = gj_compile(
        context, unit->gj_saved,
        &(gj_compile_options){.length = unit->gj_bytes, .stack_bytes = asked_stack_bytes()});
    if (!unit->gj_own) {
        report_gpujit_s(cudaErrorInvalidDeviceFunction);
        return NULL;
    }
    loaded = grown(loaded, loaded_count, sizeof *loaded);
    loaded[loaded_count++] = unit;
    return unit->gj_own;
}

void release_modules(void) {
    for (Variable *v = variables; v < variables + variable_count; v++) v->device = NULL;
    while (loaded_count) {
        gj_unload(loaded[--loaded_count]->gj_own);
        loaded[loaded_count]->gj_own = NULL;
    }
}

static Variable *variable_at(const void *host) {
    for (Variable *v = variables; v < variables + variable_count; v++)
        if ((uintptr_t)host - (uintptr_t)v->twin < v->bytes) return v;
    return NULL;
}

const char *name_of_twin(const void *host) {
    return variable_at(host) ? variable_at(host)->name : NULL;
}

static bool find_on_device(Variable *v) {
    size_t bytes = 0;
    if (v->device) return true;
    if (!module_of(v->unit)) return false;
    char *device = gj_get_global(module_of(v->unit), v->name, &bytes);
    if (!device) return !report_gpujit_s(cudaErrorInvalidSymbol);
    if (bytes != v->bytes)
        return !mistake(cudaErrorInvalidSymbol,
                        "%s has %zu bytes on the host, but %zu on the device", v->name, v->bytes,
                        bytes);
    if (v->is_managed && !v->agreed) v->agreed = new_record(bytes);
    if (v->is_managed && gj_copy(context, v->agreed, device, bytes))
        return !report_gpujit_s(cudaErrorInvalidValue);
    add_block((Block){device, bytes, .kind = VARIABLE_MEMORY});
    v->device = device;
    return true;
}

void *on_device(const void *pointer) {
    Variable *v = managed_count ? variable_at(pointer) : NULL;
    return v && v->is_managed && find_on_device(v) ? v->device + ((const char *)pointer - v->twin)
                                                   : (void *)pointer;
}

/* Managed variables. Only bytes that one side changed go to the other. */

static void take_changes(Variable *v) {
    char *now = new_record(v->bytes);
    if (gj_copy_async(gj_default_stream(context), now, v->device, v->bytes))
        report_gpujit_s(cudaErrorInvalidValue);
    else
        for (size_t i = 0; i < v->bytes; i++)
            if (now[i] != v->agreed[i]) v->twin[i] = v->agreed[i] = now[i];
    free(now);
}

void fetch_managed_variables(void) {
    if (!may_have_changed) return;
    may_have_changed = false;
    finish_work();
    for (Variable *v = variables; v < variables + variable_count; v++)
        if (v->is_managed && v->device) take_changes(v);
}

cudaError_t send_managed_variables(void) {
    for (Variable *v = variables; managed_count && v < variables + variable_count; v++) {
        if (!v->is_managed) continue;
        if (!find_on_device(v)) return cudaErrorInvalidSymbol;
        if (!memcmp(v->agreed, v->twin, v->bytes)) continue;
        finish_work();
        if (gj_copy(context, v->device, memcpy(v->agreed, v->twin, v->bytes), v->bytes))
            return report_gpujit_s(cudaErrorInvalidValue);
    }
    may_have_changed = managed_count > 0;
    return cudaSuccess;
}

/* Symbols */

static Variable *symbol_at(const void *symbol) {
    Variable *v = variable_at(symbol);
    if (v && v->twin == symbol) return find_on_device(v) ? v : NULL;
    mistake(
        cudaErrorInvalidSymbol,
        "the symbol is no __device__ or __constant__ variable; give its name, without & or quotation marks");
    return NULL;
}

static cudaError_t copy_symbol(const void *symbol, size_t offset, Transfer t, bool writes) {
    const Variable *v = symbol_at(symbol);
    if (!v) return cudaErrorInvalidSymbol;
    if (t.kind != cudaMemcpyDefault && t.kind != cudaMemcpyDeviceToDevice &&
        t.kind != (writes ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost))
        return mistake(cudaErrorInvalidMemcpyDirection,
                       "the direction does not lead %s %s, which is on the device",
                       writes ? "to" : "from", v->name);
    if (offset > v->bytes || t.width > v->bytes - offset)
        return mistake(cudaErrorInvalidValue, "%zu bytes at offset %zu overrun %s, which has %zu",
                       t.width, offset, v->name, v->bytes);
    (writes ? &t.to : &t.from)->start = (v->is_managed ? v->twin : v->device) + offset;
    t.height = t.depth = 1;
    return transfer(t);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind) {
    return CALL(copy_symbol(
        symbol, offset, (Transfer){.from.start = from, .width = bytes, .kind = kind, .waits = true},
        true));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind) {
    return CALL(copy_symbol(symbol, offset,
                            (Transfer){.to.start = to, .width = bytes, .kind = kind, .waits = true},
                            false));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    return CALL(copy_symbol(
        symbol, offset,
        (Transfer){.from.start = from, .width = bytes, .kind = kind, .stream = stream}, true));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    return CALL(copy_symbol(
        symbol, offset, (Transfer){.to.start = to, .width = bytes, .kind = kind, .stream = stream},
        false));
}

static cudaError_t describe_symbol(const void *symbol, void **address, size_t *bytes) {
    const Variable *v = symbol_at(symbol);
    if (!v) return cudaErrorInvalidSymbol;
    if (address) *address = v->is_managed ? v->twin : v->device;
    if (bytes) *bytes = v->bytes;
    return address || bytes ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    return CALL(describe_symbol(symbol, address, NULL));
}
cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    return CALL(describe_symbol(symbol, NULL, bytes));
}
