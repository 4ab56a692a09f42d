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

char *name_of_kernel(char *demangled) {
    bool is_overload = strstr(demangled, "::" VALUE_OF(GJ_OVERLOAD_TAG)) != NULL;
    strrchr(demangled, ':')[-1] = 0;
    remove_each(demangled, "(anonymous namespace)::");
    if (!is_overload) cut_off_params(demangled);
    /* Some demanglers give a template's result. */
    return strncmp(demangled, "void ", strlen("void ")) ? demangled : demangled + strlen("void ");
}
