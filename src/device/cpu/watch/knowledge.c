/* A binary tree by the bits of the key, which never changes. Each version shares nearly all of its
 * nodes with the last, so passing on what a million threads did costs a few steps. */
#include "watch.h"

struct Knowledge {
    uint64_t holders, time; /* the second only in a leaf */
    Knowledge *halves[2];
};

static Knowledge *with_holder(Knowledge *known) {
    if (known) known->holders++;
    return known;
}

/* It takes over the holding of its halves. */
static Knowledge *new_knowledge(Library *library, Knowledge *low, Knowledge *high, uint64_t time) {
    Knowledge *made = library->spares ? library->spares : NEW(library->arena, Knowledge, 1);
    library->spares = made->halves[0];
    *made = (Knowledge){1, time, {low, high}};
    return made;
}

void forget_all(Library *library, Knowledge **known) {
    Knowledge *old = *known;
    *known = NULL;
    if (!old || --old->holders) return;
    forget_all(library, &old->halves[0]);
    forget_all(library, &old->halves[1]);
    old->halves[0] = library->spares;
    library->spares = old;
}

uint64_t known_time(const Library *library, const Knowledge *known, uint64_t key) {
    for (unsigned bit = library->key_bits; known && bit--;) known = known->halves[key >> bit & 1];
    return known ? known->time : 0;
}

static bool has_halves(const Knowledge *known, Knowledge *const halves[2]) {
    return known->halves[0] == halves[0] && known->halves[1] == halves[1];
}

static Knowledge *union_of(Library *library, Knowledge *a, Knowledge *b) {
    if (!a || !b || a == b) return with_holder(a ? a : b);
    if (a->time) return with_holder(a->time >= b->time ? a : b);
    Knowledge *halves[2] = {union_of(library, a->halves[0], b->halves[0]),
                            union_of(library, a->halves[1], b->halves[1])};
    Knowledge *same = has_halves(b, halves) ? b : has_halves(a, halves) ? a : NULL;
    if (!same) return new_knowledge(library, halves[0], halves[1], 0);
    forget_all(library, &halves[0]);
    forget_all(library, &halves[1]);
    return with_holder(same);
}

void learn_all(Library *library, Knowledge **known, Knowledge *more) {
    Knowledge *both = union_of(library, *known, more);
    forget_all(library, known);
    *known = both;
}

void learn_time(Library *library, Knowledge **known, uint64_t key, uint64_t time) {
    if (known_time(library, *known, key) >= time) return;
    Knowledge *path = new_knowledge(library, NULL, NULL, time);
    for (unsigned bit = 0; bit < library->key_bits; bit++)
        path = key >> bit & 1 ? new_knowledge(library, NULL, path, 0)
                              : new_knowledge(library, path, NULL, 0);
    learn_all(library, known, path);
    forget_all(library, &path);
}
