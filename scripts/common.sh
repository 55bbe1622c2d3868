# What the scripts share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's and Ubuntu's names for what each job needs.
FOR_LINKING=(gcc libc6-dev)
FOR_DRAWING=(libvulkan1 mesa-vulkan-drivers)
FOR_GL=(libegl1 libegl-mesa0 libgl1-mesa-dri)
FOR_WINDOWS=(libx11-6 libx11-xcb1 libxcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
FOR_WINDOW_TESTS=(xvfb xauth xdotool)

# Installs those of the named packages that are missing. It does nothing on a system without apt.
install_missing() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "System packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing the system packages that are missing: ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may well have these packages.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
}
