#!/bin/bash
# A kernel given by its path, and what the runner says when a host crashes or has no KVM.
. "$(dirname "$0")/../lib.sh"

tools/setup.sh kvm-trixie-riscv64 || exit
kernel=$cache/host-kernel-trixie/riscv64

run ./run-qemu.sh --arch riscv64 --host "$kernel/vmlinuz" run=probe.counts
expect_status 2
expect_err 'no /dev/kvm; if KVM is a module, give --host-modules'

run ./run-qemu.sh --arch riscv64 --host "$kernel/vmlinuz" --host-modules "$kernel/modules" \
    run=registers.sbi_set_wraps risky
expect_status 3
expect_err "using KVM $(<"$kernel/version") on qemu-tcg"
expect_err 'host\| .*kvm_riscv_vcpu_pmu_ctr_start'
expect_err 'the host crashed'
