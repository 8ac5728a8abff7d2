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

# Copies the --script file under $1, and what it loads from its own folder or below. The image
# reports a file that is missing, with the line's number.
stage_script() {
    local folder path
    folder=$(dirname -- "$script_file")
    mkdir -p "$1/script"
    cp -L --no-preserve=mode -- "$script_file" "$1/script/given.pmu" ||
        die "--script: cannot copy $script_file"
    while IFS= read -r path; do
        [[ $path != /* && /$path/ != */../* ]] ||
            die "--script: '$path' has to be in the script's folder or below, by a relative path"
        [[ ! -f $folder/$path ]] || install -D -m 644 -- "$folder/$path" "$1/script/$path" ||
            die "--script: cannot copy $folder/$path"
    done < <(tr -d '\000\200-\377' <"$1/script/given.pmu" | tr '\r\134' '\n/' |
        sed -En 's/^\s*load\s+[^ \t#]+\s+([^#]*[^# \t]).*/\1/Ip')
    echo "script=/script/given.pmu"
}

has_files() {
    ((${#event_paths[@]})) || [[ $script_file ]]
}

# Copies every file that the image is to read under $1, and prints the options that name them.
stage_files() {
    stage_events "$1"
    [[ -z $script_file ]] || stage_script "$1"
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
