#!/bin/sh
# Runs a command where gpujit can find libLLVM, first fetching the distribution's package if the
# machine has none. It is unpacked under build/, so this needs no root.
set -eu
fetched=$PWD/build/llvm

installed() {
    { /sbin/ldconfig -p; ls /usr/lib/llvm-*/lib /usr/lib64/llvm*/lib64; } 2>/dev/null |
        grep -Eq 'libLLVM(-|\.so\.)(1[5-9]|2[0-2])'
}

# Private package lists, because updating the system's needs root.
fetch_with_apt() {
    mkdir -p "$fetched/lists/partial" "$fetched/archives/partial"
    set -- -qq -o "Dir::State::Lists=$fetched/lists" -o "Dir::Cache=$fetched" -o Debug::NoLocking=1
    apt-get "$@" update || return
    for version in 19 20 21 22 18 17 16 15; do
        apt-get "$@" install -y --download-only --no-install-recommends "libllvm$version" \
            2>/dev/null || continue
        for package in "$fetched"/archives/*.deb; do dpkg -x "$package" "$fetched/root"; done
        return
    done
    return 1
}

fetch_with_dnf() {
    dnf -q download --resolve --destdir "$fetched/archives" llvm-libs || return
    mkdir -p "$fetched/root"
    for package in "$fetched"/archives/*.rpm; do
        rpm2cpio "$package" | (cd "$fetched/root" && cpio -id --quiet)
    done
}

fetch() {
    echo "No libLLVM 15 to 22 is installed; fetching one into build/llvm." >&2
    if command -v apt-get >/dev/null; then fetch_with_apt; else fetch_with_dnf; fi
}

if [ -z "${GPUJIT_LLVM:-}" ] && ! installed; then
    if [ ! -d "$fetched/root" ] && ! fetch; then
        echo "Could not fetch it. Run one of these, or set GPUJIT_LLVM to a libLLVM:" >&2
        printf '  sudo %s\n' 'apt-get install libllvm19' 'dnf install llvm-libs' \
            'pacman -S llvm-libs' >&2
        exit 1
    fi
    folders=$(find "$fetched/root" -name 'lib*.so*' -exec dirname {} \; | sort -u | paste -sd:)
    export LD_LIBRARY_PATH="$folders${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
exec "$@"
