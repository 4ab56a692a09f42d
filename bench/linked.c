/* Operands that hold pointers. */
#include "bench.h"

typedef struct Node {
    struct Node *left, *right;
    int key, value;
} Node;

static void *add_part(Instance *instance, const void *from, size_t bytes) {
    void *part = gj_alloc(instance->context, bytes);
    instance->parts = realloc(instance->parts, (instance->part_count + 1) * sizeof part);
    require(part && instance->parts && (!from || !gj_copy(instance->context, part, from, bytes)),
            "a part of an operand");
    return instance->parts[instance->part_count++] = part;
}

void *make_rows(Instance *instance, size_t count, size_t length) {
    void **rows = calloc(count, sizeof *rows);
    float *values = calloc(count + length, sizeof *values);
    fill_random(values, count + length);
    for (size_t i = 0; i < count; i++)
        rows[i] = add_part(instance, values + i, length * sizeof *values);
    void *table = add_part(instance, rows, count * sizeof *rows);
    free(values);
    free(rows);
    return table;
}

/* Links a balanced tree of these keys. A node's place is its key. */
static Node *link_nodes(Node *nodes, Node *const *pools, size_t pool_size, size_t first,
                        size_t end) {
    if (first == end) return NULL;
    size_t key = first + (end - first) / 2;
    nodes[key] = (Node){link_nodes(nodes, pools, pool_size, first, key),
                        link_nodes(nodes, pools, pool_size, key + 1, end), (int)key, (int)key * 3};
    return pools[key / pool_size] + key % pool_size;
}

void *make_tree(Instance *instance, size_t count, size_t pool_size) {
    Node *nodes = calloc(count, sizeof *nodes), **pools = calloc(count / pool_size, sizeof(Node *));
    size_t bytes = pool_size * sizeof *nodes;
    for (size_t i = 0; i < count / pool_size; i++) pools[i] = add_part(instance, NULL, bytes);
    Node *root = link_nodes(nodes, pools, pool_size, 0, count);
    for (size_t i = 0; i < count / pool_size; i++)
        require(!gj_copy(instance->context, pools[i], nodes + i * pool_size, bytes),
                "filling a tree");
    free(pools);
    free(nodes);
    return root;
}
