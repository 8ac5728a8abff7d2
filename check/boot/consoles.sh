#!/bin/bash
# Each serial driver whose port QEMU emulates, and firmware's console for a port that has none.
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh
. check/driver/boards.sh

qemu=$cache/qemu/bin/qemu-system

expect_whole_log() {
    expect_out "^# platform console $1"
    expect_out '^# pmutest end: pass=[1-9].* status=0'
}

# board PROGRAM ARGUMENT...: these machines have devices that -nodefaults would take away.
board() {
    subject="${1##*/} $2 $3"
    : >"$out"
    timeout --foreground "$BOOT_LIMIT_SECONDS" "$@" -nic none -display none -monitor none \
        -no-reboot -icount shift=0 </dev/null >>"$out" 2>"$err" &
    end_at 'pmutest end.*status' $!
}

arm=(-kernel build/aarch64/pmutest.Image -append "run=count.instructions")
arm_tree imx 'uart: serial@30860000 { compatible = "fsl,imx6q-uart"; reg = <0 0x30860000 0 0x1000>; };
    watchdog@30280000 { compatible = "fsl,imx21-wdt"; reg = <0 0x30280000 0 0x1000>; };'
board "$qemu-aarch64" -M imx8mp-evk -m 256 -serial stdio -dtb "$scratch/imx.dtb" "${arm[@]}"
expect_whole_log 'i.MX UART at 0x30860000, from device tree'

arm_tree zynq 'uart: serial@ff000000 { compatible = "cdns,uart-r1p12"; reg = <0 0xff000000 0 0x1000>; };'
board "$qemu-aarch64" -M xlnx-zcu102 -m 256 -serial stdio -dtb "$scratch/zynq.dtb" "${arm[@]}"
expect_whole_log 'Cadence UART at 0xff000000, from device tree'

arm_tree pi 'uart: serial@3f215040 { compatible = "brcm,bcm2835-aux-uart"; reg = <0 0x3f215040 0 0x40>; };'
board "$qemu-aarch64" -M raspi3b -serial null -serial stdio -dtb "$scratch/pi.dtb" "${arm[@]}"
expect_whole_log '16550 at 0x3f215040, from device tree'

riscv=(-serial stdio -kernel build/riscv64/pmutest.Image)
board "$qemu-riscv64" -M sifive_u -m 256 "${riscv[@]}" -append run=probe
expect_whole_log 'SiFive UART at 0x10010000, from device tree'

board "$qemu-riscv64" -M spike -m 256 "${riscv[@]}" -append run=probe
expect_whole_log "the SBI's console, from probing; ucb,htif0 has no driver"

# edk2 finds the PL011 for itself, whatever stdout-path says.
virt=(qemu-system-aarch64 -M virt -cpu cortex-a57 -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd
    -M acpi=off -kernel build/aarch64/pmutest.efi)
"${virt[@]}" -m 256 -nic none -display none -M "dumpdtb=$scratch/virt.dtb" 2>/dev/null
fdtput -c "$scratch/virt.dtb" /serial
fdtput -t s "$scratch/virt.dtb" /serial compatible vendor,new-uart
fdtput -t s "$scratch/virt.dtb" /chosen stdout-path /serial
scenario="an unsupported port"
qemu_until '' "${virt[@]}" -dtb "$scratch/virt.dtb" -append "run=count after=poweroff"
expect_whole_log 'no serial port; vendor,new-uart has no driver'
expect_no_out 'broken firmware table'
expect "the log is whole" "$pmutool" report "$out"

scenario="an unsupported port, and a case that does not end"
qemu_until '# case stat.*[[:cntrl:]]' "${virt[@]}" -dtb "$scratch/virt.dtb" -icount shift=0 \
    -append "run=probe,stat iterations=10000000 workloads=*"
expect_out 'ok [0-9]+ probe$|ok [0-9]+ probe[[:cntrl:]]'
expect "the last line names the case" contains <(tail -n 1 "$out") '# case stat\.'

# These are spare registers of the clock, which read as zero, so a 16550 there is never ready.
scenario="a port that is not there"
qemu_until '' "${virt[@]}" -append "run=count console=mmio32,0x9010800 after=poweroff"
expect_whole_log 'no serial port; 16550 at 0x9010800, from console=, is never ready'
