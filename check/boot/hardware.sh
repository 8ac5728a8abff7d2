#!/bin/bash
# What a real machine needs: the UEFI shell, and another console.
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

x86=("$cache/qemu/bin/qemu-system-x86_64" -bios /usr/share/ovmf/OVMF.fd
    -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p')")
model=build/host/pmumodel.so,profile=intel-skylake

# The shell's own timer and disk access show that the machine came back whole, three times over.
scenario="the UEFI shell"
mkdir "$scratch/shell"
cp build/x86_64/pmutest.efi "$scratch/shell"
printf '%s\r\n' '@echo -off' 'fs0:' \
    'pmutest.efi run=firmware.running,overflow,stop save=first.log' 'echo first=%lasterror%' \
    'pmutest.efi run=firmware.running save=second.log' 'echo second=%lasterror%' \
    'pmutest run=count save=third.log' 'echo third=%lasterror%' \
    'pmutest.efi sample=1' 'echo fourth=%lasterror%' \
    'stall 1000' 'type third.log' 'reset -s' >"$scratch/shell/startup.nsh"
mformat -C -T 16384 -i "$scratch/shell.img" && mcopy -i "$scratch/shell.img" "$scratch/shell"/* ::
qemu_until '' "${x86[@]}" -plugin "$model,defect=bios-owns-fixed" \
    -drive "format=raw,file=$scratch/shell.img"
expect_out 'first=0x1'
expect_out 'second=0x1'
expect_out 'third=0x0'
expect_out 'fourth=0x2'
expect_equal "the log is read back" "$(grep -ac 'ok 1 count.instructions\|ok . count.instructions' "$out")" 2
expect "firmware's counters are running again for the second run" \
    contains <(mtype -i "$scratch/shell.img" ::second.log) 'IA32_FIXED_CTR1 to be stopped'

scenario="console=com2"
qemu_until '' "${x86[@]}" -plugin "$model" -kernel build/x86_64/pmutest.efi \
    -append "run=probe console=com2 after=poweroff" \
    -chardev "file,id=com2,path=$scratch/com2" -device isa-serial,chardev=com2,index=1
expect_no_out 'pmutest end'
expect "the second port has the log" contains "$scratch/com2" 'pmutest end: pass=[1-9]'
