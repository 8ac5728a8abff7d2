#!/bin/bash
# A default run under KVM, once it is set up.
. "$(dirname "$0")/../lib.sh"

readonly MAX_SECONDS=90

for arch in x86_64 aarch64; do
    tools/setup.sh model-qemu "kvm-trixie-$arch" || exit
    started=$SECONDS
    boot --arch "$arch" --host kvm
    expect_status 0
    expect "takes $((SECONDS - started)) s, at most $MAX_SECONDS" between $((SECONDS - started)) 0 $MAX_SECONDS
done
