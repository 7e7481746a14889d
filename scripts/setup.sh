# Sourced by the scripts beside it. `set_up [EXTRAS]` leaves pagecrawl installed for $python.
# shellcheck shell=sh

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd -P)
venv=${PAGECRAWL_VENV:-$root/.venv}
python=$venv/bin/python

fail() {
    echo "$1" >&2
    exit 1
}

is_new_enough() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python python3.15 python3.14 python3.13 python3.12 python3.11; do
        if is_new_enough "$candidate"; then
            echo "$candidate"
            return
        fi
        [ -z "${PYTHON:-}" ] || break
    done
    found=$("${PYTHON:-python3}" --version 2>&1) || found=none
    fail "pagecrawl needs Python 3.11 or later (found: $found). Install one, or name it in PYTHON."
}

make_venv() {
    base=$(find_python) || exit 1
    echo "Making $venv" >&2
    "$base" -m venv --clear "$venv" >&2 ||
        fail "Could not make a virtual environment. Debian and Ubuntu need the package python3-venv."
}

install_package() {
    { is_new_enough "$python" && [ -e "$venv/bin/pip" ]; } || make_venv
    echo "Installing pagecrawl${1:+[$1]} into $venv" >&2
    "$python" -m pip install --quiet --disable-pip-version-check --editable "$root${1:+[$1]}" \
        </dev/null >&2 || fail "Could not install pagecrawl; pip's reason is above."
}

set_up() {
    stamp=$venv/installed${1:+-$1}
    # The path is part of the stamp because an editable install breaks when its checkout moves.
    wanted=$(echo "$root" && cat "$root/setup.cfg")
    if [ ! -x "$python" ] || [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        install_package "${1:-}"
        printf '%s\n' "$wanted" >"$stamp"
    fi
    for folder in "$root"/.tools/*/bin; do
        # A virtual environment's python and pip are not programs for general use.
        if [ -d "$folder" ] && [ ! -e "$folder/../pyvenv.cfg" ]; then
            PATH=$folder:$PATH
        fi
    done
    export PATH="$venv/bin:$PATH"
}
