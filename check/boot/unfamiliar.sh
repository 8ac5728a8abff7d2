#!/bin/bash
# PMUs that no profile has work from CPUID or the ID registers alone; no PMU at all is status 4.
. "$(dirname "$0")/../lib.sh"

counter_suites=run=probe,registers,count,control,overflow,filter

# U-Boot starts sooner than OVMF, and nothing here depends on the firmware.
quick() { boot --firmware u-boot "$@"; }

expect_skip() { expect_out "ok [0-9]+ $1 # SKIP .*$2"; }

expect_working() {
    expect_status 0
    expect_out "^# platform pmu .*$1"
    expect_measure probe.general.counters "$2"
    expect_case count.instructions pass
    expect_case overflow.interrupt_general pass
    expect_case filter.general pass
}

# As hypervisors offer on a Skylake host.
quick --pmu intel-skylake --skid 7 --model version=2 --model lbr=none --model pebs=none \
    --model full-width=off samples=50
expect_working 'version 2' 4
expect_measure skid.instructions.nmi.p50 7
expect_skip registers.in_use 'needs PMU version 4'
expect_skip registers.full_width 'no full-width writes'
expect_no_out '^  ok [0-9]+ branch\.[a-z_]+$'

quick --pmu intel-skylake --model version=1 --model counters=2 --model width=40 "$counter_suites"
expect_working 'version 1' 2
expect_measure probe.general.width 40
expect_skip overflow.flag 'no overflow flags'
expect_skip filter.fixed 'no fixed counter'

# Only leaf 0x23 lists the last two counters, and only version 6's registers reach them.
boot --pmu intel-sapphirerapids --model version=6 --model leaf23=on --model counters=10 \
    --model apic=x2apic "$counter_suites"
expect_working 'version 6' 10
expect_out 'note interrupt: x2APIC'
expect_case registers.version_6_aliases pass
expect_case overflow.nmi pass

quick --pmu amd-zen2 --model version=legacy "$counter_suites"
expect_working 'AMD legacy' 4
expect_skip registers.global_status 'PerfMonV2'

boot --pmu arm-brbe --model version=v3p9 --model counters=31 "$counter_suites"
expect_working PMUv3p9 31
expect_case filter.fixed pass
expect_case registers.readers pass

expect_no_pmu() {
    expect_status 4
    expect_equal "one line says why" "$(grep -Ec "no PMU: .*$1" "$out")" 1
    expect_out 'pmutest end: pass=0 fail=0 '
}

quick --pmu qemu
expect_no_pmu 'CPUID leaf 0xa offers no counters'
quick --pmu qemu -- -cpu EPYC,check=off
expect_no_pmu 'do not count'
boot --arch aarch64 --pmu qemu -- -cpu cortex-a57,pmu=off
expect_no_pmu 'PMUVer is 0'

quick --pmu intel-skylake --defect x86-all-dead "$counter_suites"
expect_status 1
expect_equal "no case passes on a zero count" \
    "$(verdicts | awk '$2 == "pass" && $1 !~ /^(probe\.|registers\.debugctl)/')" ''
