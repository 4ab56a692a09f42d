/* Each file in cases/ is a test. Its kernel k, if it has one, runs on one thread and must pass its
 * assertions. Comments say what else to expect, and no other message may appear:
 *
 *   // prints: TEXT          the next line of its output
 *   // warning: TEXT         a warning at this line
 *   // error: TEXT           gj_compile fails, with an error at this line
 *   // refuses NAME: TEXT    that kernel is skipped, because of this line
 *
 * Warnings of accesses that cannot be checked are left to the tests of checks. */
#include "../test.h"

#include <glob.h>

static size_t occurrences(const char *all, const char *part) {
    size_t count = 0;
    for (; (all = strstr(all, part)) != NULL; all++) count++;
    return count;
}

static const char *rest_of_line(const char *at) { return text("%.*s", (int)strcspn(at, "\n"), at); }

static bool has_message(const char *messages, const char *place, const char *kind,
                        const char *part) {
    for (const char *at = messages; (at = strstr(at, place)) != NULL; at++)
        if (strstr(rest_of_line(at), kind) && strstr(rest_of_line(at), part)) return true;
    return false;
}

static const char *comment_after(const char *line, const char *start) {
    const char *found = strstr(line, start);
    return found ? found + strlen(start) : NULL;
}

static void check_line(gj_module *module, const char *messages, const char *place,
                       const char *line) {
    const char *warning = comment_after(line, "// warning: ");
    const char *error = comment_after(line, "// error: ");
    const char *refusal = comment_after(line, "// refuses ");
    note(text("%s %s\n%s", place, line, messages));
    if (warning) CHECK(has_message(messages, place, "warning: ", warning));
    if (error) CHECK(has_message(messages, place, "error: ", error));
    if (!refusal) return;
    const char *name = text("%.*s", (int)strcspn(refusal, ":"), refusal);
    const char *why = refusal + strlen(name) + strlen(": ");
    CHECK(has_message(messages, place, "is skipped: ", why));
    REFUSED(gj_get_kernel(module, name), GJ_ERROR_COMPILE, place, why);
}

static void check_case(const char *path) {
    const char *source = slurp(path, NULL), *output = "";
    size_t errors = occurrences(source, "// error: ");
    gj_module *module = gj_compile_file(device(), path, NULL);
    if (lacking_capability(module)) return;
    const char *messages = text("%s", module ? gj_warnings(module) : gj_last_error()->message);
    note(text("%s\n%s", path, messages));
    CHECK(!module == (errors > 0) && occurrences(messages, ": error: ") == errors);
    CHECK(occurrences(messages, ": warning: ") ==
          occurrences(source, "// warning: ") + occurrences(source, "// refuses "));
    int number = 1;
    for (const char *at = source; *at; at += strcspn(at, "\n") + 1, number++) {
        const char *printed = comment_after(rest_of_line(at), "// prints: ");
        if (printed) output = text("%s%s\n", output, printed);
        check_line(module, messages, text("%s:%d:", path, number), rest_of_line(at));
    }
    note(path);
    if (module && strstr(source, " k()")) {
        OK(gj_launch(gj_get_kernel(module, "k"), ONE_THREAD, NULL, 0));
        OK(gj_sync(device()));
    }
    CHECK(strcmp(take_output(), output) == 0);
    gj_unload(module);
}

TEST(every_language_case_does_as_its_comments_say) {
    glob_t cases;
    CHECK(glob("tests/front/cases/*", 0, NULL, &cases) == 0);
    size_t count = cases.gl_pathc;
    const char **paths = scratch(count * sizeof *paths);
    for (size_t i = 0; i < count; i++) paths[i] = text("%s", cases.gl_pathv[i]);
    globfree(&cases);
    for (size_t i = 0; i < count; i++) check_case(paths[i]);
}
