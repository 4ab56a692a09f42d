// Cooperative groups, and the pipelines of cuda_pipeline.h. Copies are done at once.

#define SPECIAL(name, ptx) unsigned name(void) IS("llvm.nvvm.read.ptx.sreg." #ptx);
SPECIAL(__gj_lane, laneid) SPECIAL(__gj_lanes_below, lanemask.lt)

// The lane of a mask's set bit number `rank`, counting from 0.
unsigned __gj_lane_of(unsigned mask, unsigned rank) {
    unsigned lane = 0;
    for (unsigned step = 16; step; step /= 2)
        if (__popc(mask & ~(~0U << lane << step)) <= rank) lane += step;
    return lane;
}
template <class T, class F> T __gj_by_words(T x, F move) {
    if constexpr (std::is_same<T, double>::value) return move(x); // whole, so that it has a gradient
    unsigned words[(sizeof x + 3) / 4];
    memcpy(words, &x, sizeof x);
    for (unsigned &word : words) word = move(word);
    memcpy(&x, words, sizeof x);
    return x;
}

BARRIER int __gj_wait_for_grid(unsigned) IS("gj_wait_for_grid");
NORETURN void __gj_give_up(void) IS("gpu_signal_exception");

void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    if (!zeros && bytes == 16) *(int4 *)to = *(const int4 *)from;
    else if (!zeros && bytes == 8) *(int2 *)to = *(const int2 *)from;
    else if (!zeros && bytes == 4) *(int *)to = *(const int *)from;
    else memcpy(to, from, bytes - zeros), memset((char *)to + bytes - zeros, 0, zeros);
}
void __pipeline_commit(void) {}
void __pipeline_wait_prior(size_t) {}

#in cooperative_groups

// A block or a part of a warp, where the type does not say which.
struct thread_group {
    unsigned lanes, count, own_rank; // a block has no lanes
    thread_group(unsigned lanes, unsigned count, unsigned rank) : lanes(lanes), count(count), own_rank(rank) {}
    void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
    unsigned long long size() const { return count; }
    unsigned long long num_threads() const { return count; }
    unsigned long long thread_rank() const { return own_rank; }
};

struct thread_block : thread_group {
    thread_block() : thread_group(0, size(), thread_rank()) {}
    static void sync() { __syncthreads(); }
    static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned num_threads() { return size(); }
    static unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};
thread_block this_thread_block() { return {}; }
template <unsigned = 1024> struct block_tile_memory {};
template <unsigned N> thread_block this_thread_block(block_tile_memory<N> &) { return {}; }

struct grid_group {
    static bool is_valid() { return true; }
    static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() { return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static unsigned long long size() { return num_blocks() * thread_block::size(); }
    static unsigned long long num_threads() { return size(); }
    static unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
    }
    static void sync() {
        unsigned share = thread_block::thread_rank() ? 0 : block_rank() ? 1 : 0x80000001 - num_blocks();
        __syncthreads();
        if (__syncthreads_or(__gj_wait_for_grid(share))) __gj_give_up();
    }
};
grid_group this_grid() { return {}; }

// What a tile and a coalesced group share. Votes are by rank.
#define IN_WARP \
    unsigned group_rank = 0, group_count = 1; \
    void sync() const { __syncwarp(lanes); } \
    unsigned thread_rank() const { return own_rank; } \
    unsigned meta_group_rank() const { return group_rank; } \
    unsigned meta_group_size() const { return group_count; } \
    int any(int x) const { return __any_sync(lanes, x); } \
    int all(int x) const { return __all_sync(lanes, x); } \
    unsigned ballot(int x) const { return by_rank(__ballot_sync(lanes, x)); } \
    template <class T> unsigned match_any(T x) const { return by_rank(__match_any_sync(lanes, x)); } \
    template <class T> unsigned match_all(T x, int &same) const { return by_rank(__match_all_sync(lanes, x, &same)); }

