#!/bin/bash
# Arm boards whose PMU interrupt is missing from the tree, or behind another controller.
. "$(dirname "$0")/../lib.sh"

tree=$scratch/virt.dtb
job=(--arch aarch64 --pmu qemu --firmware none --smp 2 cpus=all
    "run=firmware.interrupt,overflow.interrupt_cycle")
run ./run-qemu.sh --dry-run "${job[@]}" -- -M "dumpdtb=$tree"
run timeout 60 bash -c "$(<"$out")"

fdtput -c "$tree" /pic
fdtput -t s "$tree" /pic compatible marvell,armada-8k-pic
fdtput "$tree" /pic phandle 99
fdtput "$tree" /pic '#interrupt-cells' 1
fdtput "$tree" /pmu interrupt-parent 99
fdtput "$tree" /pmu interrupts 17
boot "${job[@]}" -- -dtb "$tree"
expect_out 'firmware.interrupt # SKIP .*goes through marvell,armada-8k-pic'
expect_no_out 'not ok|broken'

fdtput -r "$tree" /pmu
boot "${job[@]}" -- -dtb "$tree"
expect_status 1
expect_case firmware.interrupt fail
expect_out 'read INTID 0.*to INTID 23'
expect_case cpu0/overflow.interrupt_cycle pass
expect_case cpu1/overflow.interrupt_cycle pass

# As on Marvell's servers, whose devices are above 2^47. Only the mapping is tried.
fdtput -t x "$tree" /intc reg 0 8000000 0 10000 0 80a0000 0 f60000 8010 80000000 0 20000
fdtput "$tree" /intc '#redistributor-regions' 2
boot "${job[@]}" -- -dtb "$tree"
expect_case cpu1/overflow.interrupt_cycle pass
