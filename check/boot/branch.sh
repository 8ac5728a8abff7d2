#!/bin/bash
# The branch suite on every recorder, and where the recorder is absent, hidden or broken.
. "$(dirname "$0")/../lib.sh"

# expect_skips CASE...: these cases of the suite skip, and no others.
expect_skips() {
    expect_equal "skips only what the recorder lacks" \
        "$(sed -n 's/^ *ok [0-9]* branch\.\([a-z_]*\) # SKIP.*/\1/p' "$out" | sort | xargs)" \
        "$(printf '%s\n' "$@" | sort | xargs)"
}

# expect_stack DEPTH: what holds for every recorder with more than one entry.
expect_stack() {
    expect_status 0
    expect_measure branch.depth "$1"
    expect_measure branch.handler.destroyed 1 "$1"
    expect_measure branch.narrowing.kept_returns 2
    expect_measure branch.widening.missing_returns 2
    expect_measure branch.widening.invalidated.missing_returns 0
    # Task B leaves 20 records.
    expect_measure branch.switch.user.nothing.survivors $(($1 >= 32 ? 2 : 0))
    expect_measure branch.switch.user.invalidate.survivors 0
    expect_measure branch.switch.user.restore.survivors 2
    expect_measure branch.switch.save "$1" 20000
    expect_measure branch.switch.restore "$1" 20000
}

boot_branch() {
    boot --firmware u-boot run=branch --pmu "$@"
}

boot_branch intel-haswell risky
expect_stack 16
expect_skips event_logging cycles inverted_filter

boot_branch intel-skylake risky
expect_stack 32
expect_skips event_logging inverted_filter
expect_measure branch.pause.marked 0

boot_branch intel-sapphirerapids risky
expect_stack 32
expect_skips event_logging inverted_filter

boot_branch intel-pantherlake
expect_status 0
expect_case cpu_atom/branch.event_logging pass

boot_branch amd-zen4
expect_stack 16
expect_skips call_stack cycles inverted_filter

boot_branch amd-zen2
expect_status 0
expect_measure branch.depth 1
expect_skips call_stack cycles invalidate load type_filter inverted_filter level_filter boundary \
    superset filter_switch freeze context_switch

boot_branch arm-brbe
expect_stack 64
expect_skips call_stack
expect_measure branch.pause.marked 1

# The other layouts of a record, the least depth, and BRBE from EL1.
boot_branch intel-haswell --model lbr-format=3 --model lbr-depth=8
expect_stack 8
expect_skips event_logging call_stack cycles inverted_filter debugctl
boot_branch intel-skylake --model lbr-format=6
expect_stack 32
expect_skips event_logging inverted_filter debugctl
boot_branch arm-biglittle --model brbe=8 cpus=first
expect_stack 8
expect_skips call_stack

# Behind an EL3 the recorder is tested too. check/boot/untested.sh has firmware that never returns.
boot_branch arm-brbe --model el3=on
expect_stack 64

boot_branch intel-sapphirerapids --model lbr=none
expect_status 4
expect_out 'branch.order # SKIP no branch recorder: CPUID offers no Architectural LBR'
expect_out 'branch.debugctl # SKIP .*needs the option risky'

boot --arch aarch64 --pmu qemu --firmware u-boot run=branch
expect_status 4
expect_out 'branch.order # SKIP no branch recorder: ID_AA64DFR0_EL1.BRBE is 0'

boot_branch intel-skylake --defect x86-lbr-faults
expect_status 1
expect_out 'names LBR format 5, but RDMSR 0x1c9 raised #GP'
# Nothing advertises AMD's pair, so a hypervisor may hide it.
boot_branch amd-zen2 --defect x86-lbr-empty
expect_status 4
expect_out 'branch.order # SKIP .*LastBranchToIP stays 0'

# An advertised one that faults or stays empty fails, and the next suite runs.
boot_branch intel-sapphirerapids --defect x86-lbr-faults run=branch,probe,multiplex
expect_status 1
expect_out 'Architectural LBR is advertised, but RDMSR 0x14cf raised #GP'
expect_out '^ok [0-9]+ multiplex$'
boot_branch intel-skylake --defect kvm-lbr-no-callstack run=branch,multiplex
expect_status 1
expect_out 'expected 7 records, but Intel LBR format 5 stayed empty'
expect_out '^ok [0-9]+ multiplex$'

boot_branch arm-brbe --defect brbe-wrong-order run=branch.order
expect_out '# \| age +expected +recorded$'
expect_out '# \|   1   0x.* indirect call in EL2 +0x.* indirect call in EL2$'
expect_out '# \|   2 ! 0x.* jump in EL2 +0x.* return in EL2$'
