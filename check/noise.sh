#!/bin/bash
# No false alarm on a noisy machine: each seed runs on each profile.
# usage: check/noise.sh [SEEDS [FIRST-SEED [IMAGE-OPTION...]]]
# The default is a sample: one run of each profile, each with its own seed.
. "$(dirname "$0")/lib.sh"
. check/driver/boots.sh

mapfile -t profiles < <(build/host/pmumodel-info profiles | cut -f 1 | sort)
first=${2:-1} options=${*:3} runs=()
(($#)) || options=samples=100

# What the noise leaves alone, because it changes what the machine offers.
variant() {
    case $1:$(($2 % 4)) in
    intel-*:[13]) echo '--model apic=x2apic --firmware none' ;;
    arm-brbe:1) echo '--model el3=on --model version=v3p9 --firmware none' ;;
    arm-brbe:2) echo '--model el3=on --model version=v3p4 --model brbe=none --firmware none' ;;
    *) echo '--firmware none' ;;
    esac
}

for ((round = 0; round < ${1:-1}; round++)); do
    for number in "${!profiles[@]}"; do
        profile=${profiles[number]} seed=$((first + round + ($# ? 0 : number)))
        runs+=("--pmu $profile $(variant "$profile" "$seed") --noise $seed seed=$seed $options")
        queue_boot "${runs[-1]}"
    done
done
run_queued_boots
for arguments in "${runs[@]}"; do
    select_boot "$arguments"
    expect_status 0
done
