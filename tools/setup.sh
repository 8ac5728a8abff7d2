#!/bin/bash
# Installs what pmutest needs: the system's packages, and newer ones unpacked into the user's cache.
set -euo pipefail
shopt -s extglob

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmutest
# shellcheck source=setup/system.sh
. "$here/setup/system.sh"
# shellcheck source=setup/names.sh
. "$here/setup/names.sh"
# shellcheck source=setup/cache.sh
. "$here/setup/cache.sh"
# shellcheck source=setup/hosts.sh
. "$here/setup/hosts.sh"

usage() {
    cat <<'END'
usage: tools/setup.sh [--no-install] [COMPONENT...]

Installs what the components lack. --no-install lists it instead, and exits 2 if there is any.
ARCH is x86_64, aarch64 or riscv64.

  pmutool       a compiler and libraries for pmutool
  model         the same for the PMU model
  image-ARCH    a compiler and GNU-EFI for one image
  disk, gpt     tools that write FAT file systems and partition tables
  qemu-ARCH     the system's QEMU
  model-qemu    the QEMU that the model needs, in the cache; with -ARCH, the system's will do
  edk2-ARCH, u-boot-ARCH
                firmware
  opensbi       the system's OpenSBI
  linux-ARCH    Debian's kernel, and what `make crosscheck` needs to boot it
  kvm-SUITE-ARCH
                a KVM host with the kernel of bullseye, bookworm, trixie or trixie-backports
  host-ARCH     the same without a kernel
  static-ARCH   a compiler and C library for small programs that run in a host
  shell-ARCH    what the runner itself needs inside such a host, for `make hosts`
  xen, tf-a     a Xen host; Trusted Firmware-A
  build         all that `make` needs (the default)
  lint          all that `make lint` needs
  test          all that `make test` needs
END
}

say() {
    echo "setup: $*" >&2
}

die() {
    say "$@"
    exit 2
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { tail -n 20 <<<"$output" >&2 && false; }
}

want_package() {
    [[ " ${packages[*]} " == *" $1 "* ]] || packages+=("$1")
}

# Presence is judged by programs and files, so that those installed by other means count too.
want_program() {
    command -v "$1" >/dev/null || [[ -x /usr/sbin/$1 ]] || want_package "$2"
}

want_file() {
    compgen -G "$1" >/dev/null || want_package "$2"
}

want_header() {
    has_header "$1" || want_package "$2"
}

want_cached() {
    [[ -d $cache/$1 || " ${cached[*]} " == *" $1 "* ]] || cached+=("$1")
}

want_compiler() {
    want_program make make
    want_program gcc gcc
    want_header stdio.h libc6-dev
}

want_lib_headers() {
    want_header jsmn.h libjsmn-dev
    want_header stb/stb_sprintf.h libstb-dev
}

want_image() {
    want_program make make
    want_lib_headers
    has_console_font || want_package fonts-spleen
    has_gnu_efi || want_package gnu-efi
    if [[ $1 == "$(uname -m)" ]]; then
        want_compiler
    else
        local prefix=CROSS_$1
        want_program "${!prefix:-$1-linux-gnu-}gcc" "gcc-${1//_/-}-linux-gnu"
    fi
}

want_linux() {
    want "image-$1"
    want_program cpio cpio
    want_cached "linux-kernel/$1"
    if [[ $1 == aarch64 ]]; then
        want_program xz xz-utils
        want_program perf linux-perf
        want_program python3 python3
    fi
    want_static_programs "$1"
}

want_static_programs() {
    want "image-$1"
    [[ $1 == "$(uname -m)" ]] ||
        want_file "/usr/$1-linux-gnu/lib/libc.a" "libc6-dev-$(debian_architecture "$1")-cross"
}

want_host_tools() {
    want_program cpio cpio
    want_program readelf binutils
    want_program xz xz-utils
    want_program zstd zstd
    want_cached "$1"
}

want_tf_a() {
    want u-boot-aarch64
    want_compiler
    want_program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
    want_program xz xz-utils
    want_header openssl/sha.h libssl-dev
    want_cached tf-a
}

is_debian_12() {
    grep -qs '^VERSION_ID="12"' /etc/os-release
}

want_riscv_qemu() {
    if is_debian_12 || grep -Eqs '^VERSION_ID="2[0-4]\.[01][04]"' /etc/os-release; then # or Ubuntu
        want_program qemu-system-riscv64 qemu-system-misc
    else
        want_program qemu-system-riscv64 qemu-system-riscv
    fi
}

want_test_tools() {
    want_program clang clang
    want_file '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*.a' libclang-rt-dev
    want_header cmocka.h libcmocka-dev
    want_program bochs bochs
    want_file '/usr/lib/*/bochs/plugins/libbx_term_gui.so*' bochs-term
    want_file /usr/share/vgabios/vgabios.bin vgabios
    want_program git git
    want_program cpio cpio
    want_program groff groff-base
    want_program pkg-config pkgconf
    want_program qemu-img qemu-utils
    want_program jq jq
    want_program prove perl
    want_program fdtput device-tree-compiler
    want_program ps procps
    want_program xmllint libxml2-utils
    want_program openssl openssl
    want_program sbsign sbsigntool
    want_program sgdisk gdisk
    want_file /usr/bin/time time
    want_file /usr/lib/python3/dist-packages/yaml python3-yaml
    # Debian 13 has no LAVA.
    ! is_debian_12 || want_file /usr/share/lava-common lava-common
    want opensbi
}

