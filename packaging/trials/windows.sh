# shellcheck shell=bash
# The packages for Windows, under Wine. Sourced by packaging/trial.

# on_windows COMMAND...: as typed in cmd, in $USER_HOME, with no Java and with $USER_PATH first on the path.
on_windows() (
    cd "$USER_HOME" || exit
    unset JAVA_HOME
    # Wine 8 lacks the calls by which Java counts processors and lists network interfaces.
    export WARPLINE_JAVA_OPTIONS="-XX:-PrintWarnings -Djava.security.properties=java.security -Djava.net.preferIPv4Stack=true"
    # And one by which pip would ask WMI about the machine.
    WINEDLLOVERRIDES='wbemprox=;opencl=n,b' WINEPATH=Z:${USER_PATH//\//\\} XDG_CACHE_HOME=Z:$USER_HOME/cache \
        POCL_CACHE_DIR=$USER_HOME/pocl in_wine cmd /c "$@" || echo "(failed)"
)

new_windows_user() {
    need_wine
    USER_HOME=$SCRATCH/$1
    mkdir "$USER_HOME"
    cp packaging/trials/record.py "$USER_HOME"
    printf 'security.provider.1=SunMSCAPI\nsecurity.provider.2=SUN\n' >"$USER_HOME/java.security"
}

# use_on_windows INSTALLATION. WindowsTest says why the demo needs these two helpers under Wine, and to run in lib.
use_on_windows() {
    local trace=Z:$USER_HOME/run.warpline
    expect 'no Java on the path' '*recognize*java*' "$(on_windows java -version)"
    expect 'the version' "warpline $VERSION" "$(on_windows warpline --version)"
    x86_64-w64-mingw32-gcc -O2 -shared -Iagent -Itarget/windows/include agent/test/windows/opencl_loader.c -o "$1/lib/OpenCL.dll"
    gcc -D_GNU_SOURCE -shared -fPIC agent/test/wine_signal.c -o "$SCRATCH/wine_signal.so"
    cp "$USER_HOME/java.security" "$1/lib"
    expect 'the demo, with its source' '*nothing lost*demo.c:*device->*' \
        "$(LD_PRELOAD=$SCRATCH/wine_signal.so USER_HOME=$1/lib on_windows warpline demo -o "$trace")"
    rm -rf "$1"/lib/{OpenCL.dll,java.security,cache,pocl}
    expect 'a conversion, and its kernels' '*diffuse*cool*' \
        "$(on_windows warpline convert run.warpline run.nvvp && on_windows warpline report kernels run.nvvp)"
}

try_windows_zip() {
    local home
    new_windows_user windows-zip
    unzip -qd "$USER_HOME/Program Files é" "dist/warpline-$VERSION-windows-x86_64.zip"
    home="$USER_HOME/Program Files é/warpline-$VERSION"
    USER_PATH=$home/bin
    use_on_windows "$home"
    expect 'nvprof' '*diffuse*' "$(on_windows nvprof -i run.nvvp)"
    "$JAVA_HOME/bin/javac" --release 24 -cp "$home/lib/api/warpline-api.jar" -d "$USER_HOME" packaging/trials/Ranges.java
    expect 'a Java program' '*Did you mean stacks?*' "$(on_windows warpline -q -o java.warpline \
        "Z:$home/runtime/bin/java.exe" -XX:-PrintWarnings -cp "Z:$home/lib/api/warpline-api.jar;." Ranges)"
    expect 'its range' $'name\nstep' "$(on_windows warpline sql java.warpline --format csv 'SELECT name FROM ranges')"
}

try_windows_wheel() {
    local python="Z:$TOOLS/windows/python.exe" wheel=warpline-$VERSION-py3-none-win_amd64.whl
    new_windows_user windows-wheel
    cp "dist/$wheel" "$USER_HOME"
    USER_PATH="$USER_HOME/my env/Scripts"
    expect 'an environment' '' "$(on_windows "${python//\//\\}" -m venv --system-site-packages 'my env')"
    expect 'pip install' '*Successfully installed*' "$(on_windows pip install --no-index "$wheel")"
    use_on_windows "$USER_HOME/my env/libexec/warpline"
    expect 'a Python program' '*nothing lost*' "$(on_windows warpline python -c 'import warpline')"
    expect 'the Python package' "*[[]{'name': 'step'}]" "$(on_windows python record.py)"
    expect 'pip uninstall' '' "$(on_windows pip uninstall -qy warpline && cd "$USER_HOME" && find 'my env' -ipath '*warpline*' -type f)"

    # There the command lies a folder deeper.
    local -x PYTHONUSERBASE=Z:${USER_HOME//\//\\}\\user
    expect 'pip install --user' '*Successfully installed*' "$(on_windows pip install --user --no-index "$wheel")"
    USER_PATH=$USER_HOME/user/Python312/Scripts
    expect 'its command' "warpline $VERSION" "$(on_windows warpline --version)"
}
