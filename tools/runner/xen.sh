# shellcheck shell=bash
# --host xen: Xen, Linux as dom0, and the image as a PVH guest, which needs no firmware and no QEMU.

readonly DOM0_MEMORY_MIB=512

# compose_xen IMAGE-OPTION...
compose_xen() {
    local job=$scratch/host/job module dom0_line
    ((${#user_qemu_arguments[@]} == 0)) || die "a guest of Xen has no QEMU to take the arguments after --"
    make_initrd "$job/initrd" after=poweroff "label=\"$host_label\"" "$@"
    cp "$build/$(direct_image x86_64)" "$job/image"
    # The guest has CPUs of its own, since Xen loses its interrupts once it has been descheduled.
    cat >"$job/guest.cfg" <<END
name = "pmutest"
type = "pvh"
kernel = "/job/image"
ramdisk = "/job/initrd"
memory = $MEMORY_MIB
vcpus = ${smp:-1}
cpus = "1-${smp:-1}"
on_reboot = "destroy"
END
    install "$root/tools/hosts/xen-init" "$scratch/host/init"
    for module in xen-evtchn xen-gntdev xenfs; do
        add_module "$module"
    done
    pack_initramfs "$cache/host-xen/tools.cpio"
    dom0_line="console=hvc0 quiet oops=panic panic=-1 nowatchdog mitigations=off cryptomgr.notests"
    compose_outer_machine
    command+=(-kernel "$cache/host-xen/xen"
        -initrd "$(qemu_quote "$host_kernel") $dom0_line,$(qemu_quote "$scratch/initramfs")"
        -append "console=com1 loglvl=warning dom0_mem=${DOM0_MEMORY_MIB}M \
dom0_max_vcpus=1 dom0_vcpus_pin vpmu=on cpuidle=off spec-ctrl=no bootscrub=off$host_append")
}
