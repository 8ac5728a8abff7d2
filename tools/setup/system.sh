# shellcheck shell=bash
# Finds what the system has, on any distribution. Set-up and the runner both use it, and the lists
# of places agree with those in boot/build.mk.

# first_file PATH...
first_file() {
    local path
    for path; do
        [[ ! -e $path ]] || { echo "$path" && return; }
    done
    return 1
}

can_use_apt() {
    command -v apt-get >/dev/null
}

# has_header NAME: where the compiler looks, CPATH included.
has_header() {
    local folders
    IFS=: read -ra folders <<<"${CPATH:+$CPATH:}/usr/local/include:/usr/include"
    first_file "${folders[@]/%//$1}" >/dev/null
}

has_gnu_efi() {
    if [[ -n ${GNU_EFI:-} ]]; then [[ -f $GNU_EFI/efi.h ]]; else has_header efi/efi.h; fi
}

has_console_font() {
    if [[ -n ${CONSOLE_FONT:-} ]]; then
        [[ -f $CONSOLE_FONT ]]
    else
        first_file /usr/{share,share/kbd,lib/kbd}/consolefonts/{spleen-8x16,default8x16}.psfu.gz
    fi >/dev/null
}

# system_model_qemu ARCH: prints the system's QEMU, if it is recent enough for the model.
system_model_qemu() {
    local program
    program=$(type -P "qemu-system-$1") &&
        [[ $("$program" --version 2>/dev/null </dev/null) =~ version\ ([0-9]+)\.([0-9]+) ]] &&
        ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 1101)) && echo "$program"
}

# describe_flash FILE ARCH: for a descriptor (QEMU's docs/interop/firmware.json) of plain UEFI in
# flash, prints the code's file and format and then the variables', a line each.
describe_flash() {
    local json part object lines=() text='"([^"]*)"' space='[[:space:]]*'
    json=$(<"$1") || return
    [[ $json =~ \"architecture\"$space:$space\"$2\" && $json == *'"uefi"'* &&
        $json =~ \"(pc-i440fx|pc-q35|virt) && ! $json =~ \"(requires-smm|enrolled-keys)\" ]] ||
        return
    for part in executable nvram-template; do
        [[ $json =~ \"$part\"$space:$space\{([^\}]*) ]] || return
        object=${BASH_REMATCH[1]}
        [[ $object =~ \"filename\"$space:$space$text && -r ${BASH_REMATCH[1]} ]] || return
        lines+=("${BASH_REMATCH[1]}")
        [[ $object =~ \"format\"$space:$space$text ]] || return
        lines+=("${BASH_REMATCH[1]}")
    done
    printf '%s\n' "${lines[@]}"
}

# described_edk2 ARCH FOLDER...: the first descriptor by name that fits. An earlier folder's file
# hides one of the same name, even if it is empty.
described_edk2() {
    local folder file name
    local -A by_name=()
    for folder in "${@:2}"; do
        for file in "$folder"/*.json; do
            [[ ! -f $file ]] || : "${by_name[${file##*/}]:=$file}"
        done
    done
    ((${#by_name[@]})) || return
    while IFS= read -r name; do
        describe_flash "${by_name[$name]}" "$1" && return
    done < <(printf '%s\n' "${!by_name[@]}" | sort)
    return 1
}

# find_edk2 ARCH: prints one file for -bios, or describe_flash's four lines. The user's descriptors
# and those of a QEMU outside /usr come first. Debian's single files need no variable store.
# shellcheck disable=SC2154 # the caller sets $cache
find_edk2() {
    local folders=("${XDG_CONFIG_HOME:-${HOME:-}/.config}/qemu/firmware" /etc/qemu/firmware) program
    program=$(type -P "qemu-system-$1") || true
    [[ ${program:-/usr/bin/} == ?(/usr)/bin/* ]] || folders+=("${program%/*}/../share/qemu/firmware")
    described_edk2 "$1" "${folders[@]}" || case $1 in
    x86_64) first_file /usr/share/ovmf/OVMF.fd ;;
    aarch64) first_file /usr/share/qemu-efi-aarch64/QEMU_EFI.fd ;;
    riscv64) first_file "$cache/firmware/usr/share/qemu-efi-riscv64/RISCV_VIRT_CODE.fd" ;;
    esac || described_edk2 "$1" "${folders[@]}" /usr/share/qemu/firmware
}
