#include "names.h"

#include <stdbool.h>
#include <string.h>

static void remove_each(char *text, const char *part) {
    for (char *at; (at = strstr(text, part)) != NULL; text = at)
        memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
}

static void cut_off_params(char *name) {
    int depth = 0;
    for (char *at = name + strlen(name); at-- > name;) {
        depth += (*at == ')') - (*at == '(');
        if (depth) continue;
        if (*at == '(') *at = 0;
        return;
    }
}

/* A function as a template argument comes as &(int add<int>(int, int)), and only add<int> may stay.
 */
static void shorten_functions(char *name) {
    for (char *start; (start = strstr(name, "&(")) != NULL; name = start + 1) {
        char *end = start + 1, *word = start + 2;
        for (int depth = 0; *end && (depth += (*end == '(') - (*end == ')')) != 0;) end++;
        if (!*end) return;
        *end = 0;
        cut_off_params(word);
        int angles = 0;
        for (char *at = word; *at; at++) {
            angles += (*at == '<') - (*at == '>');
            if (!angles && *at == ' ') word = at + 1;
        }
        size_t length = strlen(word);
        memmove(start, word, length + 1);
        memmove(start + length, end + 1, strlen(end + 1) + 1);
    }
}

char *name_of_kernel(char *demangled) {
    bool is_overload = strstr(demangled, "::" VALUE_OF(GJ_OVERLOAD_TAG)) != NULL;
    strrchr(demangled, ':')[-1] = 0;
    remove_each(demangled, "(anonymous namespace)::");
    if (!is_overload) cut_off_params(demangled);
    shorten_functions(demangled);
    /* Some demanglers give a template's result. */
    return strncmp(demangled, "void ", strlen("void ")) ? demangled : demangled + strlen("void ");
}
