/* Finds and loads libLLVM, once for the process. It is never unloaded. */
#include "llvm.h"

#include <errno.h>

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
static const char *application_s_llvm(void) { return library_with("LLVMContextCreate"); }

static bool has_sanitizer(void) { return library_with("__sanitizer_print_stack_trace") != NULL; }

/* Such a library exports parts of its LLVM under the names that ours has too. Binding at once
 * keeps out one that comes later, and binding deeply one that is here. A sanitizer forbids that. */
static Binds way_to_bind(void) {
    return application_s_llvm() && !has_sanitizer() ? BINDS_DEEPLY : BINDS_NOW;
}

typedef struct Unwanted {
    char why[512];
    bool is_absent; /* rather than there and of no use */
} Unwanted;

static bool is_supported(const Llvm *table, const char *missing, Unwanted *refusal) {
    if (table->version > NEWEST_LLVM)
        snprintf(refusal->why, sizeof refusal->why, "it is LLVM %u, which is too new",
                 table->version);
    else if (missing || table->version < OLDEST_LLVM)
        snprintf(refusal->why, sizeof refusal->why, "it has no %s",
                 missing ? missing : "LLVMGetVersion");
    return !*refusal->why;
}

static bool try_llvm(const char *path, Unwanted *refusal) {
    void *library = open_library(path, way_to_bind());
    *refusal = (Unwanted){"", false};
    if (!library) {
        snprintf(refusal->why, sizeof refusal->why, "%s", library_error());
        refusal->is_absent =
            after_prefix(refusal->why, path) && strstr(refusal->why, strerror(ENOENT));
        return false;
    }
    Llvm table = {0};
    const char *missing = bind_llvm(library, &table);
    table.version = major_version(&table);
    if (!is_supported(&table, missing, refusal)) {
        close_library(library);
        return false;
    }
    /* Bound deeply, LLVM would give what strdup got from the application's malloc to libc's free.
     */
    if (application_s_llvm()) bind_symbol(NULL, "free", &table.DisposeMessage);
    table.path = library_path(library);
    start_back_end(library, "NVPTX");
    start_back_end(library, HOST_BACK_END);
    llvm = table;
    return true;
}

/* Keeps the reason of the first one that is there and cannot be used. */
static bool try_installed(const char *path, char *note, size_t room) {
    Unwanted refusal;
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
    Unwanted refusal;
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
static void watch_forks_in_llvm(void) { run_around_forks(NULL, NULL, notice_fork); }

/* LLVM's own exit handlers are about to destroy its globals. */
static void notice_exit(void) {
    __atomic_store_n(&is_llvm_ending, true, __ATOMIC_SEQ_CST);
    while (!is_llvm_stranded && __atomic_load_n(&llvm_users, __ATOMIC_SEQ_CST) > own_llvm_uses)
        pause_briefly();
}

static ExitHook before_llvm_ends = {notice_exit};

static AT_UNLOAD void leave_llvm(void) {
    withdraw_exit_hook(&before_llvm_ends);
    if (llvm.version && !is_llvm_ending && !is_llvm_stranded) llvm.ResetFatalErrorHandler();
}

static gj_status load_llvm(void) {
    static Lock lock = LOCK_IS_FREE;
    take_lock(&lock);
    bool is_first = !llvm.version;
    gj_status status = is_first ? find_llvm() : GJ_OK;
    if (is_first && !status) run_first_at_exit(&before_llvm_ends);
    release_lock(&lock);
    return status;
}

static void count_llvm_user(unsigned change) {
    own_llvm_uses += change;
    __atomic_add_fetch(&llvm_users, change, __ATOMIC_SEQ_CST);
}

gj_status begin_using_llvm(void) {
    static Once once = NOT_YET_RUN;
    run_once(&once, watch_forks_in_llvm);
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
