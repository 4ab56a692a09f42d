// large: 2^14 256 Z2^22 N2^22%2^30 N2^22%5 I4194303
__global__ void hash_probe(int *found, const unsigned *keys, const unsigned *table, int mask) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned key = keys[i], slot = key * 2654435761U & mask;
    while (table[slot] != 0 && table[slot] != key) slot = (slot + 1) & mask;
    found[i] = slot;
}
