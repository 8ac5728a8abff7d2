#!/bin/bash
# No verdict depends on what ran before: a case gives the same in the full run, in shuffled runs and
# alone. Stock QEMU runs with its known failures as they are.
# usage: check/order.sh [SHUFFLES [EVERY [MACHINE-GLOB]]]
# Every EVERY-th case runs alone. The default is a sample: one shuffle, and every 60th case.
. "$(dirname "$0")/lib.sh"
. check/driver/boots.sh

shuffles=${1:-1} every=${2:-60} machines=()
while read -r machine; do
    # shellcheck disable=SC2053 # it is a glob
    [[ $machine != ${3:-*} ]] || machines+=("$machine --firmware none samples=20")
done < <(
    build/host/pmumodel-info profiles | awk '{ print "--pmu", $1 }' | sort
    for arch in aarch64 riscv64; do
        echo "--arch $arch --pmu qemu"
        echo "--arch $arch --pmu qemu --qemu $cache/qemu/bin/qemu-system-$arch"
    done
)

verdicts_of() {
    select_boot "$1"
    verdicts | sort
}

for machine in "${machines[@]}"; do
    queue_boot "$machine"
    for ((seed = 1; seed <= shuffles; seed++)); do
        queue_boot "$machine order=$seed"
    done
done
run_queued_boots

for number in "${!machines[@]}"; do
    machine=${machines[number]}
    verdicts_of "$machine" >"$scratch/full"
    expect_status 0
    for ((seed = 1; seed <= shuffles; seed++)); do
        verdicts_of "$machine order=$seed" >"$scratch/other"
        expect "the verdicts are those of the usual order" diff "$scratch/full" "$scratch/other"
        expect "the order differs" test "$(verdicts | cut -f 1)" != \
            "$(select_boot "$machine" && verdicts | cut -f 1)"
    done

    # Without a PMU's name in front, a case runs once on each type of core.
    mapfile -t cases < <(sed 's/\t.*//; s|.*/||' "$scratch/full" | sort -u |
        awk -v every="$every" -v offset="$number" '(NR + offset * 7) % every == 0')
    for name in "${cases[@]}"; do
        queue_boot "$machine run=$name"
    done
    run_queued_boots
    for name in "${cases[@]}"; do
        verdicts_of "$machine run=$name" >"$scratch/other"
        expect "the verdict is that of the full run" diff "$scratch/other" \
            <(grep -E "(^|/)${name//./\\.}"$'\t' "$scratch/full")
    done
done
