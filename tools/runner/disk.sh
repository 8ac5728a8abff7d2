# shellcheck shell=bash
# A FAT disk holding the image, its pmutest.cfg and any event files.

readonly SECTORS_PER_MIB=2048 DISK_SPARE_MIB=16

removable_boot_name() {
    case $1 in
    x86_64) echo BOOTX64.EFI ;;
    aarch64) echo BOOTAA64.EFI ;;
    riscv64) echo BOOTRISCV64.EFI ;;
    esac
}

little_endian_32() {
    local shift
    for shift in 0 8 16 24; do
        printf '%b' "\\x$(printf %02x $(($1 >> shift & 255)))"
    done
}

# An MBR whose one EFI system partition starts at 1 MiB and is $1 sectors long.
print_partition_table() {
    head -c 446 /dev/zero
    printf '\x80\x00\x00\x00\xef\x00\x00\x00'
    little_endian_32 "$SECTORS_PER_MIB"
    little_endian_32 "$1"
    head -c 48 /dev/zero
    printf '\x55\xaa'
}

# Copies the --events paths under $1, and prints the options that name them.
stage_events() {
    local index name
    for index in "${!event_paths[@]}"; do
        name=$(basename -- "$(realpath -s -- "${event_paths[index]}")")
        name=/events/$((index + 1))/${name//[^A-Za-z0-9._-]/_}
        mkdir -p "$1${name%/*}"
        cp -RL --no-preserve=mode -- "${event_paths[index]}" "$1$name" ||
            die "--events: cannot copy ${event_paths[index]}"
        echo "events=$name"
    done
}

has_files() {
    ((${#event_paths[@]}))
}

# Copies every file that the image is to read under $1, and prints the options that name them.
stage_files() {
    stage_events "$1"
}

# make_boot_disk FILE IMAGE-OPTION...
make_boot_disk() {
    local disk=$1 tree=$scratch/disk mebibytes
    rm -rf "$tree"
    mkdir -p "$tree/EFI/BOOT"
    cp "$build/$arch/pmutest.efi" "$tree/EFI/BOOT/$(removable_boot_name "$arch")"
    {
        printf '%s\n' "${@:2}"
        stage_files "$tree"
    } >"$tree/EFI/BOOT/pmutest.cfg"

    read -r mebibytes _ < <(du -sm "$tree")
    mebibytes=$((2 * mebibytes + DISK_SPARE_MIB))
    print_partition_table $((mebibytes * SECTORS_PER_MIB)) >"$disk"
    truncate -s $((mebibytes + 1))M "$disk"
    {
        mformat -i "$disk@@1M" -t "$mebibytes" -h 64 -s 32 :: &&
            LC_ALL=C.UTF-8 mcopy -s -Q -i "$disk@@1M" "$tree"/* :: </dev/null
    } >&2 || die "cannot write the boot disk"
}
