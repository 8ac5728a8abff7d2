#!/bin/bash
# The suite identify, where nothing tells it what the codes mean.
. "$(dirname "$0")/../lib.sh"

boot --arch aarch64 --pmu qemu run=identify json
expect_status 0
expect_out 'Inferred from counts'
expect_out '\| r8 +equals instructions +repeats +counters 0,1,2,3,4,5$'
expect_out '\| r11 +equals cycles '
expect_measure identify.codes.silent 254
expect_case identify.generic pass
sed -n 's/^ *# | json //p' "$out" >"$scratch/inferred.json"
run "$pmutool" encode --events "$scratch/inferred.json" INFERRED.cycles
expect_out ' config=0x11 '

boot --pmu intel-skylake run=identify codes=0xa1,0xc4-0xc5,0xd0 umasks=0-3,0x81,0x82
expect_status 0
expect_out '\| r1c4 +equals conditional branches '
expect_out '\| r3c4 +equals taken conditional branches \+ untaken .* \+ indirect calls '
expect_out '\| rc5 +unexplained '
expect_measure identify.multiplies $((0x02a1))
expect_measure identify.loads $((0x81d0))
expect_measure identify.stores $((0x82d0))

boot --pmu apple-m1 cpus=first run=identify codes=0x8c-0x96
expect_status 0
expect_out '\| r8f +equals returns +repeats +counters 5,6,7$'
expect_out '\| r96 +equals stores +repeats +counters 7$'

# recovers PROFILE MODEL-ARGUMENT QUANTITY=COUNT...: with the codes shuffled, stat counts each quantity by
# the name that identify gave it. COUNT is for one iteration of the mixed workload.
recovers() {
    local machine=(--pmu "$1" --model shuffle=7 --model "$2") pair events=()
    boot "${machine[@]}" run=identify json
    expect_case identify.codes report
    expect_case identify.generic fail
    expect_equal 'one code counts cycles' "$(grep -Ec '\| r[0-9a-f]+ +(equals|follows) cycles' "$out")" 1
    sed -n 's/^ *# | json //p' "$out" >"$scratch/inferred.json"
    for pair in "${@:3}"; do
        events+=("event=INFERRED.${pair%=*}")
    done
    boot "${machine[@]}" --events "$scratch/inferred.json" run=stat iterations=100 workloads=mixed \
        "${events[@]}"
    for pair in "${@:3}"; do
        expect_measure "stat.mixed.inferred_${pair%=*}" $((100 * ${pair#*=}))
    done
}

recovers amd-zen4 noise=off instructions=23 branches=10 taken_branches=9 conditional_branches=3 returns=1
recovers arm-brbe noise=on instructions=19 branches=10 taken_branches=9 returns=1 loads=1 stores=1
