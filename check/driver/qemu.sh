# shellcheck shell=bash disable=SC2154 # check/lib.sh sets $scratch, $out and $err
# For tests of what the runner never does, such as booting from USB or with Secure Boot.

readonly BOOT_LIMIT_SECONDS=120

# end_at PATTERN PID: ends the process once $out holds the pattern, and waits for it.
end_at() {
    while [[ -n $1 ]] && kill -0 "$2" 2>/dev/null; do
        contains "$out" "$1" && kill "$2" && break
        sleep 0.1
    done
    wait "$2"
}

# qemu_until PATTERN PROGRAM ARGUMENT...: runs QEMU until its serial port prints the pattern or it
# exits, and leaves that output in $out. An empty pattern waits for the exit.
# shellcheck disable=SC2034 # check/lib.sh reads $subject
qemu_until() {
    subject=${2##*/}${scenario:+, $scenario}
    : >"$out"
    timeout --foreground "$BOOT_LIMIT_SECONDS" "${@:2}" -m 256 -nodefaults -no-reboot \
        -display none -nic none -serial stdio -boot menu=on,splash-time=0 \
        </dev/null >>"$out" 2>"$err" &
    end_at "$1" $!
}

# disk_with OPTION...: a copy of the release image in $scratch/disk.img, with those options added.
disk_with() {
    local config=::EFI/BOOT/pmutest.cfg
    make -s build/pmutest.img >&2
    cp build/pmutest.img "$scratch/disk.img"
    { mtype -i "$scratch/disk.img@@1M" "$config" && printf '%s\n' "$@"; } >"$scratch/config"
    mcopy -o -i "$scratch/disk.img@@1M" "$scratch/config" "$config"
}

# leave_free BYTES: fills the rest of $scratch/disk.img.
leave_free() {
    local free
    free=$(mdir -i "$scratch/disk.img@@1M" :: | sed -n 's/bytes free//p' | tr -d ' ')
    head -c $((free - $1)) /dev/zero | mcopy -i "$scratch/disk.img@@1M" - ::filler
}
