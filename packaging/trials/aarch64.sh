# shellcheck shell=bash
# The packages for Arm, under qemu. Sourced by packaging/trial.

# The start of an ELF file for aarch64, and which of its bits count.
ARM_MAGIC='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
ARM_MASK='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'

# A root of Debian for Arm, with no Java. Its /home is $USER_HOME.
new_arm_user() {
    need_debian arm64 arm64 bash coreutils findutils grep sed python3-venv luajit pocl-opencl-icd ocl-icd-libopencl1
    # Installing would have made this file, without which pip does not start.
    cat "$TOOLS"/arm64/usr/share/ca-certificates/mozilla/*.crt >"$TOOLS/arm64/etc/ssl/certs/ca-certificates.crt"
    need_debian qemu amd64 qemu-user
    USER_HOME=$SCRATCH/$1
    mkdir -p "$USER_HOME/tmp"
}

# on_arm SCRIPT. The emulator is registered in a new user namespace, which takes Linux 6.7, and so only for the script.
on_arm() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --map-root-user --mount --net bash -ec '
        mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        printf %s "$1" >/proc/sys/fs/binfmt_misc/register
        mount --rbind /proc "$2/proc"; mount --rbind /dev "$2/dev"; mount --rbind /sys "$2/sys"
        mount --bind "$3" "$2/home"; mount --bind "$3/tmp" "$2/tmp"
        exec env -i HOME=/home LANG=C.UTF-8 QEMU_CPU=neoverse-n1 PATH="$4:/usr/bin" WARPLINE_START_CACHE=off \
            WARPLINE_JAVA_OPTIONS=-XX:TieredStopAtLevel=1 /usr/sbin/chroot "$2" bash -ec "cd; $5"' - \
        ":arm:M::$ARM_MAGIC:$ARM_MASK:$TOOLS/qemu/usr/bin/qemu-aarch64:F" "$TOOLS/arm64" "$USER_HOME" "$USER_PATH" "$1" \
        2>&1 </dev/null || echo "(failed)"
}

arm_command() {
    on_arm "${*@Q}"
}

# build_spin FOLDER: as a library, since the emulator passes for the executable.
build_spin() {
    local compile
    read -ra compile < <(portable_compiler aarch64)
    "${compile[@]}" -g -O2 -mbranch-protection=standard -Iapi/c -fPIC -shared -Wl,-soname,libspin.so \
        packaging/trials/spin.c -o "$1/libspin.so"
    "${compile[@]}" -xc /dev/null -L"$1" -lspin "-Wl,-rpath,\$ORIGIN" -o "$1/spin"
}

try_aarch64_archive() {
    new_arm_user aarch64-archive
    tar -C "$USER_HOME" -xf "dist/warpline-$VERSION-linux-aarch64.tar.xz"
    USER_PATH=/home/warpline-$VERSION/bin
    expect 'an Arm system with no Java' $'aarch64\n(failed)' "$(on_arm 'uname -m; command -v java')"
    build_spin "$USER_HOME"
    expect_spin_recorded arm_command warpline -o spin.warpline ./spin
    expect 'the demo' '*rod: 669.0*440 kernels, nothing lost*' "$(on_arm 'warpline demo -o run.warpline')"
    expect 'a conversion, and its kernels' '*diffuse*cool*' "$(on_arm 'warpline convert run.warpline run.nvvp; warpline report kernels run.nvvp')"
    cp packaging/trials/spin.lua "$USER_HOME"
    expect 'the lines of a LuaJIT program' '*spin.lua:[45]*' "$(on_arm 'warpline -q -o lua.warpline luajit spin.lua; warpline report lines lua.warpline')"
}

try_aarch64_wheel() {
    new_arm_user aarch64-wheel
    cp "dist/warpline-$VERSION"-py3-none-manylinux*_aarch64.whl packaging/trials/record.py "$USER_HOME"
    USER_PATH=/home/env/bin
    expect 'pip install' '*Successfully installed*' "$(on_arm 'python3 -m venv env; pip install --no-index ./*.whl')"
    expect 'the lines of a Python program' '*nothing lost*busy.py:2*' "$(on_arm '
        printf "import time\nwhile time.process_time() < 5: pass\n" >busy.py
        warpline -o run.warpline python busy.py; warpline report lines run.warpline')"
    expect 'the Python package' "*[[]{'name': 'step'}]" "$(on_arm 'python record.py')"
}

# With signed return addresses, and then the agent's own tests.
try_aarch64_agent() {
    local out=$SCRATCH/aarch64 compile flags test
    local emulate=(qemu-aarch64 -cpu 'max,pauth-impdef=on' -L /usr/aarch64-linux-gnu)
    need_packages qemu-user libc6-arm64-cross
    read -ra compile < <(portable_compiler aarch64)
    compile+=(-g -O2 -mbranch-protection=standard "-Wl,-rpath,$out" -L"$out")
    mkdir "$out"
    tar -C "$out" --strip-components 1 -xf "dist/warpline-$VERSION-linux-aarch64.tar.xz"
    build_spin "$out"
    expect_spin_recorded command target/warpline/bin/warpline -o "$out/spin.warpline" \
        env -u LD_PRELOAD "${emulate[@]}" -E "LD_PRELOAD=$out/lib/libwarpline.so" "$out/spin"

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
