// large: 2^14 256 Z2^22 N2^22%2^20 T2^20%2^20
struct Node {
    Node *left, *right;
    int key, value;
};

__global__ void tree_walk(int *found, const int *keys, const Node *root) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, key = keys[i];
    const Node *node = root;
    while (node && node->key != key) node = key < node->key ? node->left : node->right;
    found[i] = node ? node->value : -1;
}
