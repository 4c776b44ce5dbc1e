# shellcheck shell=bash
# Finds or installs the tools that building and testing need. Sourced from the project's root; talks on stderr only.

TOOLS=${WARPLINE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/warpline-tools}
SYSTEM_TRUST=/etc/ssl/certs/java/cacerts
# Maven ends before the optimising compiler could pay.
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${MAVEN_OPTS:-} --sun-misc-unsafe-memory-access=allow --enable-native-access=ALL-UNNAMED"

give_up() {
    printf 'warpline: %s\n  %s\n' "$1" "$2" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Debian and Ubuntu package names.
need_packages() {
    local package missing=()
    if ! command -v dpkg-query >/dev/null; then
        echo "warpline: this is not Debian or Ubuntu; going on as if you have its equivalents of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "warpline: installing with apt: ${missing[*]}" >&2
    { as_root apt-get update -qq &&
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq -o DPkg::Lock::Timeout=600 \
            --no-install-recommends "${missing[@]}"; } \
        >&2 </dev/null || give_up "apt could not install ${missing[*]}." "Install them as root, and run this again."
}

find_installer() {
    command -v micromamba || command -v mamba || command -v conda
}

# need_environment NAME PACKAGE...: conda-forge packages, in $TOOLS/NAME.
need_environment() {
    local folder=$TOOLS/$1 installer
    shift
    [[ $(cat "$folder/.packages" 2>/dev/null) == "$*" ]] && return
    installer=$(find_installer) ||
        give_up "$* must come from conda-forge, and there is no micromamba, mamba or conda." "Install micromamba."
    echo "warpline: installing from conda-forge into $folder: $*" >&2
    rm -rf "$folder"
    "$installer" create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 </dev/null ||
        give_up "$* could not be installed." "Check the network, and run this again."
    echo "$*" >"$folder/.packages"
}

find_jdk() {
    local home
    for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$TOOLS/jdk/lib/jvm"; do
        if [[ -x $home/bin/javac ]] && grep -qs '^JAVA_VERSION="25' "$home/release"; then
            export JAVA_HOME=$home
            # conda-forge's has its own list of authorities, without those that this machine's owner has added.
            if [[ $home == "$TOOLS"/* && -r $SYSTEM_TRUST && $MAVEN_OPTS != *trustStore* ]]; then
                MAVEN_OPTS+=" -Djavax.net.ssl.trustStore=$SYSTEM_TRUST"
            fi
            return
        fi
    done
    return 1
}

has_node() {
    command -v npm >/dev/null && node -e 'process.exit(+(parseInt(process.versions.node) < process.argv[1]))' "$1" 2>/dev/null
}

# need_node OLDEST: from the system, else from conda-forge, else from apt, where it is some 400 packages.
need_node() {
    has_node "$1" && return
    [[ -d $TOOLS/node ]] || find_installer >/dev/null || command -v node >/dev/null || need_packages nodejs npm
    has_node "$1" && return
    need_environment node nodejs=22
    export PATH=$TOOLS/node/bin:$PATH
}

need_build_tools() {
    need_packages gcc libc6-dev make zip unzip opencl-c-headers
    command -v mvn >/dev/null || need_packages maven
    need_node 18
    if ! find_jdk; then
        if apt-cache show openjdk-25-jdk-headless >/dev/null 2>&1; then
            need_packages openjdk-25-jdk-headless
        else
            need_environment jdk openjdk=25
        fi
        find_jdk || give_up "There is no JDK 25." "Install one, and set JAVA_HOME to it."
    fi
}

# Under a lock, since the ranks of a job may all start at once.
build() {
    mkdir -p target
    flock target/.lock make -s "$@" >&2 </dev/null || give_up "The build failed." "The messages above say why."
}
