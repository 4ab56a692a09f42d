/* Where variables are, and how those in a frame get their initial values. */
#include "emit.h"

const char *emit_register(Emitter *e, const Var *registers, const Member *axis) {
    const char *call = format(e->arena, "i32 @llvm.nvvm.read.ptx.sreg.%s.%s()",
                              registers->registers, axis->name->text);
    declare_external(e, call);
    return emit_value(e, NULL, "call %s", call);
}

/* threadIdx and its kin are in memory only where one is used whole. */
static Place copy_of_registers(Emitter *e, const Var *var) {
    Place copy = natural_place(emit_local(e, var->name, var->type, 0), var->type);
    for (size_t i = 0; i < var->type->layout->members.count; i++) {
        const Member *axis = &var->type->layout->members.items[i];
        emit_store(e, NULL, place_within(e, copy, axis->offset, axis->type),
                   emit_register(e, var, axis));
    }
    return copy;
}

Place place_of_variable(Emitter *e, Var *var) {
    if (var->registers) return copy_of_registers(e, var);
    const char *address = map_get(&e->body->addresses, var);
    if (!address) {
        address = var->storage == IN_FRAME ? emit_local(e, var->name, var->type, var->align)
                                           : address_of_global(e, var);
        map_put(&e->body->addresses, var, (void *)address);
    }
    return (Place){.address = address,
                   .type = var->type,
                   .align = (unsigned)max_size(var->align, type_align(var->type))};
}

/* The same for the places after the first, in a loop. */
static void emit_repeats(Emitter *e, const Token *at, Place first, const Initial *initial) {
    Place counter = natural_place(emit_local(e, "", basic(LONG_TYPE), 0), basic(LONG_TYPE));
    unsigned top = new_label(e), end = new_label(e);
    emit_store(e, NULL, counter, "1");
    emit_label(e, top);
    const char *index = emit_load(e, NULL, counter);
    Place next = first;
    next.address = emit_value(e, NULL, "getelementptr inbounds %s, ptr %s, i64 %s",
                              ir_memory_type(e, first.type), first.address, index);
    next.align = (unsigned)min_size(first.align, type_align(first.type));
    emit_construction(e, at, next, initial->value);
    emit_store(e, NULL, counter, emit_value(e, NULL, "add i64 %s, 1", index));
    emit(e, NULL, "br i1 %s, label %%.%u, label %%.%u",
         emit_value(e, NULL, "icmp ult i64 %s, %" PRIu64, index, initial->repeats), top, end);
    e->body->label = 0;
    emit_label(e, end);
}

static void fill_place(Emitter *e, const Token *at, const Var *var, Place whole) {
    for (size_t i = 0; i < var->initials.count; i++) {
        const Initial *initial = &var->initials.items[i];
        Place place = place_within(e, whole, initial->offset, initial->type);
        place.bit_field = initial->bit_field ? initial->bit_field : whole.bit_field;
        if (initial->value)
            emit_construction(e, at, place, initial->value);
        else if (!initial->bit_field)
            emit_clear(e, at, place);
        if (initial->repeats) emit_repeats(e, at, place, initial);
    }
}

void emit_initials(Emitter *e, Var *var) { fill_place(e, NULL, var, place_of_variable(e, var)); }

void emit_initials_in(Emitter *e, Var *var, Place place) {
    map_put(&e->body->addresses, var, (void *)place.address);
    fill_place(e, var->at, var, place);
}
