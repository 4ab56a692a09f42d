#!/bin/sh
# Prints gpujit.c: the sources in order, with each of our headers inlined once.
# Usage: tools/amalgamate.sh EMBED_DIR SOURCE...   With LINES_FOR_DEBUGGER=1, adds #line for debuggers.
set -eu
export LC_ALL=C
embedded=$1
shift
cat <<'END'
/* gpujit.c is generated from src/ and runtime_ptx.ll by `make gpujit.c`. Do not edit it.
 * gpujit.h describes the API. */
#define GJ_AMALGAMATION
#if defined(GJ_WITHOUT_FRONT) || defined(GJ_WITHOUT_CPU) || defined(GJ_WITHOUT_OPENCL) || defined(GJ_WITHOUT_GRADIENT)
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
END
printf '#define GJ_BUILD_ID "%s"\n' "$(find gpujit.h runtime_ptx.ll src -type f -name '*.[chl]*' | sort | xargs cat | cksum | tr ' ' -)"
awk -v embedded="$embedded" -v lines="${LINES_FOR_DEBUGGER:-}" '
function resolve(from, name) {
    if (name ~ /\.inc$/) return embedded "/" name
    sub(/[^\/]*$/, "", from)
    name = from name
    while (sub(/[^\/.]+\/\.\.\//, "", name)) {}
    return name
}
function paste(path,    line, parts, included, number, status) {
    if (path in pasted) return
    pasted[path] = 1
    if (path !~ /\.inc$/) printf "\n/******** %s ********/\n", path
    if (lines) printf "#line 1 \"%s\"\n", path
    while ((status = getline line < path) > 0) {
        number++
        if (line !~ /^#include "/) { print line; continue }
        split(line, parts, "\"")
        included = resolve(path, parts[2])
        if (included == "gpujit.h") print "#include \"gpujit.h\""
        else paste(included)
        if (lines) printf "#line %d \"%s\"\n", number + 1, path
    }
    if (status < 0) { print "cannot read " path > "/dev/stderr"; exit 1 }
    close(path)
}
function condition_of(path) {
    if (path ~ /^src\/device\/portable\//) return "!defined(GJ_WITHOUT_CPU) || !defined(GJ_WITHOUT_OPENCL)"
    if (!match(path, /\/(front|cpu|opencl|gradient)\//)) return ""
    return "!defined(GJ_WITHOUT_" toupper(substr(path, RSTART + 1, RLENGTH - 2)) ")"
}
BEGIN {
    for (i = 1; i < ARGC; i++) {
        part = condition_of(ARGV[i])
        if (part != open && open) print "#endif"
        if (part != open && part) print "\n#if " part
        open = part
        paste(ARGV[i])
    }
}' "$@"
