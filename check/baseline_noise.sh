#!/bin/bash
# No pair of noisy runs of one machine shows a regression. usage: baseline_noise.sh [RUNS [PROFILE]]
. "$(dirname "$0")/lib.sh"

runs=${1:-4} profile=${2:-intel-skylake}

for ((seed = 1; seed <= runs; seed++)); do
    boot --pmu "$profile" --firmware none --noise "$seed" seed="$seed" skip=explore,determinism \
        --log "$scratch/$seed"
    expect_status 0
done
for ((old = 1; old <= runs; old++)); do
    for ((new = 1; new <= runs; new++)); do
        ((old != new)) || continue
        run "$pmutool" diff "$scratch/$old" "$scratch/$new"
        expect_status 0
        expect_no_out '^!'
    done
done
