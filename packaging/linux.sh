# shellcheck shell=bash
# Lays out the installation that the Linux archives and the wheel hold. Sourced by packaging/build.

GLIBC=2.28
# What any Linux with that glibc has, besides glibc's own.
SYSTEM_LIBRARIES='ld-linux.*|lib(c|dl|m|pthread|rt|gcc_s|stdc\+\+|z)\.so\..*'

# portable_compiler MACHINE: prints a command that compiles for the oldest glibc.
portable_compiler() {
    need_environment zig zig=0.15.2
    # Of this machine's own headers, only OpenCL's.
    mkdir -p target/packages/include
    ln -sfn /usr/include/CL target/packages/include/CL
    echo "$TOOLS/zig/bin/zig cc -target $1-linux-gnu.$GLIBC -isystem target/packages/include"
}

# stage_linux MACHINE: all but the Java runtime, in target/packages/MACHINE/warpline.
stage_linux() {
    local home=target/packages/$1/warpline native=target/packages/$1/native${LOCAL:+-local} compiler=${CC:-cc}
    [[ -n $LOCAL ]] || compiler=$(portable_compiler "$1")
    build native NATIVE="$native" CC="$compiler -ffile-prefix-map=\"\$\$PWD\"=."
    rm -rf "$home"
    cp -a "$native" "$home"
    packaging/lay-out "$home" "$1"
    rm "$home/runtime"
    cp -r target/warpline/share LICENSE "$home"
    cp packaging/warm-up "$home/lib"
    cp -r testdata/traces/warpline-1-cuda.warpline "$home/lib/warm-up.warpline"
    # The demo's report quotes its lines.
    install -Dm644 workloads/demo/demo.c "$home/lib/workloads/demo/demo.c"
    find "$home" -name __pycache__ -prune -exec rm -r {} +
    chmod -R a+rX "$home"
}

# expect_portable FOLDER GLIBC. Some JDKs, such as Debian's, are built for their own system alone.
expect_portable() {
    local file newest library
    need_packages binutils
    while IFS= read -rd '' file; do
        readelf -h "$file" &>/dev/null || continue
        newest=$(readelf -V "$file" | sed -n 's/.*Name: GLIBC_\([0-9.]*\).*/\1/p' | sort -V - <(echo "$2") | tail -1)
        [[ $newest == "$2" ]] ||
            give_up "$file needs glibc $newest, and the packages promise $2." "Set JAVA_HOME to a portable JDK 25, such as Temurin."
        for library in $(readelf -d "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
            [[ $library =~ ^($SYSTEM_LIBRARIES)$ || -n $(find "$1" -name "$library") ]] ||
                give_up "$file needs $library, which not every Linux has." "Set JAVA_HOME to a portable JDK 25, such as Temurin."
        done
    done < <(find "$1" -type f \( -perm -u+x -o -name '*.so' \) -print0)
}
