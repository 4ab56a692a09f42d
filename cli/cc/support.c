/* Lists of words, files and processes. */
#include "cc.h"

#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

void *with_room(void *items, size_t count, size_t size) {
    if (count & (count - 1)) return items;
    items = realloc(items, (2 * count + 2) * size);
    if (!items) fail("out of memory");
    return items;
}

void add_word(Words *words, const char *word) {
    words->items = with_room((void *)words->items, words->count, sizeof word);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void add_words(Words *words, Words more) {
    for (size_t i = 0; i < more.count; i++) add_word(words, more.items[i]);
}

void add_split(Words *words, const char *text, const char *separators) {
    for (size_t length = 0; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        add_word(words, formatted("%.*s", (int)length, text));
    }
}

bool is_among(const char *word, size_t length, const char *list) {
    for (const char *at = list; length && (at = strchr(at, *word)) != NULL && *at; at++)
        if ((at == list || at[-1] == ' ') && strcspn(at, " ") == length &&
            !memcmp(at, word, length))
            return true;
    return false;
}

char *formatted(const char *pattern, ...) {
    va_list args;
    char *text = NULL;
    va_start(args, pattern);
    int length = vasprintf(&text, pattern, args);
    va_end(args);
    if (length < 0) fail("out of memory");
    return text;
}

Contents read_whole(const char *path) {
    Contents contents = {0};
    contents.bytes = read_whole_file(path, &contents.length);
    return contents;
}

static Words temporaries; /* the first is their folder */

void remove_temporaries(void) {
    while (temporaries.count) remove(temporaries.items[--temporaries.count]);
}

const char *temporary_path(const char *name) {
    if (!temporaries.count) {
        const char *parent = getenv("TMPDIR");
        char *folder = formatted("%s/gpujit-XXXXXX", parent && *parent ? parent : "/tmp");
        if (!mkdtemp(folder)) fail("cannot make %s: %s", folder, strerror(errno));
        add_word(&temporaries, folder);
        atexit(remove_temporaries);
    }
    add_word(&temporaries, formatted("%s/%zu-%s", *temporaries.items, temporaries.count, name));
    return temporaries.items[temporaries.count - 1];
}

void run_program(Words command) {
    pid_t child = 0;
    int status = 0, error = posix_spawnp(&child, *command.items, NULL, NULL,
                                         (char *const *)command.items, environ);
    if (error)
        fail("cannot run %s: %s. Host code needs a C++ compiler: install g++, or set CXX",
             *command.items, strerror(error));
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
        fail("%s did not finish", *command.items);
    if (WEXITSTATUS(status)) exit(EXIT_FAILURE);
}
