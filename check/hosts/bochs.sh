#!/bin/bash
# KVM's Intel registers, under Bochs because QEMU has no VMX. Nothing counts there.
. "$(dirname "$0")/../lib.sh"
. check/driver/hosts.sh

readonly LIMIT_SECONDS=2400
kernel=$cache/host-kernel-trixie/x86_64 job=$scratch/overlay/job rom=/usr/share/ovmf/OVMF.fd

stage_host --host kvm run=probe.counts,registers
mkdir -p "$job"
zstd -qdcf "$kernel"/modules/kvm-intel.ko* >"$job/kvm-intel.ko"
sed 's/kvm-amd/kvm-intel/' "$host_files/host/job/modules" >"$job/modules"
# Bochs faults on RDPMC of a fixed counter, which would oops the host. An exclusive event keeps
# KVM's own off the hardware.
gcc -static -o "$job/take-counters" tools/hosts/take-counters.c
{
    echo '/job/take-counters exclusive >/dev/null & sleep 1'
    sed 's/on modelled amd-zen4/on emulated Haswell/g' "$host_files/host/job/command"
} >"$job/command"
overlay "$scratch/overlay"

# OVMF falls back on its shell, which runs startup.nsh.
printf '%s\r\n' 'fs0:\vmlinuz.efi initrd=\initramfs console=ttyS0,115200 quiet nowatchdog mitigations=off cryptomgr.notests init_on_alloc=0' \
    >"$scratch/startup.nsh"
truncate -s $((260 * 16 * 63 * 512)) "$scratch/disk.img"
mformat -i "$scratch/disk.img" -F ::
mcopy -i "$scratch/disk.img" "$kernel/vmlinuz" ::vmlinuz.efi
mcopy -i "$scratch/disk.img" "$host_files/initramfs" "$scratch/startup.nsh" ::

# Linux drops a PMU whose counters do not hold a value, so give Bochs plain storage for them.
for msr in 0c{1..8} 18{6..9} 18{a..d} 309 30a 30b 38{d..f} 390; do
    echo "0x$msr 0 00000000 00000000 00000000 00000000 00000000 00000000"
done >"$scratch/msrs"
cat >"$scratch/bochsrc" <<END
megs: 1024
cpu: model=corei7_haswell_4770, ips=50000000, reset_on_triple_fault=0, msrs="$scratch/msrs"
romimage: file=$rom, address=$(printf 0x%x $((2 ** 32 - $(stat -Lc %s $rom))))
vgaromimage: file=/usr/share/vgabios/vgabios.bin
pci: enabled=1, chipset=i440fx
ata0-master: type=disk, path=$scratch/disk.img, mode=flat
com1: enabled=1, mode=file, dev=$err
com2: enabled=1, mode=file, dev=$scratch/serial
display_library: term
speaker: enabled=0
sound: driver=dummy
log: /dev/null
panic: action=fatal
END
echo c >"$scratch/commands"

subject='KVM under Bochs'
: >"$scratch/serial"
TERM=vt100 timeout --foreground --kill-after 1 "$LIMIT_SECONDS" \
    bochs -q -f "$scratch/bochsrc" -rc "$scratch/commands" </dev/null >/dev/null 2>&1 &
# OVMF has no ACPI tables for Bochs, so Linux cannot power off.
while kill -0 $! 2>/dev/null; do
    ! grep -aqE 'System halted|reboot: |Kernel panic' "$err" || kill $!
    sleep 1
done
tr -d '\r' <"$scratch/serial" >"$out"
[[ -z ${VERBOSE:-} ]] || sed 's/^/# /' "$out"
expect_err 'host: traced [1-9]'
expect_out 'platform pmu cpu: Intel .*version 2'
expect_case probe.counts fail
for name in width independent selector; do
    expect_case "registers.$name" pass
done
expect_out 'pmutest end: .* error=0 '
