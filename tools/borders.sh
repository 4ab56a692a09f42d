#!/bin/bash
# Fails if one part of src/ uses a symbol of another that src/borders.txt does not allow.
# Usage: tools/borders.sh FOLDER, where the folder has an object for each source, under its path.
set -euo pipefail
export LC_ALL=C
rules=$PWD/src/borders.txt
cd "$1/src"
find . -name '*.o' -print0 | xargs -0 nm -A -g | awk -v rules="$rules" '
# A file that has a rule is a part by itself. Any other belongs to its folder, of which cxx/ is a part.
function part_of(path) {
    sub(/^\.\//, "", path)
    sub(/\.o:.*/, "", path)
    if (!((path ".c") in is_part)) sub(/\/[^\/]*$/, "", path); else path = path ".c"
    sub(/\/cxx$/, "", path)
    return path
}
BEGIN {
    while ((getline line < rules) > 0) {
        if (line ~ /^(#|$)/) continue
        sub(/:$/, "", line)
        count = split(line, words, /[: ]+/)
        if (words[1] != "") is_part[part = words[1]] = 1
        for (i = 2; i <= count; i++) {
            if (part != "ISO" && !(words[i] in is_part)) fail(part " comes before " words[i])
            allowed[part, words[i]] = 1
        }
    }
}
function fail(text) { print "src/borders.txt: " text; failed = 1 }
$(NF - 1) == "U" { uses[part_of($1), $NF] = 1; next }
{ owner[$NF] = part_of($1) }
END {
    for (use in uses) {
        split(use, pair, SUBSEP)
        user = pair[1]; name = pair[2]
        if (!(name in owner)) {
            if (user != "base/os" && name !~ /^_/ && !(("ISO", name) in allowed))
                fail(user " calls " name ", which is not listed as ISO C")
        } else if (owner[name] != user && owner[name] !~ /^base/ && !((user, owner[name]) in allowed)) {
            fail(user " may not use " owner[name] ", but uses " name)
        } else if (user == "base/os" && owner[name] != user) {
            fail("base/os may use no other part, but uses " name)
        }
    }
    exit failed
}' | sort
