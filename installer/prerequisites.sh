#!/bin/sh
# Installs the Debian packages that the named jobs need. uv and micromamba are not among them.
set -eu

usage() {
    echo "usage: $0 bundle|linux|windows|test ..." >&2
    exit 2
}

[ $# -gt 0 ] || usage
bundle="ca-certificates libpython3.11 binutils"
packages=
for job; do
    case $job in
        bundle) packages="$packages $bundle" ;;
        linux) packages="$packages $bundle dpkg-dev xz-utils" ;;
        windows) packages="$packages nsis debootstrap bubblewrap" ;;
        test) packages="$packages debootstrap bubblewrap xvfb xdotool imagemagick tesseract-ocr librsvg2-bin poppler-utils" ;;
        *) usage ;;
    esac
done

install() {
    echo "$1" | DEBIAN_FRONTEND=noninteractive xargs apt-get install --yes --quiet --no-install-recommends
}

apt-get update --quiet
install "python3 $packages"
# Qt's libraries: the program itself knows which it lacks.
cd "$(dirname "$0")/.."
install "$(python3 -m app.launch.system_libraries)"
