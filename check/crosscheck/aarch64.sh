# shellcheck shell=bash disable=SC2034 # read by run.sh
machine=virt,gic-version=3
console=ttyAMA0
instructions_per_iteration=10

describe_profile() {
    local counters='PMU driver, 7 \(0,8000003f\) counters'
    # Only with ACPI does Linux find a PMU for each core type: QEMU's device tree has one for all.
    firmware=/usr/share/qemu-efi-aarch64/QEMU_EFI.fd
    precise=no
    case $1 in
    arm-brbe) driver="armv8_pmuv3_0 $counters" stack_depth=64 precise=spe branches_per_iteration=(8) ;;
    # The Cortex-A53 has no BR_RETIRED, so Linux counts its taken branches.
    arm-biglittle) driver="armv8_pmuv3_1 $counters" stack_depth=0 branches_per_iteration=(7 8) ;;
    # Debian's kernel has no driver for Apple's PMU.
    *) return 1 ;;
    esac
}
