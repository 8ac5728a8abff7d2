#!/bin/bash
# What the explorer's default steps cost on the model, and that more of them take linear time.
. "$(dirname "$0")/../lib.sh"
. check/driver/timing.sh

declare empty default long

explore() { boot --firmware none --pmu "$1" run=explore cpus=first "${@:2}"; }

for profile in intel-skylake intel-sapphirerapids amd-zen4 apple-m1 arm-brbe; do
    time_best empty 0 explore "$profile" steps=1
    time_best default 0 explore "$profile"
    expect_measure explore.steps 10000 1000000
    spent=$(awk "BEGIN { printf \"%.2f\", $default - $empty }")
    expect "$(measure explore.steps) steps take $spent s, at most 1" between "$spent" 0 1
done

# Memory is constant by construction: two static episodes, whatever steps= says.
time_best long 0 explore arm-brbe "steps=$((20 * $(measure explore.steps)))"
growth=$(awk "BEGIN { printf \"%.1f\", ($long - $empty) / $spent }")
expect "20 times the steps take $growth times as long, at most 26" between "$growth" 0 26
