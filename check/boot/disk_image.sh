#!/bin/bash
# build/pmutest.img boots on every architecture, with no runner, and reads its pmutest.cfg.
. "$(dirname "$0")/../lib.sh"
. check/driver/qemu.sh

disk_with run=count after=poweroff label=from-the-disk
drive=(-drive "if=none,id=stick,format=raw,file=$scratch/disk.img")
virtio=("${drive[@]}" -device "virtio-blk-pci,drive=stick" -icount shift=0)
riscv=$cache/firmware/usr/share/qemu-efi-riscv64

expect_counts() {
    expect_out '# platform label from-the-disk'
    expect_out '# pmutest end: pass=[1-9]'
}

run env PATH="$PATH:/usr/sbin" sgdisk --verify build/pmutest.img
expect_out 'No problems found'
expect_equal "the file system is as large as its partition" \
    "$(minfo -i build/pmutest.img@@1M :: | sed -n 's/^big size: //p')" \
    "$(PATH=$PATH:/usr/sbin sgdisk --info=1 build/pmutest.img | grep -oP 'size: \K.* sectors')"

scenario="USB stick"
qemu_until '' "$cache/qemu/bin/qemu-system-x86_64" -bios /usr/share/ovmf/OVMF.fd \
    -cpu "$(build/host/pmumodel-info qemu intel-skylake | sed -n 's/^cpu=//p')" \
    -plugin build/host/pmumodel.so,profile=intel-skylake \
    "${drive[@]}" -device qemu-xhci -device usb-storage,drive=stick,removable=on
expect_counts

scenario="virtio disk"
qemu_until '' qemu-system-aarch64 -M virt -cpu cortex-a57 \
    -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd "${virtio[@]}"
expect_counts

qemu_until '' "$cache/qemu/bin/qemu-system-riscv64" -M virt,acpi=off -cpu rv64,sscofpmf=on \
    -drive "if=pflash,format=raw,readonly=on,file=$riscv/RISCV_VIRT_CODE.fd" \
    -drive "if=pflash,format=raw,snapshot=on,file=$riscv/RISCV_VIRT_VARS.fd" "${virtio[@]}"
expect_counts

# U-Boot's ResetSystem returns on RISC-V, so powering off takes the SBI.
scenario="virtio disk under U-Boot"
qemu_until '' qemu-system-riscv64 -M virt -cpu rv64,sscofpmf=on "${virtio[@]}" \
    -kernel /usr/lib/u-boot/qemu-riscv64_smode/u-boot.bin
expect_equal "it powers off" "$?" 0
expect_counts

# Every example in the commented file is an option that the image accepts.
mapfile -t examples < <(sed -n 's/^#\([a-z]\)/\1/p' tools/release/pmutest.cfg | grep -v '^save=')
boot --arch aarch64 --pmu qemu "${examples[@]}" list
expect_status 0
