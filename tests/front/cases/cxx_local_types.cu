typedef char Item;
enum { SIZE = 1 };

/* A local struct sees what is declared before its closing brace, however early it was named. */
__device__ void declared_ahead() {
    struct Late;
    typedef double Item;
    enum { SIZE = 3 };
    struct Early { Late *late; };
    struct Late {
        Item items[SIZE];
        Early early;
        __device__ int size() const { return SIZE; }
    } late;
    late.early.late = &late;
    assert(sizeof late.items == 24 && late.early.late->size() == 3);
}

__device__ void named_in_passing() {
    struct Pair { struct Node *left; struct Node *right; } pair;
    struct Node { int value; Pair *owner; } node = {7, &pair};
    pair.left = pair.right = &node;
    assert(node.owner->right->value == 7);
}

__device__ void hidden_afterwards() {
    struct Sizes {
        int initial = SIZE;
        __device__ int item() const { return sizeof(Item); }
    };
    typedef double Item;
    enum { SIZE = 3 };
    assert(Sizes().initial == 1 && Sizes().item() == 1 && sizeof(Item) * SIZE == 24);
}

__global__ void k() {
    declared_ahead();
    named_in_passing();
    hidden_afterwards();
}
