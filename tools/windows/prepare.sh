#!/bin/sh
# Puts a Windows Python in the given folder, and a `wine` that runs on this machine. Needs Debian and micromamba.
set -eu
mkdir -p "$1"
home=$(cd "$1" && pwd)
tools=$(cd "$(dirname "$0")/.." && pwd)

rm -rf "$home/python" "$home/root" "$home/prefix" "$home/wine"
micromamba create --quiet --yes --prefix "$home/python" --platform win-64 --override-channels -c conda-forge python=3.12

if [ "$(uname -m)" = x86_64 ]; then
    "$tools/system_packages.sh" wine64
    programs=/usr/lib/wine
else
    # Debian's amd64 Wine is unpacked here, not installed, and qemu runs it.
    "$tools/system_packages.sh" qemu-user-static
    mkdir -p "$home/apt/lists/partial" "$home/apt/archives/partial"
    : >"$home/apt/status"
    set -- -qq -o APT::Architecture=amd64 -o APT::Architectures=amd64 -o Debug::NoLocking=1 -o Dir::Cache="$home/apt" \
        -o Dir::State::Lists="$home/apt/lists" -o Dir::State::status="$home/apt/status"
    apt-get "$@" update
    apt-get "$@" install --download-only --no-install-recommends wine64
    for package in "$home"/apt/archives/*.deb; do dpkg-deb -x "$package" "$home/root"; done
    rm -r "$home/apt"
    find "$home/root" -lname '/*' | while read -r link; do ln -sfn "$home/root$(readlink "$link")" "$link"; done

    # Installing would have given Wine a zlib, marked as one of its own libraries.
    zlib=$home/root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
    cp "$home/root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
    printf 'Wine builtin DLL' | dd of="$zlib" bs=32 seek=2 conv=sync,notrunc status=none

    # Wine starts these two by their paths, so the scripts must take their places.
    programs=$home/root/usr/lib/wine
    mv "$programs/wineserver64" "$programs/wineserver"
    for program in "$programs/wine64" "$programs/wineserver"; do
        mv "$program" "$program.amd64"
        printf '#!/bin/sh\nexec qemu-x86_64-static -L "%s" -0 "$0" "$0.amd64" "$@"\n' "$home/root" >"$program"
        chmod +x "$program"
    done
fi

# Wine's own ucrtbase lacks functions that numpy needs, and winedbg would wait for ever after a crash.
cat >"$home/wine.new" <<END
#!/bin/sh
unset DISPLAY WAYLAND_DISPLAY PYTHONDONTWRITEBYTECODE
export WINEPREFIX="$home/prefix" WINELOADER="$programs/wine64" WINEDEBUG=-all
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winedbg.exe,winemenubuilder.exe="
exec "$programs/wine64" "\$@"
END
chmod +x "$home/wine.new"
timeout 900 "$home/wine.new" wineboot --init
timeout 300 "$home/wine.new" winecfg /v win10
ln -s "$home/python" "$home/prefix/drive_c/python"
ln -s "$tools/.." "$home/prefix/dosdevices/w:"
mv "$home/wine.new" "$home/wine"
