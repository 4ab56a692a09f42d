/* `gpujit cc` and `gpujit exec`. A .cu file goes two ways:
 *
 *   gj_compile checks its kernels, and gj_save packs it with its headers        kernels.c
 *   $CXX preprocesses it; that text is rewritten as plain C++, with the pack    rewrite.c
 *
 * The program is linked with runtime/, which compiles the pack for whichever device it finds. These
 * commands are brief, so they free nothing. */
#ifndef CC_H
#define CC_H

#define _GNU_SOURCE /* NOLINT */

#include "../cli.h"

/* support.c. A failure ends the process. */

typedef struct Words {
    const char **items; /* followed by NULL */
    size_t count;
} Words;

typedef struct Contents {
    char *bytes; /* followed by a NUL */
    size_t length;
} Contents;

void *with_room(void *items, size_t count, size_t size); /* for two more */
void add_word(Words *words, const char *word);
void add_words(Words *words, Words more);
void add_split(Words *words, const char *text, const char *separators);
bool is_among(const char *word, size_t length, const char *list); /* with spaces between */
__attribute__((format(printf, 1, 2))) char *formatted(const char *pattern, ...);
Contents read_whole(const char *path);
const char *temporary_path(const char *name); /* removed at exit, or by the next */
void remove_temporaries(void);
void run_program(Words command);

/* flags.c */

typedef struct Build {
    Words inputs;                             /* with -l and the linker's options, in order */
    Words defines, include_dirs;              /* for both sides */
    Words preprocessing, compiling;           /* for the host */
    const char *output, *standard, *compiler; /* or NULL */
    Words dependencies;                       /* -MD and its kin */
    const char *dependency_file, *dependency_target; /* or NULL */
    const char *prelude;
    size_t file_count;
    bool only_compiles, all_are_cuda, is_quiet, has_debug_info;
    gj_compile_options kernels;
    Words read; /* every file that was read or sought */
} Build;

char **read_flags(Build *build, char **at, bool stops_at_file); /* returns the rest */

/* tokens.c */

typedef struct Token {
    const char *start;
    size_t length;
    bool is_dropped;
    const char *before, *after; /* text to add, or NULL */
} Token;

/* Between tokens lie spaces and line markers, which all stay. At each end are empty tokens, as many
 * as any look goes ahead or back. */
enum { EMPTY_TOKENS = 3 };
typedef struct Source {
    Token *tokens;
    size_t count;
} Source;

Source split_source(const char *at, Words *files);
bool is(const Token *token, const char *list);
bool is_name(const Token *token);
Token *partner_of(Token *at); /* of a bracket; an empty token if it has none */
void drop_tokens(Token *first, const Token *last);
void add_before(Token *token, const char *text);
void add_after(Token *token, const char *text);
void write_source(FILE *file, Source source);

/* launches.c, stubs.c, rewrite.c */

bool begins_launch(const Token *token);
void rewrite_launch(Token *chevrons);
void write_stub(Token *params, Token *body, bool shares_name);
bool rewrite_source(Source source); /* whether it has kernels or device variables */

/* kernels.c */

gj_module *compile_kernels(Build *build, const char *path);
void write_unit(FILE *file, Build *build, gj_module *module);
bool check_launched_kernels(gj_module *module, const Build *build, Contents object);

/* build.c */

const char *own_folder(void); /* with include/ and the runtime */
void build_program(Build *build);

#endif
