#!/bin/bash
# Machines with several CPUs, and with two types of them.
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

expect_unique_names() {
    expect_equal "names are unique" "$(awk '/^ *(not )?ok / { sub(/ #.*/, ""); print $NF }
        $2 == "measure" { print $3 }' "$out" | sort | uniq -d)" ''
}

# expect_two_types FIRST LOW HIGH SECOND LOW HIGH: the types, each with the range of its skid.
expect_two_types() {
    local type suite
    expect_status 0
    expect_unique_names
    expect_no_out 'not ok'
    for type in "$1" "$4"; do
        for suite in probe count overflow filter skid stop; do
            expect_out "^ok [0-9]+ $type/$suite\$"
        done
    done
    expect_measure "$1/skid.instructions.irq.min" "$2"
    expect_measure "$1/skid.instructions.irq.max" "$3"
    expect_measure "$4/skid.instructions.irq.min" "$5"
    expect_measure "$4/skid.instructions.irq.max" "$6"
    # Two stays on each CPU, of 1000 and 1250 iterations of 7 instructions.
    expect_measure "$1/migrate.instructions.counted" 14000
    expect_measure "$4/migrate.instructions.counted" 17500
    expect_measure "$1/migrate.instructions.missed" 17500
    expect_measure migrate.instructions.total 31500
    expect_measure migrate.cycles.total \
        $(($(measure "$1/migrate.cycles.counted") + $(measure "$4/migrate.cycles.counted")))
}

expect_all_four() {
    local cpu
    expect_status 0
    expect_unique_names
    expect_measure probe.cpus.running 4
    expect_case probe.siblings pass
    expect_case overflow.isolation pass
    expect_case migrate.instructions pass
    for cpu in 0 1 2 3; do
        expect_case "cpu$cpu/count.instructions" pass
        expect_case "cpu$cpu/skid.cycles" pass
    done
}

boot --pmu intel-hybrid
expect_two_types cpu_core 8 24 cpu_atom 30 50
boot --pmu arm-biglittle
expect_two_types armv8_cortex_a53 3 3 armv8_cortex_a76 24 24
boot --pmu apple-m1
expect_two_types apple_icestorm_pmu 9 9 apple_firestorm_pmu 40 40

boot --pmu intel-skylake --smp 4 --model apic=x2apic cpus=all samples=50
expect_all_four
expect_out 'interrupt: x2APIC'
expect_case count.isolation pass
boot --arch aarch64 --pmu qemu --smp 4 cpus=all samples=50
expect_all_four
expect_case count.isolation known

# A prefix in a glob is the CPU's name or its type's, whichever the log shows.
hybrid=(--pmu intel-hybrid --firmware u-boot)
boot "${hybrid[@]}" --smp 4 --defect x86-dead-counter cpus=1,2-3 \
    run=cpu_atom/count.instructions,cpu_atom/count.branches,count.cycles,probe.reset \
    'skip=cpu3/*.branches,*.cycles' 'known=cpu2/count.instructions,count.branches'
expect_status 1
expect_equal "runs what was chosen" "$(verdicts | xargs)" \
    "cpu1/probe.reset pass cpu2/probe.reset pass cpu3/probe.reset pass $(
    )cpu2/count.instructions known cpu2/count.branches known cpu3/count.instructions fail"

boot "${hybrid[@]}" cpus=1 run=probe.reset
expect_measure probe.general.counters 6
boot "${hybrid[@]}" cpus=first run=probe.reset,migrate
expect_measure probe.general.counters 8
expect_case migrate.instructions skip

boot "${hybrid[@]}" cpus=2,1-0,all,x
expect_status 2
expect_out 'error cpus=2 names a CPU that this machine lacks; its last is CPU 1'
expect_out 'error cpus=1-0 is malformed'
expect_out 'error cpus=all cannot be part of a list'
expect_out 'error cpus=x is malformed'
boot "${hybrid[@]}" run=cpu_big/count
expect_status 2
expect_out 'error run=cpu_big/count matches no case on the CPUs under test'

# A CPU that does not start, or hangs, is reported whatever run= says, and the rest go on.
boot --pmu arm-biglittle --smp 3 --defect arm-cpu-on-refused cpus=all run=count.instructions
expect_status 1
expect_case probe.cpus fail
expect_case cpu2/count.instructions pass
boot "${hybrid[@]}" --smp 3 --defect x86-cpu-hangs cpus=all \
    run=overflow.interrupt_general,filter.general,migrate.instructions
expect_status 3
expect_case cpu1/overflow.interrupt_general error
expect_case cpu1/filter.general skip
expect_case cpu2/overflow.interrupt_general pass
expect_case migrate.instructions pass

# Borrowed CPUs go back to firmware: it boots the image a second time, and lends them again.
borrowing=(cpus=all "run=probe.cpus,count.instructions" save=log.txt)
twice=(-smp 3)
for disk in 0 1; do
    twice+=(-drive "if=none,id=disk$disk,format=raw,snapshot=on,file=$scratch/disk$disk.img"
        -device "virtio-blk-pci,drive=disk$disk,bootindex=$disk")
done
# Firmware goes on to the second disk only after an error, which a log that is cut short gives.
disk_with "${borrowing[@]}"
leave_free 1024
mv "$scratch/disk.img" "$scratch/disk0.img"
disk_with "${borrowing[@]}" after=poweroff
mv "$scratch/disk.img" "$scratch/disk1.img"

expect_lent_twice() {
    expect_equal "both runs pass on three CPUs" "$(grep -ac 'pmutest end: pass=4 fail=0' "$out")" 2
    expect_no_out 'not back with firmware'
}

x86=("$cache/qemu/bin/qemu-system-x86_64" -bios /usr/share/ovmf/OVMF.fd
    -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p'),la57=on"
    -plugin "build/host/pmumodel.so,profile=intel-skylake")

scenario="MP Services"
qemu_until '' "${x86[@]}" "${twice[@]}"
expect_lent_twice

scenario="PSCI and a GICv2"
qemu_until '' qemu-system-aarch64 -M virt,gic-version=2 -cpu cortex-a57 -icount shift=0 \
    -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd "${twice[@]}"
expect_lent_twice

scenario="5-level paging"
x86_64-linux-gnu-gcc -c -o "$scratch/five_levels.o" check/driver/five_levels.S
x86_64-linux-gnu-ld -m i386pep --subsystem 10 -e start --image-base 0x4000000 -s \
    -o "$scratch/five_levels.efi" "$scratch/five_levels.o"
truncate -s 64K "$scratch/five_levels.efi" # QEMU refuses a smaller kernel
disk_with cpus=all run=probe.cpus,count.instructions after=poweroff
qemu_until '' "${x86[@]}" -kernel "$scratch/five_levels.efi" -smp 3 \
    -drive "if=none,id=stick,format=raw,file=$scratch/disk.img" -device virtio-blk-pci,drive=stick
expect_out 'pmutest end: pass=4 fail=0'
expect_out 'LA57 is on'
