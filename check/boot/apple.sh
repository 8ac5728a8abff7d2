#!/bin/bash
# Apple's PMU on a machine that boots as a Mac does: U-Boot, a device tree, EL2 with VHE, a spin
# table and no GIC. One CPU in the tree does not exist.
. "$(dirname "$0")/../lib.sh"

readonly LOADER=0x403f0000 RELEASE_ADDRESS=0x403f0008
tree=$scratch/mac.dtb

aarch64-linux-gnu-gcc -c -o "$scratch/loader.o" check/driver/spin_table.S
aarch64-linux-gnu-objcopy -O binary "$scratch/loader.o" "$scratch/loader.bin"
"$cache/qemu/bin/qemu-system-aarch64" -M "virt,gic-version=3,virtualization=on,dumpdtb=$tree" \
    -cpu max -smp 3 -m 264 -nodefaults -display none -nic none \
    -bios /usr/lib/u-boot/qemu_arm64/u-boot.bin 2>/dev/null
fdtput -t s "$tree" /intc@8000000 compatible apple,aic
for cpu in 0 1 2; do
    fdtput -t s "$tree" "/cpus/cpu@$cpu" enable-method spin-table
    fdtput -t x "$tree" "/cpus/cpu@$cpu" cpu-release-addr 0 "$RELEASE_ADDRESS"
done
mac=(-- -dtb "$tree" -device "loader,file=$scratch/loader.bin,addr=$LOADER,cpu-num=0,force-raw=on")

boot --pmu apple-m1 --firmware u-boot --model chip=m2 samples=50 "${mac[@]}"
expect_status 1
expect_out '# pmutest end: .* fail=1 known=0 .* error=0'
expect_out 'expected CPU 2 .* to start, but it gave no sign of life'
expect_out '# platform pmu apple_blizzard_pmu: .*bit 63; event meanings are inferred'
expect_measure apple_blizzard_pmu/skid.instructions.irq.p50 9
expect_measure apple_avalanche_pmu/skid.instructions.irq.p50 40
expect_measure apple_avalanche_pmu/skid.cycles.irq.p50 40
expect_case overflow.isolation pass
expect_case migrate.instructions pass

boot_own_disk --pmu apple-m1 --firmware u-boot save=log.txt cpus=1 "${mac[@]}"
expect_status 2
expect_out 'CPU 1, which cannot be started: .* cannot go back to its spin table'
