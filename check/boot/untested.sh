#!/bin/bash
# A run says what it did not test, can be made to insist, and ends in bounded time.
. "$(dirname "$0")/../lib.sh"

quick() { boot --firmware none "$@"; }

quick --pmu intel-skylake run=branch.debugctl,branch.probe
expect_status 0
expect_out '# untested branch.debugctl .*needs the option risky'
expect_err 'branch.debugctl.*needs the option risky'

quick --arch aarch64 --pmu qemu run=probe.untested -- -cpu cortex-a57
expect_no_out '# untested'
quick --pmu amd-zen4 --defect amd-host-perfmon-leaf run=probe.untested
expect_out '# untested fabric-counters pmutest has no case for it'

quick --pmu amd-zen2 run=filter require=filter.general
expect_status 0
quick --pmu amd-zen2 run=filter require='filter.*'
expect_status 1
expect_case filter.general pass
expect_case filter.fixed fail
expect_out 'expected the case to run \(require=\), but it skipped: this PMU has no fixed counter'
for unchosen in nosuch count.instructions; do
    quick --pmu amd-zen2 run=filter require=$unchosen
    expect_status 2
    expect_out "require=$unchosen matches no case that is to run"
done

# Firmware that never returns from a trapped access costs no other result, and is named.
PMUTEST_SILENCE=5 quick --pmu arm-brbe --model el3=locked run=count.cycles,branch,firmware,multiplex.host
expect_status 3
expect_case count.cycles pass
expect_case multiplex.host pass
expect_out '# note .*firmware took the access and never returned'
expect_err 'the last case started was firmware\.'

quick --pmu arm-brbe --model el3=on --model version=v3p9 run=control.pm*,filter.fixed,firmware.pmuv3p9
expect_status 0
for name in control.pmzr control.pmuacr filter.fixed firmware.pmuv3p9; do
    expect_case $name pass
done

# A defect brings the settings that it needs.
quick --defect intel-v6-old-range-zero run=registers.version_6_aliases
expect_status 1
expect_err 'intel-v6-old-range-zero shows only with version=6'
quick --defect x86-write-reaches-sibling run=count.isolation
expect_status 1

# Long periods and wide margins give right verdicts, and signs of life.
quick --pmu intel-haswell --skid 9 run=skid.instructions samples=1 period=100000000
expect_status 0
expect_measure skid.instructions.irq.max 9
quick --pmu intel-haswell run=stop.instructions period=20000000000
expect_status 4
expect_out 'SKIP one trial of 20000000000 instructions would be silent for about'

# With cycles alone there is no count to compare, which is no error.
boot --firmware none --defect arm-pmceid-zero run=overflow.counts_on
expect_case overflow.counts_on skip
