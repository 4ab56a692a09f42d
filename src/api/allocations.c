/* The lists that say which allocation a pointer belongs to. A registered range has a list of its
 * own, since it may lie within an allocation. */
#include "api.h"

static size_t count_up_to(const Allocations *list, const void *pointer) {
    return count_starting_by(list->items, list->count, sizeof *list->items, pointer);
}

/* The pointer may be at its end. */
static Allocation *allocation_at(const Allocations *list, const void *pointer) {
    size_t count = count_up_to(list, pointer);
    Allocation *last = count ? &list->items[count - 1] : NULL;
    return last && (uintptr_t)pointer - (uintptr_t)last->range.start <= last->range.bytes ? last
                                                                                          : NULL;
}

bool find_allocation(gj_context *context, const void *pointer, Allocation *found) {
    take_lock(&context->lock);
    const Allocation *at = allocation_at(&context->allocations, pointer);
    if (at) *found = *at;
    release_lock(&context->lock);
    return at != NULL;
}

static const Allocation *last_registered_in(const gj_context *context, Range range) {
    size_t count =
        count_up_to(&context->registered, range.start + range.bytes - (range.bytes != 0));
    const Allocation *last = count ? &context->registered.items[count - 1] : NULL;
    uintptr_t start = last ? (uintptr_t)last->range.start : 0;
    return last && (start >= (uintptr_t)range.start ||
                    start + last->range.bytes > (uintptr_t)range.start)
               ? last
               : NULL;
}

bool covers_registered(const gj_context *context, Range range) {
    return last_registered_in(context, range) != NULL;
}

/* Changing them */

static Allocations *list_for(gj_context *context, bool is_registered) {
    return is_registered ? &context->registered : &context->allocations;
}

static bool insert_allocation(gj_context *context, Allocation allocation) {
    Allocations *list = list_for(context, allocation.is_registered);
    take_lock(&context->lock);
    if (list->count == list->capacity) {
        size_t capacity = max_size(16, list->capacity * 2);
        Allocation *larger = realloc(list->items, capacity * sizeof *larger);
        if (larger) *list = (Allocations){larger, list->count, capacity};
    }
    bool fits = list->count < list->capacity;
    if (fits) {
        size_t index = count_up_to(list, allocation.range.start);
        memmove(&list->items[index + 1], &list->items[index],
                (list->count++ - index) * sizeof allocation);
        list->items[index] = allocation;
    }
    release_lock(&context->lock);
    return fits;
}

static gj_status rank_holder_again(gj_context *context, const Allocation *allocation) {
    Allocation holder;
    bool is_held =
        allocation->is_registered && find_allocation(context, allocation->range.start, &holder);
    return is_held ? publish_object(context, &holder) : GJ_OK;
}

/* What was registered in it goes with it. A failure leaves the table to be made anew. */
static void remove_from_list(gj_context *context, const Allocation *slot) {
    Allocation old = *slot;
    Allocations *list = list_for(context, old.is_registered);
    size_t index = (size_t)(slot - list->items);
    take_lock(&context->lock);
    memmove(&list->items[index], &list->items[index + 1], (--list->count - index) * sizeof old);
    release_lock(&context->lock);
    withdraw_object(context, &old);
    rank_holder_again(context, &old);
    while (!old.is_registered && (slot = last_registered_in(context, old.range)) != NULL)
        remove_from_list(context, slot);
}

static gj_status refuse_overlap(const gj_context *context, Range range) {
    const Allocation *other = last_registered_in(context, range);
    if (!other) return GJ_OK;
    return fail(GJ_ERROR_USAGE,
                "gj_register: this overlaps the %zu bytes that are registered at %p",
                other->range.bytes, (void *)other->range.start);
}

static gj_status add_to_list(gj_context *context, Allocation allocation) {
    if (!insert_allocation(context, allocation)) return fail_out_of_memory();
    gj_status status = publish_object(context, &allocation);
    if (!status) status = rank_holder_again(context, &allocation);
    if (status)
        remove_from_list(context, allocation_at(list_for(context, allocation.is_registered),
                                                allocation.range.start));
    return status;
}

gj_status track(gj_context *context, Allocation allocation) {
    take_lock(&context->objects.lock);
    gj_status status = allocation.is_registered ? refuse_overlap(context, allocation.range) : GJ_OK;
    if (!status) status = add_to_list(context, allocation);
    release_lock(&context->objects.lock);
    return status;
}

bool untrack(gj_context *context, const void *pointer, bool is_registered, Allocation *removed) {
    take_lock(&context->objects.lock);
    const Allocation *slot = allocation_at(list_for(context, is_registered), pointer);
    bool found = slot && slot->range.start == pointer && !slot->module && !slot->is_scratch;
    if (found) {
        *removed = *slot;
        remove_from_list(context, slot);
    }
    release_lock(&context->objects.lock);
    return found;
}

void untrack_variables(const gj_module *module) {
    gj_context *context = module->context;
    take_lock(&context->objects.lock);
    for (size_t i = context->allocations.count; i--;)
        if (context->allocations.items[i].module == module)
            remove_from_list(context, &context->allocations.items[i]);
    release_lock(&context->objects.lock);
}

/* Finding */

Whereabouts find_range(gj_stream *stream, const void *pointer, Range *range) {
    gj_context *context = stream->context;
    Device *device = context->device;
    Allocation own;
    if (find_allocation(context, pointer, &own)) {
        *range = own.range;
        return ON_DEVICE;
    }
    if (!device->backend->find_foreign) return NOT_ON_DEVICE;
    return device->backend->find_foreign(device, &stream->queue, pointer, range);
}

bool is_out_of_reach(gj_context *context, const void *pointer) {
    Allocation own;
    return context->device->lacks_pinned_memory && find_allocation(context, pointer, &own) &&
           own.is_pinned;
}

/* The end of a registered range may be the start of its neighbour in a pool. */
Whereabouts find_argument(gj_stream *stream, const void *pointer, Range *range) {
    gj_context *context = stream->context;
    if (is_out_of_reach(context, pointer)) return OUT_OF_REACH;
    take_lock(&context->lock);
    const Allocation *registered = allocation_at(&context->registered, pointer),
                     *own = allocation_at(&context->allocations, pointer);
    bool is_inside =
        registered && (bytes_from(registered->range, pointer) || !registered->range.bytes);
    if (registered || own) *range = (is_inside || !own ? registered : own)->range;
    release_lock(&context->lock);
    if (is_inside || own) return ON_DEVICE;
    Range other;
    Whereabouts found = find_range(stream, pointer, &other);
    if (!found && (found = find_range(stream, (const char *)pointer - 1, &other)) &&
        other.start + other.bytes != pointer)
        found = NOT_ON_DEVICE;
    if (found) *range = other;
    return found ? found : registered ? ON_DEVICE : NOT_ON_DEVICE;
}
