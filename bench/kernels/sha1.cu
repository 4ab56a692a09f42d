// large: 16384 256 Z2^22 N67108864%2^30 i2^22
// small: 256 256 Z2^16 N1048576%2^30 i2^16
__device__ unsigned rotated(unsigned x, int by) { return x << by | x >> (32 - by); }

__global__ void sha1(unsigned *digest, const unsigned *words, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned w[80], a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
    for (int k = 0; k < 16; k++) w[k] = words[k * n + i];
    for (int k = 16; k < 80; k++) w[k] = rotated(w[k - 3] ^ w[k - 8] ^ w[k - 14] ^ w[k - 16], 1);
    for (int k = 0; k < 80; k++) {
        unsigned mixed = k < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                         : k < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                         : k < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                  : (b ^ c ^ d) + 0xca62c1d6;
        unsigned next = rotated(a, 5) + mixed + e + w[k];
        e = d, d = c, c = rotated(b, 30), b = a, a = next;
    }
    digest[i] = a ^ b ^ c ^ d ^ e;
}
