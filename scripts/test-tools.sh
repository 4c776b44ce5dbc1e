# shellcheck shell=bash
# Installs the real programs that the tests profile and compare with, and the linters. Sourced after tools.sh.

# Tests pass names with accents, which Java can't do under the C locale.
export LC_ALL=C.UTF-8

need_test_environments() {
    need_environment python-3.8 python=3.8
    need_environment python-3.15 python=3.15
    need_environment theano python=3.8 theano=1.0.5 pygpu 'numpy<1.20' 'libblas=*=*openblas' 'setuptools<60'
    need_environment pytorch python=3.12 pytorch-cpu=2.13 torchvision
    need_environment pytorch-2.1 python=3.11 pytorch-cpu=2.1 'numpy<2'
    need_environment pytensor python=3.12 pytensor-base=2.38
    need_environment cuda-opencl cuda-opencl=13.0
    need_environment pocl-7 pocl-core=7.1 pocl-cpu=7.1
    need_environment nvtx cuda-nvtx-dev=13.0
    need_environment nvprof cuda-nvprof=12.9
    need_environment nvcc-12.0 cuda-nvcc-impl=12.0
    need_environment gcc-14 gxx_impl_linux-64=14
    # Go 1.24 is the last to come with pprof built.
    need_environment go go-nocgo=1.24.13
    need_environment linters python=3.12 ruff=0.16.9 mypy=1.20.0
}

need_test_tools() {
    need_test_environments &
    local environments=$!
    need_packages g++ binutils clang-15 clang-format-15 clang-tidy-15 shellcheck lua-check \
        pocl-opencl-icd ocl-icd-opencl-dev python3-pyopencl python3-ipython clpeak clblast-tests \
        luajit libluajit-5.1-dev lua5.1 liblua5.1-0-dev openmpi-bin libopenmpi-dev python3-mpi4py
    need_packages groff-base zsh fish g++-aarch64-linux-gnu qemu-user
    [[ -n ${CHROMIUM:-} ]] || need_packages chromium
    [[ -n ${FIREFOX:-} ]] || need_packages firefox-esr
    wait "$environments" || exit
    need_node 20
    [[ -d ui/node_modules/playwright-core && ui/node_modules/.package-lock.json -nt ui/package-lock.json ]] ||
        (cd ui && npm ci --silent)
    need_wine
    need_promtool
    export WARPLINE_TOOLS=$TOOLS
}

# Unpacked, since installing Debian's package would start a server. conda-forge's has no promtool.
need_promtool() {
    [[ -x $TOOLS/prometheus/usr/bin/promtool ]] && return
    (mkdir -p "$TOOLS/prometheus" && cd "$TOOLS/prometheus" &&
        { apt-get download -qq prometheus 2>/dev/null || { as_root apt-get update -qq && apt-get download -qq prometheus; }; } &&
        dpkg-deb -x prometheus_*.deb . && rm prometheus_*.deb) >&2 </dev/null ||
        give_up "promtool could not be unpacked." "Put it at $TOOLS/prometheus/usr/bin/promtool."
}

# Wine, with Python and Java for Windows. conda-forge's Java for Windows stops at 24.
need_wine() {
    need_packages gcc-mingw-w64-x86-64-win32 clang-15 lld-15 wine wine64
    need_environment windows --platform win-64 python=3.12 openjdk=24
    [[ ! -e $TOOLS/wine/.ready ]] || return 0
    WINEPREFIX=$TOOLS/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=' DISPLAY='' \
        setarch -R wine winecfg -v win10 >/dev/null 2>&1 </dev/null ||
        give_up "Wine could not be set up." "See what wineboot says."
    touch "$TOOLS/wine/.ready"
}
