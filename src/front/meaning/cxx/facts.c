/* What the library's traits cannot find out for themselves. traits.cuh has the same bits. */
#include "../meaning.h"

unsigned facts_of(const Token *at, const Type *type) {
    complete_if_instance(at, element_of(type));
    const Layout *layout = type->layout, *element = element_of(type)->layout;
    bool is_number = !is_enum(type) && !is_narrow(type); /* in CUDA the 16-bit floats are classes */
    const bool facts[] = {
        is_number && is_integer(type),
        is_number && type->kind == TYPE_FLOAT,
        is_enum(type),
        (layout && !layout->is_union) || is_narrow(type),
        layout && layout->is_union,
        type->kind == TYPE_FUNCTION,
        type->is_unsigned && is_integer(type) && (!is_enum(type) || !has_signed_fields(type)),
        layout && layout->is_empty,
        layout && layout->is_dynamic,
        !is_reference(type) &&
            !(element && (element->has_copier || element->has_assigner || element->destructor)),
        !needs_destruction(type),
        !has_defaults(type),
        is_enum(type) && type->enumeration->is_natural};
    unsigned bits = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++) bits |= (unsigned)facts[i] << i;
    return bits;
}
