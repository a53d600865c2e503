# shellcheck shell=bash disable=SC2034,SC2154 # scripts/setup reads the lists; common.sh sets $cache
# System packages, by their names on Debian and Ubuntu.

# GLFW is compiled from its crate's source, for both X11 and Wayland. The sound recipe links to ALSA.
build_packages=(
    build-essential ca-certificates cmake pkg-config
    libwayland-dev wayland-protocols libxkbcommon-dev
    libx11-dev libxrandr-dev libxinerama-dev libxcursor-dev libxi-dev
    libasound2-dev
)
vulkan_packages=(libvulkan1 mesa-vulkan-drivers vulkan-validationlayers)
shaderc_build_packages=(git python3)
test_packages=(xvfb openbox xdotool weston x11-utils)

# Prints those of its arguments that are neither installed nor provided by an installed package.
missing_packages() {
    local present package
    present=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides} \n' |
        sed -n 's/^installed//p' | tr ',\n' '  ')
    for package; do
        [[ $present == *" $package "* ]] || echo "$package"
    done
}

install_packages() {
    if ! have apt-get || ! have dpkg-query; then
        holds "$cache/packages-noted" "$*" && return
        say "this system has no apt. If the build fails, install its equivalents of: $*"
        write_file "$cache/packages-noted" "$*"
        return
    fi

    local missing as_root=()
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 0

    say "system packages to install: ${missing[*]}"
    if ((EUID != 0)); then
        local answer='' by_hand="apt-get update && apt-get install --no-install-recommends ${missing[*]}"
        if have sudo && [[ -t 0 ]]; then
            read -r -p "vck: install them with sudo apt-get? [y/N] " answer || echo >&2
        fi
        [[ ${answer,,} =~ ^y(es)?$ ]] ||
            die "nothing was installed. Run this as root, then try again:"$'\n'"  $by_hand"
        as_root=(sudo)
    fi

    # One unreachable third-party source fails the update, yet the rest is usable.
    "${as_root[@]}" apt-get update -qq >&2 || say "apt-get update failed; trying the package lists at hand"
    logged apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}
