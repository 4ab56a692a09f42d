/* Keeps the device's table of known objects (program/objects.h) equal to the context's lists. Each
 * change is written at once, since a graph or a running kernel may look at any time. */
#include "api.h"

enum {
    FEWEST_TABLE_BITS = 10,
    HEAP_TABLE_BITS = 20,
    SPARSENESS = 4 /* slots for each one in use, at least */
};

static uint64_t facts_of_allocation(const gj_context *context, const Allocation *allocation) {
    uint64_t name = allocation->is_registered ? NAME_OF_REGISTERED
                    : allocation->module      ? NAME_OF_VARIABLE
                                              : NAME_OF_ALLOCATION;
    bool is_covered = !allocation->is_registered && covers_registered(context, allocation->range);
    return min_size(allocation->range.bytes, MAX_KNOWN_BYTES) << FACT_SIZE_SHIFT |
           name << TAG_NAME_SHIFT | (allocation->is_constant ? TAG_CONSTANT : 0) |
           (allocation->is_registered ? 0 : FACT_GUARDED) |
           (is_covered ? OBJECT_COVERED : OBJECT_LIVE);
}

static bool is_for_kernels(const gj_context *context, const Allocation *allocation) {
    return !allocation->is_scratch &&
           !(allocation->is_pinned && context->device->lacks_pinned_memory);
}

static unsigned class_of(KnownObject object) {
    unsigned size_class = 0;
    while (((object.facts >> FACT_SIZE_SHIFT) + NEAR_BYTES) >> granule_bits(size_class))
        size_class++;
    return size_class;
}

/* The slot that has the object for its near end, or its far one; else an empty one. */
static KnownObject *slot_for(const Objects *o, KnownObject object, bool is_far) {
    uint64_t address =
        is_far ? object.start + (object.facts >> FACT_SIZE_SHIFT) : object.start - NEAR_BYTES;
    for (uint64_t index = first_slot(address, class_of(object), o->bits);; index++) {
        KnownObject *slot = &o->slots[index & (((uint64_t)1 << o->bits) - 1)];
        if (!slot->start ||
            (slot->start == object.start && (slot->facts ^ object.facts) <= FACT_RANK))
            return slot;
    }
}

static gj_status write_to(gj_context *context, Allocation memory, size_t offset, const void *from,
                          size_t bytes) {
    return context->device->backend->write_now(context->device, memory.range.start + offset, from,
                                               bytes);
}

static KnownObject *fill_slot(Objects *o, KnownObject object, bool is_far) {
    KnownObject *slot = slot_for(o, object, is_far);
    o->used += !slot->start;
    o->classes |= (uint64_t)1 << class_of(object);
    *slot = object;
    return slot;
}

static void fill_slots(gj_context *context, const Allocations *list) {
    for (size_t i = 0; i < list->count; i++) {
        KnownObject object = {(uintptr_t)list->items[i].range.start,
                              facts_of_allocation(context, &list->items[i])};
        for (int is_far = 0; is_far < 2 && is_for_kernels(context, &list->items[i]); is_far++)
            fill_slot(&context->objects, object, is_far);
    }
}

static gj_status write_known_table(gj_context *context, Allocation memory) {
    const Objects *o = &context->objects;
    ObjectTable table = {(uintptr_t)memory.range.start + o->bits, o->classes};
    return write_to(context, o->directory, offsetof(Directory, known), &table, sizeof table);
}

/* Until it is done, the table counts as out of date. After a failure the device may have either
 * the old one or the new, so both are kept. */
static gj_status rebuild_table(gj_context *context) {
    Objects *o = &context->objects;
    size_t count = context->allocations.count + context->registered.count;
    unsigned bits = FEWEST_TABLE_BITS;
    while ((size_t)1 << bits < 3 * SPARSENESS * count) bits++;
    __atomic_store_n(&o->address, 0, __ATOMIC_RELEASE);
    free(o->slots);
    o->slots = calloc((size_t)1 << bits, sizeof(KnownObject));
    o->bits = bits;
    o->used = o->classes = 0;
    Allocation memory = {.range.bytes = sizeof(KnownObject) << bits};
    RetiredTable *retired = o->slots ? malloc(sizeof *retired) : NULL;
    gj_status status = retired ? allocate(context, &memory) : fail_out_of_memory();
    if (!retired || status) {
        free(retired);
        return status;
    }
    fill_slots(context, &context->allocations);
    fill_slots(context, &context->registered);
    *retired = (RetiredTable){o->retired, o->known};
    o->retired = retired;
    o->known = memory;
    status = write_to(context, memory, 0, o->slots, memory.range.bytes);
    if (!status) status = write_known_table(context, memory);
    if (!status)
        __atomic_store_n(&o->address, (uintptr_t)o->directory.range.start, __ATOMIC_RELEASE);
    return status;
}

