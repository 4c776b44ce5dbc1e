# shellcheck shell=bash
# The packages on systems other than this one, and from Java. Sourced by packaging/trial.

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

# The packaged agent runs under emulation, beside this machine's recorder.
try_aarch64() {
    local out=$SCRATCH/aarch64 compile flags test
    local emulate=(qemu-aarch64 -cpu 'max,pauth-impdef=on' -L /usr/aarch64-linux-gnu)
    need_packages qemu-user libc6-arm64-cross
    read -ra compile < <(portable_compiler aarch64)
    compile+=(-g -O2 -mbranch-protection=standard "-Wl,-rpath,$out" -L"$out")
    mkdir "$out"
    tar -C "$out" --strip-components 1 -xf "dist/warpline-$VERSION-linux-aarch64.tar.xz"
    # As a library, since the emulator passes for the executable.
    "${compile[@]}" -Iapi/c -fPIC -shared packaging/trials/spin.c -o "$out/libspin.so"
    "${compile[@]}" -xc /dev/null -lspin -o "$out/spin"
    expect_spin_recorded command target/warpline/bin/warpline -o "$out/spin.warpline" \
        env -u LD_PRELOAD "${emulate[@]}" -E "LD_PRELOAD=$out/lib/libwarpline.so" "$out/spin"
    expect 'the launcher' '*link*runtime*to a JDK 25*' "$("${emulate[@]}" "$out/bin/warpline" report --list 2>&1)"

    # The agent's own tests need its inner functions, and so a build of their own.
    read -ra flags < <(make -s flags)
    read -ra sources < <(make -s sources)
    compile+=("${flags[@]}" -fvisibility=default -DEMULATED -Iworkloads/lines)
    "${compile[@]}" -shared "${sources[@]}" -o "$out/libwarpline.so"
    "${compile[@]}" -shared agent/test/cupti_double.c -o "$out/libcupti.so"
    for test in writer stacks cuda; do
        mkdir "$out/$test.captures"
        "${compile[@]}" "agent/test/${test}_test.c" agent/test/support.c -lwarpline -lcupti -o "$out/$test"
        expect "the agent's $test test" '' "$(WARPLINE_AGENT_CAPTURE=$out/$test.captures WARPLINE_AGENT_CUPTI=$out/libcupti.so \
            WARPLINE_AGENT_OPTIONS=" capture_limit=33554432 stacks=1 sample_period=2000000" \
            timeout 300 "${emulate[@]}" "$out/$test" 2>&1 || echo "(failed)")"
    done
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
