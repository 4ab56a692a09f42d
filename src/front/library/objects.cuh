// The loops and the memory behind new, delete and arrays of objects. See meaning/cxx/heap.c.

using nullptr_t = void *;

void *__gj_new(size_t bytes) { return malloc(bytes); }
void *__gj_new(size_t, void *place) { return place; }

size_t __gj_array_bytes(size_t count, size_t size, size_t before) {
    return __umul64hi(count, size) || count * size > ~before ? ~0UL : count * size + before;
}
void *__gj_start_array(void *memory, size_t count, size_t before) {
    if (before) *(size_t *)memory = count;
    return (char *)memory + before;
}
template <class T> void *__gj_end_array(T *first, size_t before) {
    char *memory = (char *)first - before;
    __gj_destroy_all(first, *(size_t *)memory);
    return memory;
}

template <class T> void __gj_construct_all(T *first, size_t from, size_t count) {
    for (size_t i = from; i < count; i++) ::new ((void *)(first + i)) T;
}
template <class T> void __gj_clear_all(T *first, size_t from, size_t count) {
    for (size_t i = from; i < count; i++) ::new ((void *)(first + i)) T();
}
template <class T> void __gj_destroy_all(T *first, size_t count) {
    while (count) first[--count].~T();
}

template <class T> constexpr void __gj_assign_all(T &to, const T &from) { to = from; }
template <class T, size_t N> constexpr void __gj_assign_all(T (&to)[N], const T (&from)[N]) {
    for (size_t i = 0; i < N; i++) __gj_assign_all(to[i], from[i]);
}
template <class T> constexpr void __gj_move_all(T &to, T &&from) { to = (T &&)from; }
template <class T, size_t N> constexpr void __gj_move_all(T (&to)[N], T (&&from)[N]) {
    for (size_t i = 0; i < N; i++) __gj_move_all(to[i], (T &&)from[i]);
}
