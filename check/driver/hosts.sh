# shellcheck shell=bash disable=SC2154 # check/lib.sh sets the variables
# For tests that boot a real hypervisor.

# expect_healthy RUNNER-ARGUMENT...: nothing fails that is not listed, and nothing listed passes.
expect_healthy() {
    run ./run-qemu.sh "$@"
    expect_status 0
    expect_no_err 'XPASS'
}

# stage_host RUNNER-ARGUMENT...: prepares a host and boots nothing. Sets `host_command`, and
# `host_files` to the runner's folder.
stage_host() {
    host_command=$(TMPDIR=$scratch ./run-qemu.sh --dry-run "$@" 2>"$err") || exit
    host_files=$(dirname "$(grep -oP -- '-initrd \K\S+' <<<"$host_command")")
}

# overlay FOLDER: its files join, or replace, those of the staged host.
overlay() {
    (cd "$1" && find . | cpio --quiet -o -H newc -R 0:0) >>"$host_files/initramfs"
}
