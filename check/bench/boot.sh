#!/bin/bash
# Whole runs, runner included, as ratios to an empty boot under edk2.
. "$(dirname "$0")/../lib.sh"
. check/driver/timing.sh

declare stock empty seconds

# expect_ratio LIMIT RUNNER-ARGUMENT...
expect_ratio() {
    time_best seconds 0 boot "${@:2}"
    expect "that is $(ratio "$seconds" "$empty") of an empty boot, at most $1" \
        between "$(ratio "$seconds" "$empty")" 0 "$1"
}

time_best stock 0 boot --pmu qemu --qemu "$cache/qemu/bin/qemu-system-x86_64" help
time_best empty 0 boot --pmu intel-skylake help
expect "the model makes a boot $(ratio "$empty" "$stock") times as long, at most 1.3" \
    between "$(ratio "$empty" "$stock")" 0 1.3
expect_ratio 2 --pmu intel-skylake
expect_ratio 0.75 --pmu intel-skylake --firmware none
expect_ratio 0.2 --pmu intel-skylake --firmware none run=count.instructions

time_best empty 0 boot --arch aarch64 --pmu qemu help
expect_ratio 2 --arch aarch64 --pmu qemu
expect_ratio 1.25 --arch aarch64 --pmu qemu --firmware none
