# shellcheck shell=sh
# The Debian and Ubuntu packages that quickstart and test need, and how they are installed.

# shellcheck disable=SC2034
BUILD_PACKAGES='gcc libc6-dev meson ninja-build pkg-config libyaml-dev libyajl-dev uthash-dev python3'
# shellcheck disable=SC2034
TEST_PACKAGES='check git clang libclang-rt-dev clang-format clang-tidy flake8 mypy shellcheck
    parallel nodejs npm chromium firefox-esr ca-certificates
    python3-dev python3-mesonpy python3-venv python3-pip'

is_installed() {
    dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

# A program of the package's name counts too, however it came.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here, so assuming that you have your system's equivalents of:" "$@" >&2
        return
    fi
    missing=
    for package in "$@"; do
        is_installed "$package" || command -v "${package%js}" >/dev/null ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing" >&2
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends $missing >/dev/null
}

# configure FOLDER COMPILER [MESON OPTIONS], unless that has been done.
configure() {
    folder=$1 compiler=$2
    shift 2
    [ -f "$folder/build.ninja" ] || CC=$compiler meson setup "$folder" "$@"
}
