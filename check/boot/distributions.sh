#!/bin/bash
# With no apt, the sources build and run as on Fedora, and the binary archive runs as on Arch.
. "$(dirname "$0")/../lib.sh"
. check/driver/distribution.sh

name=pmutest-$("$pmutool" --version | cut -d ' ' -f 2)
job=(--arch aarch64 --pmu qemu run=count)
run make -s dist
expect_status 0
tar xzf "build/$name.tar.gz" -C "$scratch"
tar xzf "build/$name-$(uname -m).tar.gz" -C "$scratch"

lay_out fedora aarch64/QEMU_EFI-silent-pflash.qcow2 aarch64/vars-template-pflash.qcow2 qcow2 \
    "$(uname -m)-linux-gnu-gcc"
# GNU-EFI for this machine's architecture alone, and kbd's font, which is a PSF 2 file.
cp -R /usr/include/efi "$scratch/fedora/efi"
{
    printf '\x72\xb5\x4a\x86\0\0\0\0\x20\0\0\0\0\0\0\0\x80\0\0\0\x10\0\0\0\x10\0\0\0\x08\0\0\0'
    tail -c +5 build/font.psf
} | gzip >"$scratch/fedora/default8x16.psfu.gz"
launcher+=(CONSOLE_FONT="$scratch/fedora/default8x16.psfu.gz")

run "${launcher[@]}" GNU_EFI=/nowhere "$name/run-qemu.sh" "${job[@]}"
expect_status 2
expect_err "missing GNU-EFI's headers.*Debian, Ubuntu: gnu-efi; Fedora: gnu-efi-devel; Arch: gnu-efi"
launcher+=(GNU_EFI="$scratch/fedora/efi")
run "${launcher[@]}" "$name/run-qemu.sh" "${job[@]}"
expect_status 0
expect_case count.instructions pass
expect_err 'step [0-9]+ of [0-9]+'
expect "the font is the same" cmp build/font.psf "$scratch/$name/build/font.psf"
run "${launcher[@]}" "$name/run-qemu.sh" --dry-run "${job[@]}"
expect_out 'format=qcow2.*QEMU_EFI-silent-pflash.qcow2'
rm -rf "${scratch:?}/$name"

lay_out arch aarch64/QEMU_CODE.fd aarch64/QEMU_VARS.fd raw '*gcc*' cc 'clang*' make as 'ld*'
runner=$name-$(uname -m)/bin/pmutest-qemu
run "${launcher[@]}" "$runner" "${job[@]}"
expect_status 0
expect_case count.instructions pass
run "${launcher[@]}" "$runner" --arch riscv64 --pmu qemu --firmware none run=probe
expect_status 0

# The model takes the system's QEMU if that is recent enough.
rm "$scratch/arch/bin/qemu-system-x86_64"
run "${launcher[@]}" "$runner" --pmu intel-skylake --firmware none run=count
expect_status 2
expect_err 'any QEMU from 11.1 on PATH will do'
ln -s "$cache/qemu/bin/qemu-system-x86_64" "$scratch/arch/bin"
run "${launcher[@]}" "$runner" --pmu intel-skylake --firmware none run=count
expect_status 0
run ldd "$scratch/$name-$(uname -m)/lib/pmutest/build/host/pmumodel.so"
expect_out "libZydis[^ ]* => $scratch/"
