#!/bin/bash
# What --host, --interfere and --firmware tf-a refuse, before anything is fetched or booted.
. "$(dirname "$0")/../lib.sh"

while IFS='|' read -r message arguments; do
    # shellcheck disable=SC2086 # several arguments
    boot $arguments
    expect_status 2
    expect_err "$message"
done <<'END'
a readable kernel or a name from --list-hosts, not 'kvm-4.19'|--host kvm-4.19
needs --pmu amd-|--host kvm --pmu intel-skylake
so --pmu kvm cannot apply|--host kvm --pmu kvm
Debian has no kvm-6.1 for riscv64|--host kvm-6.1 --arch riscv64
runs only on x86_64|--host xen --arch aarch64
modules needs --host KERNEL|--host kvm --host-modules /
need --host|--host-append quiet
takes migrate, snapshot, perf or move|--interfere reboot
knows nothing of the model's state|--pmu amd-zen4 --interfere migrate
needs a host with a PMU|--arch aarch64 --pmu qemu --interfere perf
needs --arch aarch64|--firmware tf-a --arch riscv64
neither KVM nor the model has a real EL3|--firmware tf-a --pmu arm-brbe
END

boot --list-hosts
expect_out '^kvm-latest '

# A QEMU that the user names is what they want tested, so the model never stands in for its KVM.
boot --qemu "$cache/qemu/bin/qemu-system-x86_64" --dry-run
expect_no_out 'pmumodel'
((status == 0)) || expect_err 'to load the model into that QEMU, add --pmu|choose an emulated PMU'
