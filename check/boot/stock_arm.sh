#!/bin/bash
# Stock QEMU's own PMU, by every way of entering the image, and the deviations found in it.
. "$(dirname "$0")/../lib.sh"

counter_suites=run=probe,registers,count,control,overflow,filter,skid.cycles
el1_findings='overflow.interrupt_general overflow.line_follows_e'
el2_findings='control.hpmn_bits control.hpmn_increment control.hpmn_reset control.tpm_el0_reads overflow.line_hpme'
newest=$cache/qemu/bin/qemu-system-aarch64

stock() { boot --arch aarch64 --pmu qemu "$@"; }

# expect_exactly VERDICT CASE...
expect_exactly() {
    expect_equal "the cases that are $1" \
        "$(verdicts | awk -v verdict="$1" '$2 == verdict { print $1 }' | sort)" \
        "$(tr ' ' '\n' <<<"${*:2}" | sort)"
}

# expect_working LEVEL GIC
expect_working() {
    expect_status 0
    expect_out "^# platform level $1"
    expect_out "note interrupt: $2 "
    expect_case count.instructions pass
    expect_case overflow.repeated pass
    expect_measure filter.general.none.counted 0
    expect_measure filter.general.user.counted 1000
    expect_measure filter.general.kernel.counted 2000
    [[ $1 == EL1 ]] || expect_measure filter.general.user_hyp.counted 5000
    expect_measure skid.cycles.irq.samples 500
    expect_measure skid.cycles.irq.lost 0
    expect_exactly xpass ''
}

stock "$counter_suites"
expect_working EL1 GICv3
expect_case overflow.interrupt_general known

stock --firmware u-boot "$counter_suites" -- -M virtualization=on,gic-version=2
expect_working EL2 GICv2
expect_case control.hpmn_reset known

stock --qemu "$newest" --firmware u-boot "$counter_suites" -- -M gic-version=2 -cpu cortex-a57
expect_working EL1 GICv2
expect_exactly known "$el1_findings"

stock --qemu "$newest" "$counter_suites,skid.*masked" -- -M virtualization=on
expect_working EL2 GICv3
expect_exactly known "$el1_findings $el2_findings control.hpmn_access registers.absent_selected" \
    control.fgt_reads control.fgt_writes overflow.nmi
expect_equal "the registers that a fine-grained trap misses" \
    "$(grep -oP '(MRS|MSR) \K\w+(?= .*HDFG)' "$out" | sort -u)" PMUSERENR_EL0
for name in control.hpmn_zero skid.masked skid.priority_masked; do
    expect_case "$name" pass
done

stock run=overflow.interrupt_general,overflow.interrupt_cycle strict
expect_status 1
expect_exactly fail overflow.interrupt_general
expect_out 'expected an interrupt, but it was lost.*PMEVCNTR0_EL0'

stock run=count.instructions known=count.instructions
expect_status 0
expect_case count.instructions xpass
expect_err 'XPASS count.instructions'
