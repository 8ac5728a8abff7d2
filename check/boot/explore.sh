#!/bin/bash
# The explorer: clean on correct PMUs, and its findings are short scripts that stand by themselves.
. "$(dirname "$0")/../lib.sh"

explore() { boot --firmware none run=explore "$@"; }

for machine in 'intel-skylake --model version=1' 'intel-sapphirerapids --model version=6' \
    'amd-zen2 --noise 3' 'arm-brbe --model version=v3p9 --noise 4' 'apple-m1 --skid 0-2000'; do
    # shellcheck disable=SC2086 # the words are arguments
    explore --pmu $machine steps=3000 seed=7 cpus=first
    expect_case explore.random pass
    expect_measure explore.steps 3000
done
expect_out '# note covered [0-9]+ of the [0-9]+ pairs'

# A printed script fails in a new boot with its defect, and passes without.
run check/explore.py score kvm-write-running kvmarm-irq-needs-cnten apple-pmsr-zero
expect_status 0
expect_out '3 of 3 are caught'

# One defect does not hide another, and a known list excuses only its own rule.
both=(--pmu arm-brbe --defect arm-pmcr-c-ignored --model defect=arm-tpmcr-ignored steps=12000)
explore "${both[@]}" known=explore.random:pmcr_resets_counters
expect_case explore.random fail
expect_out '# rule pmcr_resets_counters'
expect_out '# rule el2_traps_accesses'
expect_equal "no other rule is blamed" "$(grep -c '# rule ' "$out")" 2
explore "${both[@]}" known=explore.random:pmcr_resets_counters,explore.random:el2_traps_accesses
expect_case explore.random known

# An interrupt this late makes every step slow.
explore --pmu intel-skylake --skid 900000
expect_case explore.random pass
expect_out '# note stopped after [0-9]+ s, at step [0-9]+ of'
