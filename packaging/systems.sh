# shellcheck shell=bash
# Programs for other systems, and how to run them here. Sourced by packaging/build and packaging/trial.

# The first with a Java 25 for Arm.
DEBIAN=trixie

# need_debian NAME ARCHITECTURE PACKAGE...: that release's packages and all that they need, unpacked in $TOOLS/NAME.
need_debian() {
    local folder=$TOOLS/$1 work mirror apt file
    [[ $(cat "$folder/.packages" 2>/dev/null) != "$DEBIAN ${*:2}" ]] || return 0
    # shellcheck disable=SC2016 # for apt
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || give_up "${*:3} must come from Debian, and apt knows no mirror of it." \
        "Build on Debian, after apt-get update. An Arm machine can also build its own archive and wheel."
    echo "warpline: unpacking from Debian into $folder: ${*:3}" >&2
    work=$folder/.apt
    rm -rf "$folder"
    mkdir -p "$work"/{lists,archives}/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $DEBIAN main" >"$work/sources.list"
    # With lists of its own and nothing installed, so that this machine's packages stay as they are.
    apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "APT::Sandbox::User=$(id -un)" -o "Dir::Cache=$work"
        -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State=$work" -o Dir::State::Status=/dev/null)
    { "${apt[@]}" update && "${apt[@]}" install --download-only --no-install-recommends base-files "${@:3}"; } >&2 </dev/null ||
        give_up "apt could not download ${*:3}." "Check the network, and run this again."
    for file in "$work"/archives/*.deb; do
        dpkg-deb -x "$file" "$folder"
    done
    rm -r "$work"
    echo "$DEBIAN ${*:2}" >"$folder/.packages"
}

# Through pipes, since under Wine 8 Python does not start with a Linux file for an output.
in_wine() {
    WINEPREFIX=${WINEPREFIX:-$TOOLS/wine} WINEDEBUG=-all WINEDLLOVERRIDES="explorer.exe,winedbg.exe,winemenubuilder.exe=;${WINEDLLOVERRIDES:-}" \
        DISPLAY='' setarch -R wine "$@" < <(:) 2>&1 | tr -d '\r'
}
