/* Where the touches of each piece of memory are kept. */
#include "watch.h"

/* Crowds */

bool join_crowd(Watch *w, Crowd **crowd, Touch touch) {
    if (w->in_crowds == MOST_IN_CROWDS) return false;
    Crowd *member = w->spare_members ? w->spare_members : NEW(&w->arena, Crowd, 1);
    w->spare_members = member->next;
    w->in_crowds++;
    *member = (Crowd){touch, *crowd};
    *crowd = member;
    return true;
}

void leave_crowd(Watch *w, Crowd **crowd) {
    Crowd *member = *crowd;
    *crowd = member->next;
    member->next = w->spare_members;
    w->spare_members = member;
    w->in_crowds--;
}

void disperse_crowd(Watch *w, Crowd **crowd) {
    while (*crowd) leave_crowd(w, crowd);
}

static void copy_crowd(Watch *w, Crowd **to, const Crowd *from) {
    for (; from && join_crowd(w, to, from->touch); from = from->next) to = &(*to)->next;
    w->has_forgotten |= from != NULL;
}

Crowd **crowd_for(Watch *w, TouchedPage *page, Manner manner, size_t cell) {
    if (!page->crowds[manner])
        page->crowds[manner] = NEW(&w->arena, Crowd *, TOUCHED_PAGE_BYTES >> page->cell_bits);
    page->manners |= HAS_CROWDS;
    return &page->crowds[manner][cell];
}

/* Pages */

static void split_list(Watch *w, Touch **list, size_t cells, size_t parts) {
    const Touch *old = *list;
    if (old) *list = NEW(&w->arena, Touch, cells);
    for (size_t cell = 0; old && cell < cells; cell++) (*list)[cell] = old[cell / parts];
}

static void split_crowds(Watch *w, Crowd ***crowds, size_t cells, size_t parts) {
    Crowd **old = *crowds;
    if (old) *crowds = NEW(&w->arena, Crowd *, cells);
    for (size_t cell = 0; old && cell < cells; cell++)
        if (cell % parts)
            copy_crowd(w, &(*crowds)[cell], old[cell / parts]);
        else
            (*crowds)[cell] = old[cell / parts];
}

static void split_cells(Watch *w, TouchedPage *page, unsigned cell_bits) {
    size_t cells = (size_t)TOUCHED_PAGE_BYTES >> cell_bits,
           parts = (size_t)1 << (page->cell_bits - cell_bits);
    for (size_t manner = 0; manner < MANNERS; manner++) {
        split_list(w, &page->lists[manner][0], cells, parts);
        split_list(w, &page->lists[manner][1], cells, parts);
        split_crowds(w, &page->crowds[manner], cells, parts);
    }
    page->cell_bits = cell_bits;
}

TouchedPage *page_for(Watch *w, uintptr_t address, size_t bytes) {
    uintptr_t number = address / TOUCHED_PAGE_BYTES;
    unsigned cell_bits = (unsigned)__builtin_ctzll(address | bytes | LARGEST_CELL_BYTES);
    TouchedPage **bucket = bucket_of(w, address), *page = *bucket;
    while (page && page->number != number) page = page->next;
    if (!page)
        page = *bucket = COPY_OF(&w->arena, TouchedPage,
                                 (&(TouchedPage){number, *bucket, .cell_bits = cell_bits}));
    if (cell_bits < page->cell_bits) split_cells(w, page, cell_bits);
    return page;
}

void put_touch(Watch *w, TouchedPage *page, Manner manner, int which, size_t cell, Touch touch) {
    Touch **list = &page->lists[manner][which];
    if (!*list && !touch) return;
    if (!*list) *list = NEW(&w->arena, Touch, TOUCHED_PAGE_BYTES >> page->cell_bits);
    page->manners |= 1U << manner;
    (*list)[cell] = touch;
}

void forget_touches(Watch *w, const char *address, size_t bytes) {
    for (uintptr_t at = (uintptr_t)address, end = at + round_up(bytes, LARGEST_CELL_BYTES);
         at < end;) {
        TouchedPage *page = page_for(w, at, 0);
        size_t cell = at % TOUCHED_PAGE_BYTES >> page->cell_bits;
        for (Manner manner = 0; manner < MANNERS; manner++) {
            put_touch(w, page, manner, 0, cell, 0);
            put_touch(w, page, manner, 1, cell, 0);
            if (page->crowds[manner]) disperse_crowd(w, &page->crowds[manner][cell]);
        }
        at += (uintptr_t)1 << page->cell_bits;
    }
}
