#!/bin/bash
# Checks the model against software written for real hardware: boots Debian's Linux on each
# profile, and judges what its PMU driver and perf_event_open make of it.
#
# usage: check/crosscheck/run.sh [PROFILE...]
#
# An architecture takes part by supplying ARCH.S (see workload.h) and ARCH.sh, which sets
#   machine, console, instructions_per_iteration, branches_per_iteration (an array if CPUs differ)
# and defines
#   describe_profile PROFILE   sets driver (a pattern for the kernel's log), stack_depth (0 for
#                              none), precise (pebs, ibs, spe or no) and, if one is needed, firmware;
#                              fails if Linux cannot run on it
# shellcheck disable=SC2154 # set by ARCH.sh
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

readonly info=build/host/pmumodel-info
readonly COUNTED_ITERATIONS=10000 SAMPLED_ITERATIONS=1000000 SAMPLE_PERIOD=100003 # as in C

qemu_setting() {
    "$info" qemu "$1" | sed -n "s/^$2=//p"
}

build_initramfs() {
    local arch=$1 compiler=$1-linux-gnu-gcc module
    mkdir -p "$scratch/$arch"
    for module in "$cache/linux-kernel/$arch"/modules/*.ko.xz; do
        [[ ! -f $module ]] || xz -dc "$module" >"$scratch/$arch/$(basename "$module" .xz)"
    done
    "$compiler" -static -O2 -Wall -Wextra -Wconversion -Werror -D_GNU_SOURCE -I. \
        -o "$scratch/$arch/init" check/crosscheck/*.c "check/crosscheck/$arch.S" &&
        find "$scratch/$arch" -type f -printf '%P\n' |
        cpio --quiet -o -H newc -D "$scratch/$arch" >"$scratch/$arch.cpio"
}

boot_linux() {
    local profile=$1 arch=$2 properties
    properties=$(qemu_setting "$profile" machine)
    run timeout 300 "$cache/qemu/bin/qemu-system-$arch" -nodefaults -nic none -display none \
        -serial stdio -no-reboot -m 512 -machine "$machine${properties:+,$properties}" \
        -cpu "$(qemu_setting "$profile" cpu)" -smp "$(qemu_setting "$profile" smp)" \
        -plugin "build/host/pmumodel.so,profile=$profile" ${firmware:+-bios "$firmware"} \
        -kernel "$cache/linux-kernel/$arch/vmlinuz" -initrd "$scratch/$arch.cpio" \
        -append "console=$console panic=-1 sysctl.kernel.perf_cpu_time_max_percent=0 \
                 nowatchdog cryptomgr.notests"
    subject="Linux on $profile"
    sed -i 's/\r$//' "$out"
    mkdir -p build/crosscheck && cp "$out" "build/crosscheck/$profile.log"
}

# A period can run a little long, and a late interrupt can land in the kernel.
expect_samples() {
    local due=$((SAMPLED_ITERATIONS * instructions_per_iteration / SAMPLE_PERIOD))
    expect_measure "$1.samples" $((due - 2)) $((due + 1))
    expect_measure "$1.in_workload" $((due - 4)) $((due + 1))
}

expect_pebs() {
    local samples
    samples=$(measure "$1.precise.samples")
    expect_samples "$1.precise"
    expect_measure "$1.precise.exact" "$samples"
    # Each is one period after the last, unless the kernel has set the counter in between.
    expect_measure "$1.precise.in_step" $((samples * 9 / 10)) "$samples"
}

# IBS cannot leave the kernel out, so its interrupts take a part of each period.
expect_ibs() {
    expect_out 'AMD IBS detected'
    expect_measure "$1.ibs.in_workload" 85 105
    expect_measure "$1.ibs.described" "$(measure "$1.ibs.in_workload")"
}

expect_spe() {
    local samples figures
    expect_out 'arm_spe_pmu .*probed'
    figures=$(check/crosscheck/spe.py "$out" "$scratch")
    echo "$figures" >>"$out"
    samples=$(measure spe.samples)
    expect_samples spe
    expect_measure spe.described "$(measure spe.in_workload)"
    expect_measure spe.read_by_perf "$samples"
    expect_measure spe.read_alike "$samples"
}

expect_cpu() {
    local cpu=cpu$1 branches=${branches_per_iteration[$1]:-${branches_per_iteration[0]}}
    branches=$((COUNTED_ITERATIONS * branches))
    expect_measure "$cpu.count.instructions" $((COUNTED_ITERATIONS * instructions_per_iteration))
    # Each timer tick may add a branch to either of the two runs that are subtracted.
    expect_measure "$cpu.count.branches" $((branches - 5)) $((branches + 10))
    expect_samples "$cpu.plain"
    [[ $precise == no ]] || "expect_$precise" "$cpu"
    if ((stack_depth)); then
        expect_samples "$cpu.stack"
        expect_measure "$cpu.stack.right_stacks" "$(measure "$cpu.stack.samples")"
        expect_measure "$cpu.stack.deepest_stack" $((stack_depth - 1)) "$stack_depth"
    fi
}

check_profile() {
    local profile=$1 arch=$2 cpus=$3 cpu firmware='' branches_per_iteration
    # shellcheck source=/dev/null
    if [[ ! -f check/crosscheck/$arch.sh ]] || ! . "check/crosscheck/$arch.sh" ||
        ! describe_profile "$profile"; then
        echo "# $profile has no cross-check"
        return
    fi
    tools/setup.sh model-qemu "linux-$arch" || exit 2
    [[ -f $scratch/$arch.cpio ]] || build_initramfs "$arch" || exit 2
    boot_linux "$profile" "$arch"
    expect_status 0
    expect_out "$driver"
    expect_no_out 'unchecked MSR access|Broken PMU|Broken BIOS|WARNING: .*(events|perf)|NMI received'
    expect_out '^# crosscheck finished'
    for ((cpu = 0; cpu < cpus; cpu++)); do
        expect_cpu "$cpu"
    done
}

for profile; do
    "$info" qemu "$profile" >/dev/null || exit 2
done
while IFS=$'\t' read -r profile arch cpus _; do
    if (($# == 0)) || [[ " $* " == *" $profile "* ]]; then
        check_profile "$profile" "$arch" "$cpus" </dev/null
    fi
done < <("$info" profiles | sort)