struct coalesced_group : thread_group {
    IN_WARP
    explicit coalesced_group(unsigned lanes) : thread_group(lanes, __popc(lanes), __popc(lanes & __gj_lanes_below())) {}
    unsigned size() const { return count; }
    unsigned num_threads() const { return count; }
    unsigned by_rank(unsigned mask) const {
        unsigned ranks = 0;
        for (unsigned rest = lanes, bit = 1; rest; rest &= rest - 1, bit *= 2) ranks |= mask & rest & -rest ? bit : 0;
        return ranks;
    }
    template <class T> T shfl(T x, unsigned rank) const {
        unsigned lane = __gj_lane_of(lanes, rank % count);
        return __gj_by_words(x, [&](auto word) { return __shfl_sync(lanes, word, lane); });
    }
    template <class T> T shfl_up(T x, unsigned by) const { return shfl(x, by <= own_rank ? own_rank - by : own_rank); }
    template <class T> T shfl_down(T x, unsigned by) const { return shfl(x, by < count - own_rank ? own_rank + by : own_rank); }
};
coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

#define TILE_SHUFFLE(name) \
    template <class T> T name(T x, unsigned lane) const { \
        return __gj_by_words(x, [&](auto word) { return __##name##_sync(lanes, word, lane, N); }); \
    }
template <unsigned N> struct __gj_narrow_tile : thread_group {
    IN_WARP
    __gj_narrow_tile(unsigned rank, unsigned among)
        : thread_group(N >= 32 ? ~0U : ~(~0U << N % 32) << (__gj_lane() & -N), N, rank % N), group_rank(rank / N), group_count((among + N - 1) / N) {}
    static constexpr unsigned size() { return N; }
    static constexpr unsigned num_threads() { return N; }
    unsigned by_rank(unsigned mask) const { return (mask & lanes) >> (__gj_lane() & -N); }
    TILE_SHUFFLE(shfl) TILE_SHUFFLE(shfl_up) TILE_SHUFFLE(shfl_down) TILE_SHUFFLE(shfl_xor)
    operator coalesced_group() const { return coalesced_group(lanes); }
};

// Several warps meet through shared memory.
template <unsigned N> struct __gj_wide_tile {
    unsigned group_rank, group_count;
    __gj_wide_tile(unsigned rank, unsigned among) : group_rank(rank / N), group_count((among + N - 1) / N) {}
    static constexpr unsigned size() { return N; }
    static constexpr unsigned num_threads() { return N; }
    static unsigned thread_rank() { return thread_block::thread_rank() % N; }
    unsigned meta_group_rank() const { return group_rank; }
    unsigned meta_group_size() const { return group_count; }
    static unsigned &arrivals() {
        __shared__ unsigned counts[1024 / N];
        return counts[thread_block::thread_rank() / N];
    }
    static void sync() {
        __syncwarp();
        __threadfence_block();
        if (!__gj_lane())
            for (unsigned first = atomicAdd(&arrivals(), 1) & -(N / 32); atomicAdd(&arrivals(), 0) - first < N / 32;) continue;
        __threadfence_block();
        __syncwarp();
    }
    // Combines what one lane of each of the warps from `first` to `last` has.
    template <class T, class F> static T across(T x, unsigned lane, unsigned first, unsigned last, F f) {
        __shared__ __align__(alignof(T)) char bytes[32 * sizeof(T)];
        T *each = (T *)bytes + thread_block::thread_rank() / N * (N / 32);
        if (__gj_lane() == lane) each[thread_rank() / 32] = x;
        sync();
        for (x = each[first]; first < last;) x = f(x, each[++first]);
        sync();
        return x;
    }
    template <class T> T shfl(T x, unsigned rank) const { return across(x, rank % 32, rank % N / 32, 0, [](T a, T) { return a; }); }
    int any(int x) const { return across(__any_sync(~0U, x), 0, 0, N / 32 - 1, bit_or<int>()); }
    int all(int x) const { return !any(!x); }
};

template <unsigned N, class Parent = void> struct thread_block_tile : thread_block_tile<N> {
    thread_block_tile(thread_block_tile<N> tile) : thread_block_tile<N>(tile) {}
};
template <unsigned N> struct thread_block_tile<N, void> : std::conditional_t<(N > 32), __gj_wide_tile<N>, __gj_narrow_tile<N>> {
    static_assert(N && !(N & (N - 1)), "the size of a tile must be a power of two");
    using Kind = std::conditional_t<(N > 32), __gj_wide_tile<N>, __gj_narrow_tile<N>>;
    thread_block_tile(unsigned rank, unsigned among) : Kind(rank, among) {}
};
thread_block_tile<1> this_thread() { return {0, 1}; }

template <unsigned N, class G> thread_block_tile<N, G> tiled_partition(const G &group) {
    thread_block_tile<N> tile(group.thread_rank(), group.size());
    if constexpr (N > 32) {
        if (group.size() == N && !std::is_same_v<G, thread_block>) return tile;
        group.sync();
        if (!tile.thread_rank()) tile.arrivals() = 0;
        group.sync();
    }
    return tile;
}
coalesced_group tiled_partition(const thread_group &group, unsigned size) {
    assert(size && size <= 32 && !(size & (size - 1)));
    unsigned first = group.own_rank & -size, count = min(size, group.count - first);
    unsigned from = group.lanes ? __gj_lane_of(group.lanes, first) : first % 32;
    unsigned last = group.lanes ? __gj_lane_of(group.lanes, first + count - 1) : from + count - 1;
    coalesced_group tile((group.lanes ? group.lanes : ~0U) & ~0U << from & ~0U >> (31 - last));
    tile.group_rank = group.own_rank / size;
    tile.group_count = (group.count + size - 1) / size;
    return tile;
}
coalesced_group binary_partition(const thread_group &group, bool side) {
    unsigned yes = __ballot_sync(group.lanes, side);
    coalesced_group part(side ? yes : group.lanes & ~yes);
    part.group_count = part.lanes == group.lanes ? 1 : 2;
    part.group_rank = part.group_count == 2 && side;
    return part;
}
template <class T> coalesced_group labeled_partition(const thread_group &group, T label) {
    coalesced_group part(__match_any_sync(group.lanes, label));
    unsigned firsts = __ballot_sync(group.lanes, !part.own_rank);
    part.group_count = __popc(firsts);
    part.group_rank = __popc(firsts & ((part.lanes & -part.lanes) - 1));
    return part;
}

template <class G> void sync(const G &group) { group.sync(); }
template <class G> auto group_size(const G &group) { return group.size(); }
template <class G> auto thread_rank(const G &group) { return group.thread_rank(); }

#define COMBINE(name, ...) template <class T> struct name { T operator()(T a, T b) const { return __VA_ARGS__; } };
COMBINE(plus, a + b) COMBINE(less, b < a ? b : a) COMBINE(greater, a < b ? b : a)
COMBINE(bit_and, a & b) COMBINE(bit_or, a | b) COMBINE(bit_xor, a ^ b)

template <class G, class T> T __gj_from_below(const G &group, T x, unsigned by) {
    if constexpr (std::is_base_of_v<thread_group, G>) return group.shfl_up(x, by);
    else {
        __shared__ __align__(alignof(T)) char bytes[1024 * sizeof(T)];
        T *own = (T *)bytes + thread_block::thread_rank();
        *own = x;
        group.sync();
        if (by <= group.thread_rank()) x = *(own - by);
        group.sync();
        return x;
    }
}
// Programs have functions of these names too, so these take only what can combine two values.
#define COMBINED -> decltype(f(x, x), T(x))
template <class G, class T, class F = plus<T>> auto inclusive_scan(const G &group, T x, F f = {}) COMBINED {
    for (unsigned by = 1; by < group.size(); by *= 2) {
        T other = __gj_from_below(group, x, by);
        if (by <= group.thread_rank()) x = f(x, other);
    }
    return x;
}
template <class G, class T, class F = plus<T>> auto exclusive_scan(const G &group, T x, F f = {}) COMBINED {
    x = __gj_from_below(group, inclusive_scan(group, x, f), 1);
    return group.thread_rank() ? x : T{};
}
template <class T, class F> auto reduce(const coalesced_group &group, T x, F f) COMBINED {
    return group.shfl(inclusive_scan(group, x, f), group.size() - 1);
}
template <unsigned N, class P, class T, class F> auto reduce(const thread_block_tile<N, P> &tile, T x, F f) COMBINED {
    if constexpr (N > 32) return tile.across(reduce(tiled_partition<32>(tile), x, f), 0, 0, N / 32 - 1, f);
    else for (unsigned by = N / 2; by; by /= 2) x = f(x, tile.shfl_xor(x, by));
    return x;
}

template <class G, class T> void memcpy_async(const G &group, T *to, size_t room, const T *from, size_t count) {
    for (size_t i = group.thread_rank(); i < min(room, count); i += group.size()) to[i] = from[i];
}
template <class G> void memcpy_async(const G &group, void *to, const void *from, size_t bytes) {
    if (((size_t)to | (size_t)from | bytes) % 4) memcpy_async(group, (char *)to, bytes, (const char *)from, bytes);
    else memcpy_async(group, (int *)to, bytes / 4, (const int *)from, bytes / 4);
}
template <class G> void wait(const G &group) { group.sync(); }
template <unsigned, class G> void wait_prior(const G &group) { group.sync(); }

#in nvcuda::wmma

// These stand on the C forms in warps.cuh.
#define MARK(name, value) struct name { static constexpr int code = value; };
MARK(matrix_a, wmma_matrix_a) MARK(matrix_b, wmma_matrix_b) MARK(accumulator, wmma_accumulator)
MARK(row_major, wmma_row_major) MARK(col_major, wmma_col_major)
#define LAYOUT(name) using name = int;
LAYOUT(layout_t)
constexpr int mem_row_major = wmma_mem_row_major;
constexpr int mem_col_major = wmma_mem_col_major;

#define OF_FRAGMENT(...) \
    : wmma_fragment(__VA_ARGS__) { \
        using Plain = wmma_fragment(__VA_ARGS__); \
        using element_type = T; \
        using storage_element_type = T; \
        enum { num_elements = sizeof(Plain) / sizeof(T), num_storage_elements = num_elements }; \
    }
template <class U, int M, int N, int K, class T, class L = void> struct fragment
    OF_FRAGMENT(U::code, M, N, K, T, L::code);
template <int M, int N, int K, class T> struct fragment<accumulator, M, N, K, T> OF_FRAGMENT(wmma_accumulator, M, N, K, T);

#define PLAIN(F, x) ((typename F::Plain &)x)
template <class F> void fill_fragment(F &f, typename F::element_type value) { wmma_fill_fragment(PLAIN(F, f), value); }
template <class F> void load_matrix_sync(F &f, const typename F::element_type *from, unsigned stride) {
    wmma_load_matrix_sync(PLAIN(F, f), from, stride);
}
template <class F> void load_matrix_sync(F &f, const typename F::element_type *from, unsigned stride, int layout) {
    wmma_load_matrix_sync(PLAIN(F, f), from, stride, layout);
}
template <class F> void store_matrix_sync(typename F::element_type *to, const F &f, unsigned stride, int layout) {
    wmma_store_matrix_sync(to, PLAIN(F, f), stride, layout);
}
template <class D, class A, class B, class C> void mma_sync(D &d, const A &a, const B &b, const C &c) {
    wmma_mma_sync(PLAIN(D, d), PLAIN(A, a), PLAIN(B, b), PLAIN(C, c));
}

#in
