#!/bin/bash
# The precise suite on each PEBS format, and where there is no PEBS.
. "$(dirname "$0")/../lib.sh"

# expect_pebs RECORD-SIZE SKIPS
expect_pebs() {
    local event
    expect_status 0
    expect_out "pmutest end: pass=$((13 - $2)) fail=0 known=0 skip=$(($2 + 1)) "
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
expect_pebs 176 4
expect_out 'precise.eventing_ip # SKIP PEBS format 1 does not name the instruction'
boot_precise --pmu intel-haswell --skid 0
expect_pebs 192 3
boot_precise --pmu intel-skylake --skid 10000
expect_pebs 200 3
boot_precise --pmu intel-sapphirerapids
expect_pebs 176 0

boot_precise --pmu intel-sapphirerapids --model lbr=none max-skid=0
expect_status 1
expect_case precise.lbr_group pass
expect_out 'skid.branches.precise: expected a skid of at most 0'

boot_precise --pmu intel-skylake --model pebs=none
expect_status 4
expect_out 'precise.records # SKIP CPUID offers no 64-bit DS area'
boot_precise --pmu amd-zen4
expect_status 4
expect_out 'precise.probe # SKIP AMD PerfMonV2 has no precise sampling'
boot_precise --arch aarch64 --pmu qemu
expect_status 4
expect_out 'precise.probe # SKIP Arm PMUv3.* has no precise sampling'
