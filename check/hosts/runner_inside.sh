#!/bin/bash
# run-qemu.sh --pmu kvm itself, run inside a real KVM host: on each architecture, or on $ARCHES.
. "$(dirname "$0")/../lib.sh"
. check/driver/hosts.sh

# stage_runner ARCH FOLDER: an installed pmutest, with a pmutool for that machine.
stage_runner() {
    local tree=$2/pmutest build=$scratch/build-$1 compiler=$1-linux-gnu-gcc
    mkdir -p "$tree"/build/{host,"$1"} "$2/job" "$scratch/shell-$1"
    (cd "$scratch/shell-$1" && cpio --quiet -id '*libjansson*') <"$cache/host-shell/$1/tools.cpio"
    make -s BUILD="$build" CC="$compiler" AR="$1-linux-gnu-ar" WARNINGS='-O0 -idirafter /usr/include' \
        PMUTOOL_LIBS="$(find "$scratch/shell-$1" -type f) -lm -Wl,--allow-shlib-undefined" \
        "$build/host/pmutool" >&2 || exit
    cp -r run-qemu.sh tools "$tree"
    cp "$build/host/pmutool" "$tree/build/host"
    cp "build/$1"/pmutest.* "$tree/build/$1"
    cat >"$2/job/command" <<'END'
export HOME=/tmp
runner='bash /pmutest/run-qemu.sh --no-install --firmware none'
echo 1 2>/dev/null >/sys/module/kvm/parameters/ignore_msrs
$runner --pmu kvm run=probe.counts,count.instructions 2>&1
echo "chosen: status $?"
$runner --arch "$(uname -m)" --dry-run 2>&1
rm /dev/kvm
$runner --pmu kvm 2>&1
echo "without KVM: status $?"
END
}

for arch in ${ARCHES:-x86_64 aarch64 riscv64}; do
    tools/setup.sh "shell-$arch" "kvm-trixie-$arch" "static-$arch" || exit
    stage_host --arch "$arch" --host kvm
    stage_runner "$arch" "$scratch/overlay-$arch"
    cat "$cache/host-shell/$arch/tools.cpio" >>"$host_files/initramfs"
    overlay "$scratch/overlay-$arch"
    run timeout 1200 bash -c "exec $host_command"
    subject="the runner inside KVM on $arch"
    cp "$out" "$err"
    expect_out "using this machine's PMU through KVM"
    expect_out '^ *ok [0-9]+ probe.counts'
    expect_out '^chosen: status 0'
    expect_out 'through KVM, because this machine has KVM and a PMU'
    expect_out 'kvm: there is no /dev/kvm'
    expect_out '^without KVM: status 2'
    [[ $arch != x86_64 ]] || expect_out 'KVM ignores accesses that should fault'
done
