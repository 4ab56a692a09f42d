/* Files that the command writes. Each appears whole or not at all. */
#define _POSIX_C_SOURCE 200809L /* NOLINT */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool has_suffix(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static __attribute__((noreturn)) void fail_to_write(const Draft *draft) {
    fprintf(stderr, "gpujit: cannot write %s: %s\n", draft->path, strerror(errno));
    if (draft->beside) remove(draft->beside);
    exit(EXIT_FAILURE);
}

/* What is no plain file, such as /dev/stdout, is written in place. */
Draft begin_file(const char *path) {
    Draft draft = {path, NULL, NULL};
    struct stat old;
    size_t room = strlen(path) + 32;
    if (lstat(path, &old) != 0 || S_ISREG(old.st_mode))
        snprintf(draft.beside = allocate(room, 1), room, "%s.%ld.draft", path, (long)getpid());
    draft.file = fopen(draft.beside ? draft.beside : path, "wb");
    if (!draft.file) fail_to_write(&draft);
    return draft;
}

void end_file(Draft *draft) {
    if (fflush(draft->file) || ferror(draft->file) ||
        (draft->beside && fsync(fileno(draft->file))) || fclose(draft->file) ||
        (draft->beside && rename(draft->beside, draft->path)))
        fail_to_write(draft);
    free(draft->beside);
}

/* The array is named after the file, as k_gjm for k.h. */
static void write_c_array(FILE *file, const char *path, const unsigned char *bytes, size_t count) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    fprintf(
        file, "/* A module that gpujit saved. Give it to gj_compile. */\n%sconst unsigned char %s",
        has_suffix(path, ".h") ? "static " : "", isalpha((unsigned char)*name) ? "" : "module_");
    for (; name < strrchr(path, '.'); name++)
        fputc(isalnum((unsigned char)*name) ? *name : '_', file);
    fprintf(file, "_gjm[%zu] = {", count);
    for (size_t i = 0; i < count; i++) fprintf(file, "%s%d,", i % 24 ? "" : "\n", bytes[i]);
    fputs("\n};\n", file);
}

void save_module(gj_module *module, const Options *options) {
    Options one = *options;
    size_t count = 0;
    for (const char **name = options->kernels; *name; name++)
        if (one.kernel = *name, !chosen_kernel(module, &one)) give_up();
    const unsigned char *bytes = gj_save(module, &count);
    if (!bytes) give_up();
    for (const char **path = options->saves; *path; path++) {
        Draft draft = begin_file(*path);
        if (has_suffix(*path, ".h") || has_suffix(*path, ".c"))
            write_c_array(draft.file, *path, bytes, count);
        else
            fwrite(bytes, 1, count, draft.file);
        end_file(&draft);
    }
}
