#!/bin/bash
# save=: each boot has its own log, which grows as the run goes and replaces nothing.
# usage: check/boot/saved_log.sh [POWER-CUTS]
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

cuts=${1:-3}
edk2=(qemu-system-aarch64 -M "virt,virtualization=on" -cpu cortex-a57 -icount shift=0
    -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd)
stick=if=none,id=stick,format=raw,file=$scratch/disk.img
virtio=(-drive "$stick" -device "virtio-blk-pci,drive=stick")
volume=(-i "$scratch/disk.img@@1M")

on_stick() { mtype "${volume[@]}" "::EFI/BOOT/$1"; }
printed() { tr -d '\r' <"$out" | sed -n '/^# pmutest begin/,/^# pmutest end/p'; }
configure() { printf '%s\n' after=poweroff "$@" | mcopy -o "${volume[@]}" - ::EFI/BOOT/pmutest.cfg; }

# The stick holds the logs of $boots boots, of which the last is under the name itself.
boots=0
expect_every_log() {
    local boot damaged=''
    boots=$((boots + 1))
    on_stick run.log >"$scratch/boot-$boots"
    for ((boot = 1; boot < boots; boot++)); do
        on_stick "run.$boot.log" | cmp -s - "$scratch/boot-$boot" || damaged+=" $boot"
    done
    expect_equal "all $((boots - 1)) earlier logs are intact" "$damaged" ''
}

disk_with
scenario="a USB stick, with 2 CPUs"
configure run=count,overflow.interrupt_general cpus=all save=run.log
qemu_until '' "$cache/qemu/bin/qemu-system-x86_64" -bios /usr/share/ovmf/OVMF.fd -smp 2 \
    -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p')" \
    -plugin build/host/pmumodel.so,profile=intel-skylake \
    -drive "$stick" -device qemu-xhci -device usb-storage,drive=stick,removable=on
expect_out 'the log is saved to run.log'
expect_out 'ok [0-9]+ cpu1/overflow.interrupt_general[[:cntrl:]]'
expect "the file holds what the serial port printed" diff <(on_stick run.log) <(printed)
expect "pmutool passes it" "$pmutool" report <(on_stick run.log)
expect_every_log

scenario="U-Boot"
configure run=count save=run.log
sed 's/bootdelay=2/bootdelay=0/' /usr/lib/u-boot/qemu_arm64/u-boot.bin >"$scratch/u-boot.bin"
qemu_until '' "${edk2[@]}" -bios "$scratch/u-boot.bin" "${virtio[@]}"
expect "the file holds what the serial port printed" diff <(on_stick run.log) <(printed)
expect_every_log

# A case's line is on the stick before the case runs, and the run's last case outlasts the test.
mapfile -t cases < <(printed | sed -n 's/^ *# case //p')
for ((cut = 0; cut < cuts; cut++)); do
    name=${cases[cut * 5 % ${#cases[@]}]}
    scenario="a power cut after $name"
    configure run=count,stat iterations=10000000 'workloads=*' save=run.log "label=cut-$cut"
    qemu_until "ok [0-9]+ $name" "${edk2[@]}" "${virtio[@]}"
    expect_every_log
    expect "the newest is this boot's" contains <(on_stick run.log) "label cut-$cut$"
    expect "it has come as far as $name" contains <(on_stick run.log) "# case $name$"
    expect_equal "pmutool calls it cut off" "$("$pmutool" report <(on_stick run.log) >/dev/null; echo $?)" 3
done

scenario="a mistyped option"
configure sample=1 save=run.log
qemu_until '' "${edk2[@]}" "${virtio[@]}"
expect_every_log
expect "the newest has the error" contains <(on_stick run.log) "unknown option 'sample'"

scenario="a name in UTF-8"
configure list 'save="Größe 測定"'
for _ in 1 2; do qemu_until '' "${edk2[@]}" "${virtio[@]}"; done
expect "both logs have their names" contains <(on_stick 'Größe 測定' && on_stick 'Größe 測定.1') 'pmutest end'

expect_refusal() {
    expect_out "option 'save': cannot write .*: $1"
    expect_out 'pmutest end: pass=0 .*status=2'
}

scenario="the image itself"
configure save=bootaa64.efi
qemu_until '' "${edk2[@]}" "${virtio[@]}"
expect_refusal 'that file is not a pmutest log'
expect "it is unharmed" cmp build/aarch64/pmutest.efi <(on_stick BOOTAA64.EFI)

scenario="a missing folder"
configure 'save=\logs\run.log'
qemu_until '' "${edk2[@]}" "${virtio[@]}"
expect_refusal 'no such file or folder'

scenario="a read-only stick"
configure run=count save=run.log
qemu_until '' "${edk2[@]}" -drive "$stick,readonly=on" -device virtio-blk-pci,drive=stick
expect_refusal '.*read-only'

scenario="a disk that fills up"
disk_with run=count after=poweroff save=run.log
leave_free 1536
qemu_until '' "${edk2[@]}" "${virtio[@]}"
expect_out 'pmutest end: pass=[1-9]'
expect_out 'the log in run.log is cut short: the volume is full'

scenario="a full disk"
on_stick run.log >"$scratch/last"
qemu_until '' "${edk2[@]}" "${virtio[@]}"
expect_refusal 'the volume is full'
expect "there was a log" contains "$scratch/last" 'pmutest begin'
expect "it is intact" cmp "$scratch/last" <(on_stick run.log)
