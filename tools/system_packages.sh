#!/bin/sh
# On Debian and Ubuntu, names those of the given packages that are missing, and installs them. Elsewhere, does nothing.
set -eu
command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || exit 0

missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing system packages:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq || true  # one unreachable source need not stop the rest
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null || {
    echo "They could not be installed. As root, run: apt-get install$missing" >&2
    exit 1
}
