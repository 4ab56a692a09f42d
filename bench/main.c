/* `bench word` runs the parts whose names contain the word. */
#include "bench.h"

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"front", bench_front}, {"cpu", bench_cpu}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (argc < 2 || strstr(parts[i].name, argv[1])) parts[i].run();
    return 0;
}
