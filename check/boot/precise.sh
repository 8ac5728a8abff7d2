#!/bin/bash
# The precise suite on each PEBS format, on IBS and SPE, and where there is none of them.
. "$(dirname "$0")/../lib.sh"

# expect_pebs RECORD-SIZE SKIPS
expect_pebs() {
    local event
    expect_status 0
    expect_out "pmutest end: pass=$((14 - $2)) fail=0 known=0 "
    expect_measure precise.record_size "$1"
    # The model records the event after the overflow, however late its interrupts are.
    for event in instructions branches; do
        expect_out "# histogram skid.$event.precise 1:50$"
        expect_measure "skid.$event.precise.p50" 1
    done
}

boot_precise() {
    boot --firmware u-boot run=precise samples=50 "$@"
}

boot_precise --pmu intel-haswell --model pebs=1
expect_pebs 176 5
expect_out 'precise.eventing_ip # SKIP PEBS format 1 does not name the instruction'
boot_precise --pmu intel-haswell --skid 0
expect_pebs 192 4
boot_precise --pmu intel-skylake --skid 10000
expect_pebs 200 4
boot_precise --pmu intel-sapphirerapids
expect_pebs 176 1
boot_precise --pmu intel-sapphirerapids --model pebs=6
expect_pebs 176 0

# expect_sampling PASSES: what holds for the units that sample operations.
expect_sampling() {
    expect_status 0
    expect_out "pmutest end: pass=$1 fail=0 known=0 "
    expect_case precise.operations pass
    expect_measure precise.bias.least 0 100
    expect_measure precise.bias.most 100 300
    expect_measure skid.instructions.precise.max 0
}

boot_precise --pmu amd-zen2
expect_sampling 11
boot_precise --pmu amd-zen4
expect_sampling 12
expect_measure precise.ibs_l3_miss.samples 8
boot_precise --pmu amd-zen5 --model apic=x2apic
expect_sampling 13
boot_precise --pmu arm-brbe
expect_sampling 15
expect_case precise.spe_interrupt pass

# The interrupt comes from the MADT here, and the buffer is EL1's.
boot --pmu arm-brbe run=precise,skid.instructions samples=50 -- -M virtualization=off
expect_status 0
expect_case precise.spe_interrupt pass
expect_case precise.spe_owner skip
expect "the summary sets precise skid beside the interrupt's" \
    grep -Pzq 'skid.instructions.nmi .*\n  skid.instructions.precise ' "$err"

boot_precise --pmu intel-pantherlake
expect_status 0
expect_out 'pmutest end: pass=28 fail=0 known=0 '
expect_measure cpu_atom/skid.branches.precise.p50 1

boot_precise --pmu kvm-intel --model migratable=off
expect_status 0
expect_case precise.records pass
expect_case precise.groups skip

boot_precise --pmu intel-sapphirerapids --model lbr=none max-skid=0
expect_status 1
expect_case precise.lbr_group pass
expect_out 'skid.branches.precise: expected a skid of at most 0'

boot_precise --pmu intel-skylake --model pebs=none
expect_status 4
expect_out 'precise.records # SKIP CPUID offers no 64-bit DS area'
boot_precise --pmu amd-zen4 --model ibs=none
expect_status 4
expect_out 'precise.probe # SKIP .*IBS'
boot_precise --arch aarch64 --pmu qemu
expect_status 4
expect_out 'precise.probe # SKIP .*SPE'
