#!/bin/bash
# Set-up says what is missing, and installs nothing under --no-install.
. "$(dirname "$0")/../lib.sh"
unset PMUTEST_BUILD

run tools/setup.sh --no-install test
expect_status 0
expect_no_err .

run tools/setup.sh frobnicator
expect_status 2
expect_err "unknown component 'frobnicator'"

GNU_EFI=$scratch/empty XDG_CACHE_HOME=$scratch/empty boot --pmu amd-zen2
expect_status 2
expect_err "missing GNU-EFI's headers"
expect_err 'missing .*/qemu: QEMU 11.1'
expect_no_err 'aarch64|riscv64|RISC-V'
expect "leaves the cache alone" test ! -e "$scratch/empty"

mkdir "$scratch/bin"
find /usr/bin -mindepth 1 -maxdepth 1 ! -name 'qemu-system-*' ! -name mformat \
    -exec ln -s -t "$scratch/bin" {} +
PATH=$scratch/bin boot --arch aarch64 --pmu qemu --firmware u-boot
expect_status 2
expect_err 'missing QEMU for aarch64 .Debian, Ubuntu: qemu-system-arm; Fedora: .*; Arch: '
expect_err 'missing Debian packages: qemu-system-arm mtools$'
expect_no_out .
