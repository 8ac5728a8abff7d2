#!/bin/bash
# --baseline passes an unchanged machine, and names what a defect or more skid has changed.
. "$(dirname "$0")/../lib.sh"

baseline=$scratch/baseline.log
machine=(--pmu intel-skylake --firmware none "run=count,skid.instructions")

boot "${machine[@]}" --skid 5-60 --log "$baseline"
expect_status 0

boot "${machine[@]}" --skid 5-60 --model seed=2 --baseline "$baseline" --log "$baseline"
expect_status 0
expect_err '^PASS: 0 regressions'

boot "${machine[@]}" --skid 15-70 --baseline "$baseline"
expect_status 1
expect_err '^! more skid +skid.instructions.irq: .*\(modelled\)'

boot "${machine[@]}" --skid 5-60 --defect x86-overcount --baseline "$baseline"
expect_status 1
expect_err '^! new failure +count\.'

cp "$baseline" "$scratch/before"
for _ in first again; do
    boot "${machine[@]}" --skid 15-70 --baseline "$baseline" --log "$baseline"
    expect_status 1
    expect "keeps the baseline" cmp "$baseline" "$scratch/before"
done
