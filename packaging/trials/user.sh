# shellcheck shell=bash
# The packages in the hands of a user with no rights. Sourced by packaging/trial.

USER_ID=65534
BECOME_USER=(setpriv "--reuid=$USER_ID" "--regid=$USER_ID" --clear-groups)

new_user() {
    USER_HOME=$SCRATCH/$1
    install -d -o $USER_ID "$USER_HOME" "$USER_HOME/tmp"
    cp workloads/two_queues.py packaging/trials/record.py "$USER_HOME"
    if [[ ! -d $SCRATCH/bin ]]; then
        mkdir "$SCRATCH/bin"
        find /usr/bin/ -mindepth 1 ! -name 'java*' ! -name 'gcc*' ! -name cc ! -name 'clang*' -exec ln -st "$SCRATCH/bin" {} +
    fi
}

# as_user SCRIPT: with no Java, no C compiler and no network, and with $USER_PATH first on the path.
as_user() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --net sh -c 'ip link set lo up && exec "$@"' - "${BECOME_USER[@]}" env -i -C "$USER_HOME" HOME="$USER_HOME" \
        TMPDIR="$USER_HOME/tmp" PATH="$USER_PATH:$SCRATCH/bin" LANG=C.UTF-8 bash -ec "$1" 2>&1 </dev/null || echo "(failed)"
}

# shellcheck disable=SC2016 # for the user's shell
use_it() {
    expect 'no Java on the path' '(failed)' "$(as_user 'command -v java')"
    expect 'the version' "warpline $VERSION" "$(as_user 'warpline --version')"
    expect 'a PyOpenCL program' '*two_queues.py:*scale*' "$(as_user 'warpline -o run.warpline python3 two_queues.py')"
    expect 'its kernels, and no loss' $'*\n8,0' "$(as_user "warpline sql run.warpline --format csv \
        \"SELECT count(*), (SELECT count(*) FROM losses) FROM gpu_ops WHERE kind = 'kernel'\"")"
    expect 'the viewer' '*<title>Warpline*"scale"*' "$(as_user '
        coproc warpline view --no-browser run.warpline
        trap "kill $COPROC_PID" EXIT
        read -r url <&"${COPROC[0]}"
        curl -sSf "$url" | grep -o "<title>Warpline"
        curl -sSf -d trace=0 -d "query=SELECT name FROM gpu_ops" "${url}sql"')"
    expect 'the demo, with its source' '*demo.c:*device->*' "$(as_user 'warpline demo')"
    expect 'the man page' '*WARPLINE(1)*--sample-rate*' "$(as_user 'man warpline')"
    expect 'the start-up cache' '*Opened AOT cache*' "$(as_user '
        flock .cache/warpline/start/lock true
        WARPLINE_JAVA_OPTIONS="-XX:AOTMode=on -Xlog:aot" warpline sql run.warpline "SELECT 1" | grep -E "Opened|rror"')"
    expect 'a home that is not there' '*scale*' "$(as_user 'HOME=/nowhere warpline report kernels run.warpline')"
}

# shellcheck disable=SC2016 # for the user's shell
use_from_python() {
    expect 'the Python package' "[[]{'name': 'step'}]" "$(as_user 'PATH=/nowhere "$(command -v python3)" record.py | tail -1')"
}

new_environment() {
    USER_PATH="$USER_HOME/my env/bin"
    expect 'an environment' '' "$(as_user 'python3 -m venv --system-site-packages "my env"')"
}

try_archive() {
    local folder="$SCRATCH/read only é"
    new_user archive
    mkdir "$folder"
    tar -C "$folder" -xf "$ARCHIVE"
    chmod -R a-w "$folder"
    USER_PATH=$folder/warpline-$VERSION/bin
    use_it
    expect 'nothing of NVIDIA' '' "$(find "$folder" -iname 'libcu*' -o -iname 'libnv*')"
}

try_wheel() {
    new_user wheel
    new_environment
    cp "dist/warpline-$VERSION"-py3-none-manylinux*_x86_64.whl "$USER_HOME"
    expect 'pip install' '*Successfully installed*' "$(as_user 'pip install --no-index ./*.whl')"
    use_it
    use_from_python
    expect 'pip uninstall' '' "$(as_user 'pip uninstall -qy warpline; find "my env" -ipath "my env/*warpline*" -type f')"
}

# The build needs the network, and so keeps this shell's settings for it.
try_git() {
    new_user git
    new_environment
    git clone -q --no-hardlinks . "$USER_HOME/source"
    chown -R $USER_ID "$USER_HOME/source"
    "${BECOME_USER[@]}" env -C "$USER_HOME" -u WARPLINE_TOOLS -u XDG_CACHE_HOME HOME="$USER_HOME" TMPDIR="$USER_HOME/tmp" \
        MAVEN_OPTS="$MAVEN_OPTS -Duser.home=$USER_HOME" PATH=/usr/local/bin:/usr/bin:/bin \
        "$USER_PATH/pip" install -q --no-index "git+file://$USER_HOME/source"
    rm -rf "$USER_HOME/source"
    use_it
    use_from_python
}
