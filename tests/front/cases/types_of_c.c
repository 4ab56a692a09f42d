struct Empty {};
enum Colour { RED };
int twice(int new) { return 2 * new; }

__global__ void k() {
    int class = 1, and = 2, *p = (void *)&class;
    enum Colour c = 3;
    assert(sizeof('a') == 4 && sizeof(class < 2) == 4 && sizeof(struct Empty) == 0);
    assert(twice(and) == 4 && *p == 1 && c == 3);
}