want() {
    local component
    for component; do
        case $component in
        pmutool)
            want_compiler
            want_lib_headers
            want_header jansson.h libjansson-dev
            ;;
        model)
            want_compiler
            want_header Zydis/Zydis.h libzydis-dev
            want_header libfdt.h libfdt-dev
            ;;
        image-x86_64 | image-aarch64 | image-riscv64) want_image "${component#image-}" ;;
        disk) want_program mformat mtools ;;
        qemu-x86_64) want_program qemu-system-x86_64 qemu-system-x86 ;;
        qemu-aarch64) want_program qemu-system-aarch64 qemu-system-arm ;;
        qemu-riscv64) want_riscv_qemu ;;
        model-qemu) want_cached qemu ;;
        model-qemu-*) [[ -d $cache/qemu ]] || system_model_qemu "${component##*-}" >/dev/null || want_cached qemu ;;
        edk2-x86_64) find_edk2 x86_64 >/dev/null || want_package ovmf ;;
        edk2-aarch64) find_edk2 aarch64 >/dev/null || want_package qemu-efi-aarch64 ;;
        edk2-riscv64)
            want default-opensbi
            can_use_apt || find_edk2 riscv64 >/dev/null || want_package qemu-efi-riscv64
            ;;
        default-opensbi) ! can_use_apt || want_cached firmware ;; # elsewhere, QEMU's own
        opensbi) want_file /usr/lib/riscv64-linux-gnu/opensbi/generic/fw_dynamic.bin opensbi ;;
        u-boot-x86_64 | u-boot-aarch64) want_file /usr/lib/u-boot/qemu_arm64 u-boot-qemu ;;
        u-boot-riscv64) want u-boot-aarch64 default-opensbi ;;
        linux-x86_64 | linux-aarch64) want_linux "${component#linux-}" ;;
        host-x86_64 | host-aarch64 | host-riscv64) want_host_tools "host-tools/${component#host-}" ;;
        kvm-@(bullseye|bookworm|trixie|trixie-backports)-@(x86_64|aarch64|riscv64))
            want "host-${component##*-}"
            component=${component#kvm-}
            want_cached "host-kernel-${component%-*}/${component##*-}"
            ;;
        static-x86_64 | static-aarch64 | static-riscv64) want_static_programs "${component#static-}" ;;
        shell-x86_64 | shell-aarch64 | shell-riscv64) want_host_tools "host-shell/${component#shell-}" ;;
        xen) want_host_tools host-xen ;;
        tf-a) want_tf_a ;;
        gpt) want_program sgdisk gdisk ;;
        build) want pmutool model image-{x86_64,aarch64,riscv64} ;;
        lint)
            want build
            want_header cmocka.h libcmocka-dev
            want_program clang clang
            want_program clang-format clang-format
            want_program clang-tidy clang-tidy
            want_program shellcheck shellcheck
            want_program flake8 flake8
            want_program mypy mypy
            ;;
        test)
            want lint disk model-qemu {qemu,edk2,u-boot}-{x86_64,aarch64,riscv64}
            want kvm-trixie-{x86_64,aarch64,riscv64} tf-a
            want_test_tools
            ;;
        *) die "unknown component '$component'; see tools/setup.sh --help" ;;
        esac
    done
}

find_missing() {
    packages=()
    cached=()
    want "${components[@]}"
}

list_missing() {
    local item
    for item in "${packages[@]}"; do
        say "missing $(describe_package "$item")"
    done
    ((${#packages[@]} == 0)) || ! can_use_apt || say "missing Debian packages: ${packages[*]}"
    for item in "${cached[@]}"; do
        say "missing $cache/$item: $(describe_cached "$item")"
        [[ $item != qemu ]] || can_use_apt || say "for the runner, any QEMU from 11.1 on PATH will do"
    done
}

install_packages() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    say "installing Debian packages: ${packages[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "there is no sudo; as root, run: apt-get install ${packages[*]}"
        apt=(sudo "${apt[@]}")
    fi
    # A broken third-party source fails the update but need not fail the installation.
    "${apt[@]}" update >/dev/null 2>&1 || true
    quietly "${apt[@]}" install -y --no-install-recommends "${packages[@]}" ||
        die "could not install; as root, run: apt-get install ${packages[*]}"
}

install=yes
components=()
for argument; do
    case $argument in
    -h | --help) usage && exit 0 ;;
    --no-install) install=no ;;
    *) components+=("$argument") ;;
    esac
done
((${#components[@]})) || components=(build)

find_missing
((${#packages[@]} + ${#cached[@]})) || exit 0
if [[ $install == no ]]; then
    list_missing
    exit 2
fi
if ! can_use_apt; then
    list_missing
    die "install those and try again; set-up installs by itself only with apt-get"
fi

mkdir -p "$cache" || die "cannot create $cache; set XDG_CACHE_HOME to a writable folder"
exec {lock}>"$cache/lock"
flock -n "$lock" || { say "waiting for another set-up to finish" && flock "$lock"; }
find_missing
((${#packages[@]} == 0)) || install_packages
((${#cached[@]} == 0)) || fill_cache "${cached[@]}"
find_missing
if ((${#packages[@]} + ${#cached[@]})); then
    list_missing
    die "still missing after installing; is PATH complete?"
fi
