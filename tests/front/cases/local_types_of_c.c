struct Link { char outer; };
struct Inner { char outer; };
enum { COUNT = 1 };

/* The tags and enumerators that a struct declares, its own tag too, belong to the block. */
__global__ void k() {
    struct Link { struct Link *next; int value; } link = {&link, 5};
    struct Outer {
        struct Inner { double x; } first;
        struct Inner second;
        enum { COUNT = 4 } count;
        char bytes[COUNT];
    } outer;
    assert(link.next->next->value == 5 && sizeof *link.next == sizeof link);
    assert(sizeof outer.second == 8 && sizeof outer.bytes == 4);
}
