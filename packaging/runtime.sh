# shellcheck shell=bash
# Makes the Java runtimes that the packages hold. Sourced by packaging/build.

# need_runtime SYSTEM JDK: target/packages/runtime-SYSTEM, which link_SYSTEM makes from that JDK.
need_runtime() {
    local runtime=target/packages/runtime-$1 options recipe
    options=(--add-modules "$(packaging/modules)" --no-header-files --no-man-pages)
    recipe=$(echo "$2 ${options[*]}" && cat "$2/release" packaging/runtime.sh)
    [[ $(cat "$runtime.recipe" 2>/dev/null) != "$recipe" ]] || return 0
    rm -rf "$runtime" "$runtime.recipe"
    "link_$1" "$2" "$runtime" "${options[@]}" >&2
    echo "$recipe" >"$runtime.recipe"
}

# Each also dumps the archive of classes, which shortens the JVM's start, and which only that JVM can make.
link_local() {
    need_packages binutils
    "$1/bin/jlink" --output "${@:2}" --strip-debug
    "$2/bin/java" -Xshare:dump >/dev/null
}

link_aarch64() {
    need_packages qemu-user
    "$JAVA_HOME/bin/jlink" --module-path "$1/jmods" --output "${@:2}" --strip-java-debug-attributes --exclude-files '**.debuginfo'
    qemu-aarch64 -cpu neoverse-n1 -L "$TOOLS/arm64-jdk" "$2/bin/java" -Xshare:dump >/dev/null
}

link_windows() {
    # Java asks Windows itself for random numbers through that module.
    in_wine "$1/bin/jlink.exe" -J-XX:-PrintWarnings --output "${@:2}" --add-modules jdk.crypto.mscapi --strip-java-debug-attributes
    in_wine "$2/bin/java.exe" -Xshare:dump >/dev/null
    # Windows 10 has these itself.
    rm "$2"/bin/{api-ms-win-*,ucrtbase}.dll "$2/lib/jvm.lib"
    cp "$1/DISCLAIMER" "$2/legal"
}
