# shellcheck shell=bash
# What a direct boot needs: the image's name, and a cpio archive of its options and files.

direct_image() {
    if [[ $1 == x86_64 ]]; then echo "$1/pmutest.elf"; else echo "$1/pmutest.Image"; fi
}

# cpio_entry MODE SIZE NAME [FILE]: in the "newc" format, which pads name and content to 4 bytes.
cpio_entry() {
    local zeros='\0\0\0\0'
    printf '070701%08x%08x%016x%08x%08x%08x%032x%08x%08x%s' 0 "$1" 0 1 0 "$2" 0 $((${#3} + 1)) 0 "$3"
    printf '%b' "${zeros:0:2 * (4 - (110 + ${#3}) % 4)}"
    [[ -z ${4:-} ]] || cat -- "$4" || return
    printf '%b' "${zeros:0:2 * (-$2 & 3)}"
}

# make_initrd FILE IMAGE-OPTION...
make_initrd() {
    local tree=$scratch/initrd-files kind size name
    rm -rf "$tree"
    mkdir -p "$tree"
    {
        printf '%s\n' "${@:2}"
        stage_files "$tree"
    } >"$tree/pmutest.cfg"
    {
        while IFS=: read -r -d '' kind size name; do
            if [[ $kind == d ]]; then
                cpio_entry 040755 0 "$name"
            else
                cpio_entry 0100644 "$size" "$name" "$tree/$name" || die "cannot write the initrd"
            fi
        done < <(find "$tree" -mindepth 1 -printf '%y:%s:%P\0')
        cpio_entry 0 0 'TRAILER!!!'
    } >"$1"
}
