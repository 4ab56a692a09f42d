/* Shared libraries. */
#include "os.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#ifndef RTLD_DEEPBIND /* which is glibc's */
#define RTLD_DEEPBIND 0
#endif

void *open_library(const char *name, Binds how) {
    static const int flags[] = {[BINDS_LAZILY] = RTLD_LAZY,
                                [BINDS_NOW] = RTLD_NOW,
                                [BINDS_DEEPLY] = RTLD_NOW | RTLD_DEEPBIND};
    return dlopen(name, flags[how] | RTLD_LOCAL);
}

const char *library_error(void) { return dlerror(); }

void close_library(void *library) { dlclose(library); }

const char *library_path(void *library) {
    struct link_map *loaded = NULL;
    return dlinfo(library, RTLD_DI_LINKMAP, &loaded) ? "" : loaded->l_name;
}

const char *library_with(const char *symbol) {
    Dl_info found;
    void *address = dlsym(RTLD_DEFAULT, symbol);
    return address && dladdr(address, &found) ? found.dli_fname : NULL;
}

/* ISO C has no cast from an object pointer to a function pointer. */
bool bind_symbol(void *library, const char *name, void *function_pointer) {
    void *address = dlsym(library ? library : RTLD_DEFAULT, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

const char *bind_symbols(void *library, const Binding *bindings, size_t count, void *table) {
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++)
        if (!bind_symbol(library, bindings[i].name, (char *)table + bindings[i].offset))
            missing = bindings[i].name;
    return missing;
}
