#!/bin/bash
# The pages on the screen of a PC with no serial port. Each character cell is matched to the font.
# usage: check/boot/screen.sh [FOLDER]        which then gets the screenshots
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

shots=${1:-$scratch}
mkfifo "$scratch/monitor"

# start QEMU-ARGUMENT...
start() {
    timeout --foreground "$BOOT_LIMIT_SECONDS" "$cache/qemu/bin/qemu-system-x86_64" \
        -bios /usr/share/ovmf/OVMF.fd -m 256 -nodefaults -nic none -display none -vga std \
        -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p')" \
        -plugin build/host/pmumodel.so,profile=intel-skylake,defect=x86-lost-pmi,skid=7 \
        -monitor stdio "$@" <"$scratch/monitor" >/dev/null 2>"$err" &
    qemu=$!
    exec {monitor}>"$scratch/monitor"
}

stop() {
    exec {monitor}>&-
    kill "$qemu" && wait "$qemu"
}

# read_page NAME PATTERN [KEY]: presses the key, and reads the screen until it matches.
read_page() {
    subject="the screen, $1"
    [[ -z ${3:-} ]] || echo "sendkey $3" >&"$monitor"
    : >"$out"
    while kill -0 "$qemu" 2>/dev/null && ! contains "$out" "$2"; do
        echo "screendump $shots/$1.ppm" >&"$monitor"
        sleep 0.5
        build/check/read_screen build/font.psf "$shots/$1.ppm" >"$out" 2>/dev/null
    done
}

start -kernel build/x86_64/pmutest.efi -append \
    "run=overflow,skid.instructions,stop,branch,multiplex.host,stat samples=50"
read_page first 'Q, or'
expect_out 'pmutest [0-9.]+: FAIL \(status 1\)'
expect_equal "the answers come first" "$(grep -Eo '^ *(Answers|Failures|Skid)' "$out" | xargs)" \
    "Answers Failures Skid"
expect_out 'instructions: arm the counter 9 events early'
expect_out 'skid.instructions.irq +7 +7 +7 +7'
expect_out '^ +overflow\.[a-z_]+: .*expected'
expect_out 'also in overflow\.'
expect_equal "no rule is listed twice" "$(grep -Eo '^ {2,3}[a-z_]+: ' "$out" | sort | uniq -d)" ''
pages=$(grep -oP 'Page 1 of \K[0-9]+' "$out")

read_page second "Page 2 of" spc
expect_out 'depth: 32 records'
read_page last "Page $pages of" "b"$'\n'"sendkey up"
expect_out '# pmutest end: .*status=1'
stop

# With save=, firmware is back, and reads a USB keyboard for the image.
disk_with run=probe save=run.log
start -drive "if=none,id=stick,format=raw,file=$scratch/disk.img" -M i8042=off -device qemu-xhci \
    -device usb-storage,drive=stick -device usb-kbd
read_page saved 'Q, or .* back to firmware'
expect_out 'PASS \(status 0\)'
expect_out 'the log is saved to run.log'
read_page platform "Page 2 of" down
expect_out 'console the screen; no serial port'
stop
