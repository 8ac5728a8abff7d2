#!/bin/bash
# A direct boot gives the verdicts of a boot under edk2, takes files from an initrd, and powers off.
# usage: check/boot/direct.sh [all]        all: every profile, and not only a sample
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

portable_verdicts() {
    verdicts | grep -Ev '^([^/]*/)?firmware\.'
}

# expect_same_verdicts RUNNER-ARGUMENT...
expect_same_verdicts() {
    boot "$@"
    portable_verdicts >"$scratch/edk2"
    boot --firmware none "$@"
    expect_status 0
    expect "there are verdicts" contains "$scratch/edk2" pass
    expect "they are those under edk2" diff "$scratch/edk2" <(portable_verdicts)
}

if [[ ${1:-} == all ]]; then
    while read -r profile _; do
        expect_same_verdicts --pmu "$profile" samples=50
    done < <(build/host/pmumodel-info profiles)
    expect_same_verdicts --arch aarch64 --pmu qemu --smp 4 cpus=all samples=50
    expect_same_verdicts --pmu intel-skylake --smp 4 cpus=all samples=50
fi
expect_same_verdicts --arch riscv64 --pmu qemu --smp 4 cpus=all samples=20
expect_same_verdicts --arch aarch64 --pmu qemu samples=20 -- -M virtualization=on
expect_same_verdicts --pmu amd-zen4 samples=20
boot --firmware none --pmu amd-zen4 samples=20 -- -M microvm
expect "they are those under edk2" diff "$scratch/edk2" <(portable_verdicts)

x86=("$cache/qemu/bin/qemu-system-x86_64" -kernel build/x86_64/pmutest.elf -smp 4
    -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p')"
    -plugin "build/host/pmumodel.so,profile=intel-skylake")
arm=(qemu-system-aarch64 -M virt -cpu cortex-a57 -kernel build/aarch64/pmutest.Image)

# With no runner to end it, and with the words that VMMs add for Linux.
for scenario in pc q35 microvm; do
    qemu_until '' "${x86[@]}" -M "$scenario" \
        -append "console=ttyS0 run=count.instructions cpus=all pci=off virtio_mmio.device=4K@0xd0000000:5"
    expect_equal "it powers off" "$?" 0
    expect_out 'pmutest end: pass=4 '
done

scenario="cpio's own archive"
mkdir -p "$scratch/files/names"
cp check/data/events/arm/*.json "$scratch/files/names"
printf '%s\r\n' label=from-the-initrd events=names run=count >"$scratch/files/pmutest.cfg"
(cd "$scratch/files" && find . | cpio --quiet -o -H newc) >"$scratch/initrd"
qemu_until '' "${arm[@]}" -initrd "$scratch/initrd" -append run=probe
expect_equal "it powers off" "$?" 0
expect_out '# platform label from-the-initrd'
expect_out 'pmutest end: pass=[1-9].*status=0'
expect_no_out '# case count'

expect_refusal() {
    expect_out "# error .*$1"
    expect_out 'pmutest end: pass=0 .*status=2'
}

scenario="bad input"
qemu_until '' "${arm[@]}" -initrd "$scratch/initrd" -append events=elsewhere
expect_refusal 'elsewhere: it is not in the initrd'
gzip -k "$scratch/initrd"
qemu_until '' "${arm[@]}" -initrd "$scratch/initrd.gz"
expect_refusal 'the initrd is not an uncompressed cpio archive'
truncate -s 700 "$scratch/initrd"
qemu_until '' "${arm[@]}" -initrd "$scratch/initrd"
expect_refusal 'the initrd is damaged or cut short'
qemu_until '' "${arm[@]}" -append "save=run.log sample=1"
expect_refusal 'a direct boot has no disk'
expect_out "unknown option 'sample'"

# Too long for a command line, so the runner has to use an initrd.
boot --firmware none --pmu intel-skylake "run=$(printf 'count.instructions,%.0s' {1..250})"
expect_status 0