static gj_status write_slots(gj_context *context, KnownObject *const slots[2]) {
    Objects *o = &context->objects;
    gj_status status = GJ_OK;
    for (int i = 0; !status && i < 1 + (slots[1] != slots[0]); i++)
        status = write_to(context, o->known, (size_t)(slots[i] - o->slots) * sizeof(KnownObject),
                          slots[i], sizeof(KnownObject));
    if (status) __atomic_store_n(&o->address, 0, __ATOMIC_RELEASE);
    return status;
}

gj_status publish_object(gj_context *context, const Allocation *allocation) {
    Objects *o = &context->objects;
    if (!o->directory.range.start || !is_for_kernels(context, allocation)) return GJ_OK;
    if (!o->address || (o->used + 2) * SPARSENESS > (size_t)1 << o->bits)
        return rebuild_table(context);
    KnownObject object = {(uintptr_t)allocation->range.start,
                          facts_of_allocation(context, allocation)};
    uint64_t classes = o->classes;
    KnownObject *near = fill_slot(o, object, false);
    gj_status status = write_slots(context, (KnownObject *[]){near, fill_slot(o, object, true)});
    if (!status && classes != o->classes) status = write_known_table(context, o->known);
    if (status) __atomic_store_n(&o->address, 0, __ATOMIC_RELEASE);
    return status;
}

void withdraw_object(gj_context *context, const Allocation *allocation) {
    Objects *o = &context->objects;
    if (!o->address || !is_for_kernels(context, allocation)) return;
    KnownObject object = {(uintptr_t)allocation->range.start,
                          facts_of_allocation(context, allocation)};
    KnownObject *slots[] = {slot_for(o, object, false), slot_for(o, object, true)};
    slots[0]->facts = slots[1]->facts = 0;
    write_slots(context, slots);
}

static gj_status add_heap_table(gj_context *context) {
    Objects *o = &context->objects;
    o->heap.range.bytes = sizeof(KnownObject) << HEAP_TABLE_BITS;
    gj_status status = o->heap.range.start ? GJ_OK : allocate(context, &o->heap);
    ObjectTable table = {(uintptr_t)o->heap.range.start + HEAP_TABLE_BITS, 0};
    if (!status)
        status = write_to(context, o->directory, offsetof(Directory, heap), &table, sizeof table);
    __atomic_store_n(&o->has_heap, !status, __ATOMIC_RELEASE);
    return status;
}

gj_status find_directory(gj_context *context, bool with_heap, uint64_t *address) {
    Objects *o = &context->objects;
    Visit visit;
    *address = __atomic_load_n(&o->address, __ATOMIC_ACQUIRE);
    if (*address && (!with_heap || __atomic_load_n(&o->has_heap, __ATOMIC_ACQUIRE))) return GJ_OK;
    gj_status status = begin_visit(context, "gj_launch", &visit);
    take_lock(&o->lock);
    o->directory.range.bytes = sizeof(Directory);
    if (!status && !o->directory.range.start) status = allocate(context, &o->directory);
    if (!status && !o->address) status = rebuild_table(context);
    if (!status && with_heap && !o->has_heap) status = add_heap_table(context);
    *address = o->address;
    release_lock(&o->lock);
    return end_visit(&visit, status);
}

static void release_table(gj_context *context, Allocation memory) {
    if (memory.range.start) release(context, memory);
}

static void free_retired(gj_context *context, RetiredTable *retired) {
    for (RetiredTable *next; retired; retired = next) {
        next = retired->next;
        release_table(context, retired->memory);
        free(retired);
    }
}

/* Only those that were replaced before the wait began are surely out of use after it. */
gj_status wait_and_retire(gj_context *context) {
    Objects *o = &context->objects;
    take_lock(&o->lock);
    RetiredTable *retired = o->address ? o->retired : NULL;
    if (retired) o->retired = NULL;
    release_lock(&o->lock);
    gj_status status = wait_for_streams(context, drain_stream);
    if (!status) free_retired(context, retired);
    if (!status || !retired) return status;
    take_lock(&o->lock);
    RetiredTable **end = &o->retired;
    while (*end) end = &(*end)->next;
    *end = retired;
    release_lock(&o->lock);
    return status;
}

void free_objects(gj_context *context) {
    Objects *o = &context->objects;
    free_retired(context, o->retired);
    release_table(context, o->known);
    release_table(context, o->heap);
    release_table(context, o->directory);
    free(o->slots);
}
