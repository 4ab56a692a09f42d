/* Attributes of functions and of calls, behind one set of names. */
#include "tools.h"

static unsigned attribute_kind(const char *name) {
    return llvm.GetEnumAttributeKindForName(name, strlen(name));
}

IrAttribute get_attribute(IrValue holder, unsigned index, const char *name) {
    if (llvm.IsAFunction(holder))
        return llvm.GetEnumAttributeAtIndex(holder, index, attribute_kind(name));
    return llvm.GetCallSiteEnumAttribute(holder, index, attribute_kind(name));
}

const char *get_text_attribute(Job *job, IrValue function, unsigned index, const char *key) {
    IrAttribute found = llvm.GetStringAttributeAtIndex(function, index, key, (unsigned)strlen(key));
    if (!found) return NULL;
    unsigned length = 0;
    const char *value = llvm.GetStringAttributeValue(found, &length);
    return copy_bytes(job->arena, value, length);
}

static void attach(IrValue holder, unsigned index, IrAttribute attribute) {
    (llvm.IsAFunction(holder) ? llvm.AddAttributeAtIndex : llvm.AddCallSiteAttribute)(holder, index,
                                                                                      attribute);
}

void add_attribute(Job *job, IrValue holder, unsigned index, const char *name, uint64_t value) {
    attach(holder, index, llvm.CreateEnumAttribute(job->context, attribute_kind(name), value));
}

void add_type_attribute(Job *job, IrValue holder, unsigned index, const char *name, IrType type) {
    attach(holder, index, llvm.CreateTypeAttribute(job->context, attribute_kind(name), type));
}

void add_text_attribute(Job *job, IrValue function, const char *key, const char *value) {
    attach(function, IR_FUNCTION_INDEX,
           llvm.CreateStringAttribute(job->context, key, (unsigned)strlen(key), value,
                                      (unsigned)strlen(value)));
}

void add_flag(Job *job, IrValue holder, const char *name) {
    add_attribute(job, holder, IR_FUNCTION_INDEX, name, 0);
}

bool has_flag(IrValue holder, const char *name) {
    return get_attribute(holder, IR_FUNCTION_INDEX, name) != NULL;
}

/* LLVM 16 replaced readnone by memory(none), whose value is 0. */
static const char *no_memory_attribute(void) { return llvm.version < 16 ? "readnone" : "memory"; }

void mark_pure(Job *job, IrValue function) {
    add_flag(job, function, no_memory_attribute());
    add_flag(job, function, "nounwind");
    add_flag(job, function, "willreturn");
}

void mark_apart(Job *job, IrValue function) {
    enum { ONLY_INACCESSIBLE_MEMORY = 3 << 2 };
    if (llvm.version < 16)
        add_flag(job, function, "inaccessiblememonly");
    else
        add_attribute(job, function, IR_FUNCTION_INDEX, "memory", ONLY_INACCESSIBLE_MEMORY);
}

bool is_pure(IrValue function) {
    IrAttribute memory = get_attribute(function, IR_FUNCTION_INDEX, no_memory_attribute());
    return memory && !llvm.GetEnumAttributeValue(memory);
}

static void detach_kind(IrValue holder, unsigned index, unsigned kind) {
    (llvm.IsAFunction(holder) ? llvm.RemoveEnumAttributeAtIndex
                              : llvm.RemoveCallSiteEnumAttribute)(holder, index, kind);
}

void remove_attribute(IrValue holder, unsigned index, const char *name) {
    detach_kind(holder, index, attribute_kind(name));
}

/* The list ends with NULL. */
static IrAttribute *attributes_of(Job *job, IrValue holder, unsigned index) {
    bool function = llvm.IsAFunction(holder) != NULL;
    unsigned count =
        (function ? llvm.GetAttributeCountAtIndex : llvm.GetCallSiteAttributeCount)(holder, index);
    IrAttribute *attributes = NEW(job->arena, IrAttribute, count + 1);
    (function ? llvm.GetAttributesAtIndex : llvm.GetCallSiteAttributes)(holder, index, attributes);
    return attributes;
}

void copy_attributes(Job *job, IrValue to, IrValue from, unsigned index) {
    for (IrAttribute *each = attributes_of(job, from, index); *each; each++)
        attach(to, index, *each);
}

void clear_attributes(Job *job, IrValue holder, unsigned index) {
    for (IrAttribute *each = attributes_of(job, holder, index); *each; each++) {
        if (!llvm.IsStringAttribute(*each)) {
            detach_kind(holder, index, llvm.GetEnumAttributeKind(*each));
            continue;
        }
        unsigned length = 0;
        const char *key = llvm.GetStringAttributeKind(*each, &length);
        (llvm.IsAFunction(holder) ? llvm.RemoveStringAttributeAtIndex
                                  : llvm.RemoveCallSiteStringAttribute)(holder, index, key, length);
    }
}

uint64_t promised_alignment(IrValue call, unsigned operand) {
    IrAttribute align = get_attribute(call, operand + 1, "align");
    return align ? llvm.GetEnumAttributeValue(align) : 1;
}
