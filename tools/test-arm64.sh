#!/bin/bash
# Builds for AArch64 under build/arm64, and runs the suite there under qemu-user with Debian's arm64
# libLLVM. Arguments choose tests, as for the suite. It needs qemu-user and g++-aarch64-linux-gnu.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD:-$PWD/build/arm64}

fetch_libraries() {
    mkdir -p "$build/lists/partial" "$build/archives/partial"
    set -- -qq -o "Dir::State::Lists=$build/lists" -o "Dir::Cache=$build" -o Dir::State::Status=/dev/null \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    apt-get "$@" update
    apt-get "$@" install -y --download-only --no-install-recommends libllvm19 libpng16-16 >/dev/null
    for package in "$build"/archives/*.deb; do dpkg -x "$package" "$build/root"; done
}

# The kernel may not know to start qemu, so every program stands behind a script. These compilers
# leave one for each program that they link, also for those that tests build.
write_compiler() {
    cat >"$build/bin/$1" <<'END'
#!/bin/bash
name=${0##*/} output=a.out previous=
name=${name/#c++/g++}
aarch64-linux-gnu-"${name/#cc/gcc}" "$@" || exit
for word; do
    case $word in -c | -S | -E | -r | -shared | -fsyntax-only | --version) exit ;; esac
    [ "$previous" != -o ] || output=$word
    previous=$word
done
mv "$output" "$output.arm64"
printf '#!/bin/sh\nexec qemu-aarch64 -cpu neoverse-n1 -0 "$0" %q "$@"\n' "$(realpath "$output.arm64")" >"$output"
chmod +x "$output"
END
    chmod +x "$build/bin/$1"
}

[ -d "$build/root" ] || fetch_libraries
mkdir -p "$build/bin"
for name in cc gcc g++ c++; do write_compiler $name; done
export PATH=$build/bin:$PATH QEMU_LD_PREFIX=$build/root GPUJIT_LLVM=$build/root/usr/lib/aarch64-linux-gnu/libLLVM.so.19.1
export GPUJIT_VERIFY='' GPUJIT_TEST_NO_PTXAS=1 GPUJIT_TEST_PROGRAMS=${GPUJIT_TEST_PROGRAMS:-10}
make test BUILD="$build" CC=cc AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy ONLY="$*"
