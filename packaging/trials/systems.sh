# shellcheck shell=bash
# The packages on an older system, and from Java. Sourced by packaging/trial.

# In a root that has only the oldest glibc, a C++ library as old, and busybox.
try_old_glibc() {
    local root=$SCRATCH/old old=$TOOLS/glibc-$GLIBC
    need_packages busybox-static
    need_environment "glibc-$GLIBC" "sysroot_linux-64=$GLIBC" libstdcxx-ng=8 libgcc-ng=8
    mkdir -p "$root"/{bin,lib64,usr/lib,proc,dev,tmp}
    cp -L "$old"/x86_64-conda-linux-gnu/sysroot/lib64/{ld-linux-x86-64,lib{c,dl,m,pthread,rt}}.so.? \
        "$old"/lib/lib{stdc++,gcc_s}.so.? "$root/lib64"
    cp /bin/busybox "$root/bin"
    chroot "$root" /bin/busybox --install -s /bin
    tar -C "$root" -xf "$ARCHIVE"
    $(portable_compiler x86_64) -g -O2 -Iapi/c packaging/trials/spin.c -o "$root/bin/spin"
    in_root() {
        # shellcheck disable=SC2016 # for the inner shell
        unshare --mount sh -ec 'mount -t proc proc "$1/proc"; mount --rbind /dev "$1/dev"; exec chroot "$@"' - "$root" \
            /bin/env -i "PATH=/bin:/warpline-$VERSION/bin" "$@" 2>&1 || echo "(failed)"
    }
    expect 'the C library' "*version $GLIBC*" "$(in_root /lib64/libc.so.6)"
    expect_spin_recorded in_root warpline -o /tmp/spin.warpline spin
    expect 'a report on GPU work' '*Kernel*' "$(in_root warpline report kernels "/warpline-$VERSION/lib/warm-up.warpline")"
}

# expect_spin_recorded COMMAND... -o TRACE PROGRAM...: the first two words run Warpline.
expect_spin_recorded() {
    expect 'a recording' '*nothing lost*' "$("$@" 2>&1)"
    expect 'its range' $'name\nspin' "$("$1" "$2" sql --format csv "$4" 'SELECT name FROM ranges')"
    expect 'its stacks, with lines' $'*\nspin_inner spin_outer main' "$("$1" "$2" sql --format csv "$4" "
        SELECT mode(chain) FROM samples JOIN (
            SELECT stack_id, string_agg(function, ' ' ORDER BY depth) AS chain FROM stacks
            WHERE file LIKE '%spin.c' AND line > 0 GROUP BY stack_id) USING (stack_id)")"
}

# A project that depends on the artifact marks a range, and then reads it back.
try_maven() {
    local project=$SCRATCH/maven jars
    cp -r packaging/trials/maven "$project"
    # Maven would keep an earlier build of the same version.
    rm -rf ~/.m2/repository/dev/warpline/warpline/"$VERSION"
    mvn -q -B -f "$project" "-Dwarpline.version=$VERSION" "-Dwarpline.repository=file://$PWD/dist/maven" \
        dependency:copy-dependencies >&2
    jars="$project/target/dependency/*"
    local run=("$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED -cp "$jars" "$project/Example.java")
    target/warpline/bin/warpline -q -o "$project/run.warpline" "${run[@]}"
    expect 'a range, read back' '*name=step*' "$("${run[@]}" "$project/run.warpline")"
    unzip -qd "$project" "dist/warpline-$VERSION-java.zip"
    expect 'the jars alone' '*step*' \
        "$("$JAVA_HOME/bin/java" -jar "$project/warpline-$VERSION/warpline.jar" report ranges "$project/run.warpline" 2>&1)"
}

# The packaged agent is not built by the compiler that ./check uses.
try_tests() {
    need_test_tools
    tar -C "$SCRATCH" -xf "$ARCHIVE"
    WARPLINE_TEST_COMMAND=$SCRATCH/warpline-$VERSION/bin/warpline WARPLINE_START_CACHE=off \
        mvn -q -B test -Dtest='dev.warpline.record.*Test'
}
