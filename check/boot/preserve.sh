#!/bin/bash
# The suite preserve: undisturbed on the model, and with stock QEMU really acting on it.
. "$(dirname "$0")/../lib.sh"

for profile in amd-zen4 intel-skylake arm-brbe; do
    boot --firmware none --pmu "$profile" run=preserve pause=1
    expect_status 0
    expect_out 'pmutest end: pass=4 '
done

for action in migrate snapshot; do
    boot --firmware none --arch aarch64 --pmu qemu --interfere "$action"
    expect_status 0
    expect_case preserve.stopped pass
    expect_case preserve.counting pass
    expect_case preserve.running known
done

# Nothing is saved or loaded, so QEMU's defect does not show.
if (($(nproc) > 1)); then
    boot --firmware none --arch aarch64 --pmu qemu --interfere move
    expect_status 0
    expect_case preserve.running pass
fi
