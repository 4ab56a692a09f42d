/* Finds and loads libLLVM, once for the process. It is never unloaded. */
#include "llvm.h"

#include <dlfcn.h>
#include <link.h>

INTERNAL_DATA Llvm llvm;

#if defined(__x86_64__)
#define HOST_BACK_END "X86"
#elif defined(__aarch64__)
#define HOST_BACK_END "AArch64"
#elif defined(__powerpc64__)
#define HOST_BACK_END "PowerPC"
#else
#define HOST_BACK_END "RISCV"
#endif

static void start_back_end(void *library, const char *name) {
    static const char *const parts[] = {"TargetInfo", "Target", "TargetMC", "AsmPrinter"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char symbol[64];
        void (*initialize)(void);
        snprintf(symbol, sizeof symbol, "LLVMInitialize%s%s", name, parts[i]);
        if (bind_symbol(library, symbol, &initialize)) initialize();
    }
}

/* Returns the name of a function that is missing, or NULL. */
static const char *bind_llvm(void *library, Llvm *table) {
#define BINDING(result, name, params) {"LLVM" #name, offsetof(Llvm, name)},
    static const Binding required[] = {LLVM_FUNCTIONS(BINDING)};
    static const Binding optional[] = {LLVM_OPTIONAL_FUNCTIONS(BINDING)};
#undef BINDING
    bind_symbols(library, optional, COUNT_OF(optional), table);
    return bind_symbols(library, required, COUNT_OF(required), table);
}

static unsigned major_version(const Llvm *table) {
    unsigned major = 0, minor = 0, patch = 0;
    if (!table->GetVersion) return table->ContextSetOpaquePointers ? 15 : 0;
    table->GetVersion(&major, &minor, &patch);
    return major;
}

static bool try_llvm(const char *path, char *why, size_t room) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        snprintf(why, room, "%s", dlerror());
        return false;
    }
    Llvm table = {0};
    const char *missing = bind_llvm(library, &table);
    table.version = major_version(&table);
    if (missing || table.version < OLDEST_LLVM) {
        snprintf(why, room, "it has no %s", missing ? missing : "LLVMGetVersion");
        dlclose(library);
        return false;
    }
    struct link_map *loaded = NULL;
    table.path = dlinfo(library, RTLD_DI_LINKMAP, &loaded) ? "" : loaded->l_name;
    start_back_end(library, "NVPTX");
    start_back_end(library, HOST_BACK_END);
    llvm = table;
    return true;
}

/* Distributions name the library in several ways, and some keep it off the loader's path. */
static bool search_for_llvm(void) {
    static const char *const names[][2] = {{"libLLVM.so.", ".1"},
                                           {"libLLVM-", ".so.1"},
                                           {"libLLVM-", ".so"},
                                           {"libLLVM.so.", ""},
                                           {"/usr/lib/llvm-", "/lib/libLLVM.so"},
                                           {"/usr/lib64/llvm", "/lib64/libLLVM.so"},
                                           {"/usr/lib/llvm/", "/lib64/libLLVM.so"}};
    char path[64], why[8];
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            snprintf(path, sizeof path, "%s%d%s", names[i][0], version, names[i][1]);
            if (try_llvm(path, why, sizeof why)) return true;
        }
    }
    return try_llvm("libLLVM.so", why, sizeof why);
}

static gj_status find_llvm(void) {
    const char *path = environment("GPUJIT_LLVM");
    char why[512];
    if (path ? try_llvm(path, why, sizeof why) : search_for_llvm()) return GJ_OK;
    if (path)
        return fail(GJ_ERROR_UNAVAILABLE, "GPUJIT_LLVM=%s is not a usable LLVM %d to %d: %s", path,
                    OLDEST_LLVM, NEWEST_LLVM, why);
    return fail(GJ_ERROR_UNAVAILABLE,
                "no libLLVM %d to %d on the library path. Install it (apt-get install libllvm19, "
                "dnf install llvm-libs, pacman -S llvm-libs) or set GPUJIT_LLVM to its file",
                OLDEST_LLVM, NEWEST_LLVM);
}

static unsigned llvm_users;
static bool is_llvm_stranded;

/* A thread that was inside LLVM does not exist in the child, and may have held its locks. */
static void notice_fork(void) {
    is_llvm_stranded |= __atomic_load_n(&llvm_users, __ATOMIC_RELAXED) != 0;
}
static void watch_forks_in_llvm(void) { pthread_atfork(NULL, NULL, notice_fork); }

gj_status begin_using_llvm(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_once(&once, watch_forks_in_llvm);
    if (is_llvm_stranded)
        return fail(
            GJ_ERROR_UNAVAILABLE,
            "LLVM cannot be used after a fork that came while another thread was compiling");
    __atomic_add_fetch(&llvm_users, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_lock(&lock);
    gj_status status = llvm.version ? GJ_OK : find_llvm();
    pthread_mutex_unlock(&lock);
    if (status) end_using_llvm();
    return status;
}

void end_using_llvm(void) { __atomic_sub_fetch(&llvm_users, 1, __ATOMIC_SEQ_CST); }

void describe_llvm_error(IrError error, char *into, size_t room) {
    char *message = llvm.GetErrorMessage(error);
    snprintf(into, room, "%s", message);
    llvm.DisposeErrorMessage(message);
}
