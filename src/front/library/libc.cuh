// The C library. After its own parameters, a variadic function gets the others packed. Its IR may
// also use their size, and a mask of the eight-byte words that are strings.

#define FORMATS __attribute__((gj_format))

FORMATS int printf(const char *, ...) IS("vprintf");
FORMATS NORETURN void gj_throw(const char *, ...)
    IR("declare void @gj_throw(ptr, ptr, i32, i64)", "call void @gj_throw(ptr $0, ptr $1, i32 $2, i64 $3)");
EXTRA int puts(const char *text) { return printf("%s\n", text); }
EXTRA int putchar(int c) { printf("%c", c); return c; }

NORETURN void __gj_assert(const char *, const char *, int, const char *) IS("__assert_fail");
#define TRAP(name) NORETURN void name(void) IS("llvm.trap");
TRAP(__trap) TRAP(__builtin_trap) TRAP(__builtin_unreachable) TRAP(__brkpt) TRAP(abort)

void *malloc(size_t) IS("malloc");
void free(void *) IS("free");
EXTRA void *calloc(size_t n, size_t size) {
    void *p = __umul64hi(n, size) ? 0 : malloc(n * size);
    return p ? memset(p, 0, n * size) : p;
}

#define COPY(name, op) \
    void *name(void *, const void *, size_t) \
        IR("declare void @llvm." #op ".p0.p0.i64(ptr, ptr, i64, i1)", \
           "call void @llvm." #op ".p0.p0.i64(ptr $0, ptr $1, i64 $2, i1 false)", "getelementptr i8, ptr $0, i64 0");
#define SET(name) \
    void *name(void *, unsigned char, size_t) \
        IR("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)", \
           "call void @llvm.memset.p0.i64(ptr $0, i8 $1, i64 $2, i1 false)", "getelementptr i8, ptr $0, i64 0");
COPY(memcpy, memcpy) COPY(memmove, memmove) COPY(__builtin_memcpy, memcpy) SET(memset) SET(__builtin_memset)

EXTRA int memcmp(const void *p, const void *q, size_t n) {
    const uint8_t *a = (const uint8_t *)p, *b = (const uint8_t *)q;
    for (; n; n--, a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}
EXTRA size_t strlen(const char *s) {
    size_t n = 0;
    while (s[n]) n++;
    return n;
}
EXTRA int strncmp(const char *a, const char *b, size_t n) {
    for (; n && *a && *a == *b; n--) a++, b++;
    return n ? (uint8_t)*a - (uint8_t)*b : 0;
}
EXTRA int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }
EXTRA char *strcpy(char *to, const char *from) { return (char *)memcpy(to, from, strlen(from) + 1); }
EXTRA char *strncpy(char *to, const char *from, size_t n) {
    for (size_t i = 0; i < n; i++) to[i] = *from ? *from++ : 0;
    return to;
}

char *__gj_varargs(void) IR("getelementptr i8, ptr %.varargs, i64 0");
void *__gj_next_vararg(char **at, size_t size, size_t align) {
    *at += (-(size_t)*at & (align - 1)) + size;
    return *at - size;
}
