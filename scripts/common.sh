# shellcheck shell=bash
# What the scripts that install tools share. They source it from the top of the repository.

tools=${ASKLSP_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/asklsp-test-tools}
mkdir -p "$tools/bin"
tools=$(cd "$tools" && pwd)
export PATH="$tools/bin:$PATH"

has() { command -v "$1" >/dev/null; }

fail() {
    echo "$0: $*" >&2
    exit 1
}

link() { ln -sf "$@" "$tools/bin/"; }

# once NAME COMMAND...: runs the command, unless the same one has succeeded before.
once() {
    local stamp="$tools/$1.done"
    shift
    [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
    "$@"
    echo "$*" >"$stamp"
}

apt_install() {
    local root=()
    ((EUID == 0)) || root=(sudo)
    ${root[@]+"${root[@]}"} sh -c \
        'apt-get update -q && apt-get install -y -q --no-install-recommends "$@"' apt "$@"
}

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install FOLDER PACKAGE...
conda_install() {
    local folder="$tools/$1"
    shift
    rm -rf "$folder"
    "$(conda_program)" create -y -q -p "$folder" --override-channels -c conda-forge "$@"
}

# pip_install FOLDER PACKAGE...
pip_install() {
    local folder="$tools/$1"
    shift
    python3 -m venv --clear "$folder"
    "$folder/bin/python" -m pip install -q --disable-pip-version-check "$@"
}

# npm_install FOLDER PACKAGE...
npm_install() {
    local folder="$tools/$1"
    shift
    npm install --no-audit --no-fund --prefix "$folder" "$@"
}

# asklsp_install SERVER...: installs with the command in $ASKLSP or else a new build.
asklsp_install() {
    local asklsp=(cargo run -q -p asklsp --)
    [[ -z ${ASKLSP-} ]] || asklsp=("$ASKLSP")
    # asklsp ignores PATH entries inside its workspace, so the workspace is an empty folder.
    mkdir -p "$tools/empty"
    ASKLSP_HOME="$tools/asklsp" "${asklsp[@]}" --root "$tools/empty" install "$@"
}
