# shellcheck shell=bash
# What each package is, and its name in other distributions. '-' is for one that has none.

package_names() {
    cat <<'END'
make|GNU make|make|make
gcc|a C compiler|gcc|gcc
libc6-dev|the C library's headers|glibc-devel|glibc
gcc-x86-64-linux-gnu|a compiler for x86_64|gcc-x86_64-linux-gnu|-
gcc-aarch64-linux-gnu|a compiler for aarch64|gcc-aarch64-linux-gnu|aarch64-linux-gnu-gcc
gcc-riscv64-linux-gnu|a compiler for riscv64|gcc-riscv64-linux-gnu|riscv64-linux-gnu-gcc
gnu-efi|GNU-EFI's headers, or GNU_EFI= the folder of efi.h|gnu-efi-devel|gnu-efi
libjsmn-dev|jsmn.h, or CPATH= its folder|jsmn-devel|jsmn, from the AUR
libstb-dev|stb/stb_sprintf.h, or CPATH= the folder above it|stb-devel|stb
fonts-spleen|an 8x16 console font, or CONSOLE_FONT= its PSF file|kbd|kbd
libjansson-dev|Jansson, for pmutool|jansson-devel|jansson
libfdt-dev|libfdt, for the model|libfdt-devel|dtc
libzydis-dev|Zydis, for the model|zydis-devel|zydis
mtools|mtools, to write FAT disks|mtools|mtools
gdisk|sgdisk, to write partition tables|gdisk|gptfdisk
qemu-system-x86|QEMU for x86_64|qemu-system-x86-core|qemu-system-x86
qemu-system-arm|QEMU for aarch64|qemu-system-aarch64-core|qemu-system-aarch64
qemu-system-misc|QEMU for riscv64|qemu-system-riscv-core|qemu-system-riscv
qemu-system-riscv|QEMU for riscv64|qemu-system-riscv-core|qemu-system-riscv
ovmf|UEFI firmware for x86_64, or --firmware none|edk2-ovmf|edk2-ovmf
qemu-efi-aarch64|UEFI firmware for aarch64, or --firmware none|edk2-aarch64|edk2-aarch64
qemu-efi-riscv64|UEFI firmware for riscv64, or --firmware none|edk2-riscv64|edk2-riscv64
u-boot-qemu|U-Boot for QEMU, or --firmware FILE|-|-
opensbi|OpenSBI, or --opensbi FILE|-|-
END
}

# describe_package DEBIAN-NAME
describe_package() {
    local name what fedora arch
    while IFS='|' read -r name what fedora arch; do
        [[ $name == "$1" ]] || continue
        echo "$what (Debian, Ubuntu: $name; Fedora: ${fedora/#-/none}; Arch: ${arch/#-/none})"
        return
    done < <(package_names)
    echo "what the Debian and Ubuntu package $1 provides"
}
