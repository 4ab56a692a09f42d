/* Finds and loads libLLVM, once for the process. It is never unloaded. */
#include "llvm.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <unistd.h>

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

/* The path of an LLVM that the application has linked, as with clang or PoCL, or NULL. */
static const char *application_s_llvm(void) {
    Dl_info found;
    void *symbol = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
    return symbol && dladdr(symbol, &found) ? found.dli_fname : NULL;
}

static bool has_sanitizer(void) { return dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace"); }

/* Such a library exports parts of its LLVM under the names that ours has too. Binding at once
 * keeps out one that comes later, and binding deeply one that is here. A sanitizer forbids that. */
static int binding_flags(void) {
#ifdef RTLD_DEEPBIND
    if (application_s_llvm() && !has_sanitizer()) return RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#endif
    return RTLD_NOW | RTLD_LOCAL;
}

typedef struct Refusal {
    char why[512];
    bool is_absent; /* rather than there and of no use */
} Refusal;

static bool is_supported(const Llvm *table, const char *missing, Refusal *refusal) {
    if (table->version > NEWEST_LLVM)
        snprintf(refusal->why, sizeof refusal->why, "it is LLVM %u, which is too new",
                 table->version);
    else if (missing || table->version < OLDEST_LLVM)
        snprintf(refusal->why, sizeof refusal->why, "it has no %s",
                 missing ? missing : "LLVMGetVersion");
    return !*refusal->why;
}

static bool try_llvm(const char *path, Refusal *refusal) {
    void *library = dlopen(path, binding_flags());
    *refusal = (Refusal){"", false};
    if (!library) {
        snprintf(refusal->why, sizeof refusal->why, "%s", dlerror());
        refusal->is_absent =
            after_prefix(refusal->why, path) && strstr(refusal->why, strerror(ENOENT));
        return false;
    }
    Llvm table = {0};
    const char *missing = bind_llvm(library, &table);
    table.version = major_version(&table);
    if (!is_supported(&table, missing, refusal)) {
        dlclose(library);
        return false;
    }
    /* Bound deeply, LLVM would give what strdup got from the application's malloc to libc's free.
     */
    if (application_s_llvm()) bind_symbol(RTLD_DEFAULT, "free", &table.DisposeMessage);
    struct link_map *loaded = NULL;
    table.path = dlinfo(library, RTLD_DI_LINKMAP, &loaded) ? "" : loaded->l_name;
    start_back_end(library, "NVPTX");
    start_back_end(library, HOST_BACK_END);
    llvm = table;
    return true;
}

/* Keeps the reason of the first one that is there and cannot be used. */
static bool try_installed(const char *path, char *note, size_t room) {
    Refusal refusal;
    if (try_llvm(path, &refusal)) return true;
    if (!refusal.is_absent && !*note) snprintf(note, room, " (%s: %s)", path, refusal.why);
    return false;
}

/* Distributions name the library in several ways, and some keep it off the loader's path. */
static bool search_for_llvm(char *note, size_t room) {
    static const char *const names[][2] = {{"libLLVM.so.", ".1"},
                                           {"libLLVM-", ".so.1"},
                                           {"libLLVM-", ".so"},
                                           {"libLLVM.so.", ""},
                                           {"/usr/lib/llvm-", "/lib/libLLVM.so"},
                                           {"/usr/lib64/llvm", "/lib64/libLLVM.so"},
                                           {"/usr/lib/llvm/", "/lib64/libLLVM.so"}};
    const char *linked = has_sanitizer() ? application_s_llvm() : NULL;
    if (linked && try_installed(linked, note, room)) return true;
    for (int version = NEWEST_LLVM; version >= OLDEST_LLVM; version--) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            char path[64];
            snprintf(path, sizeof path, "%s%d%s", names[i][0], version, names[i][1]);
            if (try_installed(path, note, room)) return true;
        }
    }
    return try_installed("libLLVM.so", note, room);
}

static gj_status find_llvm(void) {
    const char *path = environment("GPUJIT_LLVM");
    Refusal refusal;
    char note[1024] = "";
    if (path ? try_llvm(path, &refusal) : search_for_llvm(note, sizeof note)) return GJ_OK;
    if (path)
        return fail(GJ_ERROR_UNAVAILABLE, "GPUJIT_LLVM=%s is not a usable LLVM %d to %d: %s", path,
                    OLDEST_LLVM, NEWEST_LLVM, refusal.why);
    return fail(
        GJ_ERROR_UNAVAILABLE,
        "no libLLVM %d to %d on the library path can be used%s. Install it (apt-get install "
        "libllvm19, dnf install llvm-libs, pacman -S llvm-libs) or set GPUJIT_LLVM to its file",
        OLDEST_LLVM, NEWEST_LLVM, note);
}

/* Forks and exit */

static unsigned llvm_users;
static __thread unsigned own_llvm_uses;
static bool is_llvm_stranded, is_llvm_ending;

/* A thread that was inside LLVM does not exist in the child, and may have held its locks. */
static void notice_fork(void) {
    is_llvm_stranded |= __atomic_load_n(&llvm_users, __ATOMIC_RELAXED) != 0;
}
static void watch_forks_in_llvm(void) { pthread_atfork(NULL, NULL, notice_fork); }

/* LLVM's own exit handlers are about to destroy its globals. */
static void notice_exit(void) {
    __atomic_store_n(&is_llvm_ending, true, __ATOMIC_SEQ_CST);
    while (!is_llvm_stranded && __atomic_load_n(&llvm_users, __ATOMIC_SEQ_CST) > own_llvm_uses)
        usleep(1000);
}

static ExitHook before_llvm_ends = {notice_exit};

static AT_UNLOAD void leave_llvm(void) {
    withdraw_exit_hook(&before_llvm_ends);
    if (llvm.version && !is_llvm_ending && !is_llvm_stranded) llvm.ResetFatalErrorHandler();
}

static gj_status load_llvm(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool is_first = !llvm.version;
    gj_status status = is_first ? find_llvm() : GJ_OK;
    if (is_first && !status) run_first_at_exit(&before_llvm_ends);
    pthread_mutex_unlock(&lock);
    return status;
}

static void count_llvm_user(unsigned change) {
    own_llvm_uses += change;
    __atomic_add_fetch(&llvm_users, change, __ATOMIC_SEQ_CST);
}

gj_status begin_using_llvm(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks_in_llvm);
    if (is_llvm_stranded)
        return fail(
            GJ_ERROR_UNAVAILABLE,
            "LLVM cannot be used after a fork that came while another thread was compiling");
    count_llvm_user(1);
    gj_status status =
        __atomic_load_n(&is_llvm_ending, __ATOMIC_SEQ_CST)
            ? fail(GJ_ERROR_UNAVAILABLE, "LLVM cannot be used, because the process is exiting")
            : load_llvm();
    if (status) count_llvm_user(-1U);
    return status;
}

/* Any use may have made a global, whose handler would otherwise run before ours. */
void end_using_llvm(void) {
    if (!__atomic_load_n(&is_llvm_ending, __ATOMIC_SEQ_CST)) run_first_at_exit(&before_llvm_ends);
    count_llvm_user(-1U);
}

void describe_llvm_error(IrError error, char *into, size_t room) {
    char *message = llvm.GetErrorMessage(error);
    snprintf(into, room, "%s", message);
    llvm.DisposeErrorMessage(message);
}
