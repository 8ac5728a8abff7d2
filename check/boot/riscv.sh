#!/bin/bash
# The RISC-V image on stock QEMU, old and new, under each firmware and each OpenSBI.
. "$(dirname "$0")/../lib.sh"

new_qemu=$cache/qemu/bin/qemu-system-riscv64
quickly=(--arch riscv64 --pmu qemu --qemu "$new_qemu" --firmware u-boot)

expect_only_known_failures() {
    expect_status 0
    expect_no_out XPASS
    for name in count.instructions count.cycles firmware.sbi_counts; do
        expect_case "$1$name" pass
    done
    # Debian 13's own QEMU has no overflow interrupt; docs/findings.md has the versions.
    if grep -Eq 'label qemu-tcg:10\.0\.1[1-3]\b' "$out"; then
        expect_case firmware.interrupt known
        expect_case "$1skid.instructions" skip
    else
        expect_case firmware.interrupt pass
        expect_case "$1skid.instructions" pass
    fi
    expect_case firmware.running pass
    expect_case "$1control.sbi_shared_event" known
}

# Every pair of QEMU, firmware and OpenSBI occurs in these four. Two have other harts too.
boot --arch riscv64 --pmu qemu
expect_only_known_failures ''
expect_case firmware.sbi_match_base known

boot --arch riscv64 --pmu qemu --firmware u-boot --opensbi system --smp 3 cpus=all
expect_only_known_failures cpu2/
expect_case migrate.instructions pass

boot --arch riscv64 --pmu qemu --qemu "$new_qemu" --opensbi system --smp 2
expect_only_known_failures ''
expect_case overflow.isolation pass

boot "${quickly[@]}"
expect_only_known_failures ''
expect_case overflow.interrupt_general pass
expect_case overflow.interrupt_cycle skip
expect_case filter.cycle skip
expect_case filter.sbi_machine pass
expect_case stop.instructions skip
expect_measure probe.firmware.counters 16
expect_measure filter.general.user.counted 1000
expect_measure skid.instructions.irq.disturbed 0
expect_measure skid.instructions.irq.user.disturbed 0
expect_out 'expected SBI_ERR_INVALID_PARAM from sbi_pmu_counter_fw_read_hi\(0x3\), read SBI_SUCCESS'

# ACPI names the harts and their extensions. A borrowed hart goes back, and firmware carries on.
boot_own_disk --arch riscv64 --pmu qemu --qemu "$new_qemu" --smp 2 \
    --events check/data/events/linux save=log.txt run=filter,migrate -- \
    -M acpi=on -cpu rv64,sscofpmf=on,smcntrpmf=on
expect_status 0
expect_out '# platform tables ACPI'
expect_case filter.cycle pass
expect_case migrate.instructions pass
expect "firmware saves the log" contains "$scratch/log" 'the log is saved to log.txt'

# Control transfer records: absent, closed by firmware, and whole.
directly=(--arch riscv64 --pmu qemu --qemu "$new_qemu" --firmware none run=branch)
boot "${directly[@]}" -- -cpu rv64,sscofpmf=on
expect_status 4
expect_out 'branch.order # SKIP .*do not list Ssctr'
boot "${directly[@]}" -- -cpu rv64,sscofpmf=on,ssctr=on,smstateen=on
expect_status 4
expect_out 'branch.order # SKIP .*CSR 0x14e .*mstateen0'
boot "${directly[@]}"
expect_status 0
expect_measure branch.depth 256
expect_case branch.cycles known
expect_out 'pmutest end: pass=18 fail=0 known=1 skip=1 '

# Sv39 only, and neither Sscofpmf nor mcountinhibit.
boot "${quickly[@]}" -- -cpu sifive-u54
expect_status 0
expect_case count.instructions pass
expect_case skid.instructions skip
expect_case control.sbi_stop_holds known
expect_out 'control.sbi_clear_value # XFAIL OpenSBI: on a hart without mcountinhibit'

# OpenSBI takes only the raw selectors that the device tree lists, and QEMU's lists none.
"$new_qemu" -M "virt,acpi=off,dumpdtb=$scratch/tree" -cpu rv64,sscofpmf=on -m 260 -nic none \
    -display none &>/dev/null
fdtput -t x "$scratch/tree" /pmu riscv,raw-event-to-mhpmcounters 0 0 ffffffff fffffff0 7fff8
boot "${quickly[@]}" run=stat,identify codes=0-7 event=r2:u -- -dtb "$scratch/tree"
expect_status 0
expect_measure identify.cycles 1
expect_measure identify.instructions 2
expect_out ' 210,000  r2:u'

# The same tree on a hart without Sscofpmf, whose mideleg has no bit for the interrupt.
boot "${quickly[@]}" run=skid.instructions,firmware.interrupt -- -dtb "$scratch/tree" \
    -cpu rv64,sscofpmf=off
expect_status 1
expect_case skid.instructions skip
expect_case firmware.interrupt fail
expect_out 'expected sie.LCOFIE to be writable.*set bit 13 of mideleg'

boot --arch aarch64 --pmu qemu --opensbi system
expect_status 2
expect_err 'needs --arch riscv64'
boot --arch riscv64 --opensbi "$scratch/absent"
expect_status 2
expect_err 'takes system or a readable file'
