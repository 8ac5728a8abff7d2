#!/bin/bash
# Which sections of a known list the runner applies.
. "$(dirname "$0")/../lib.sh"

export FAKE_QEMU=$scratch PMUTEST_BUILD=$scratch/build
mkdir -p "$scratch"/build/{x86_64,aarch64,riscv64}
touch "$scratch"/build/{x86_64,aarch64,riscv64}/pmutest.efi
ln -s "$root/build/host" "$scratch/build"
echo "cat $root/check/data/format1.log" >"$scratch/script"
mkdir -p "$scratch/copy/tools/known"
cp run-qemu.sh "$scratch/copy"
cp -r tools/runner tools/setup* "$scratch/copy/tools"
cat >"$scratch/copy/tools/known/test.txt" <<'END'
# A comment.
[arch=aarch64 pmu=qemu qemu=7.2-10.0]
old.*   Fixed after 10.0.
[arch=aarch64 qemu=10.1- smp=2-]
many.cpus Only with several CPUs.
[qemu=10.0.11-10.0.12]
regression Only in two stable releases.
[with=virtualization=on]
el2.* Only at EL2.
[opensbi=1.2-1.6 firmware=edk2]
sbi.new In the newer OpenSBI.
[opensbi=1.1]
sbi.old In the older one.
END

# applies VERSION GLOBS RUNNER-ARGUMENT...
applies() {
    FAKE_QEMU_VERSION=$1 run "$scratch/copy/run-qemu.sh" --no-install --pmu qemu \
        --qemu check/driver/fake_qemu.sh "${@:3}"
    expect_equal "on $1, passes '$2'" \
        "$(grep -o 'known=[^ ]*' "$scratch/arguments" | cut -d = -f 2 | paste -sd ' ')" "$2"
}
applies 7.2.22 'old.*' --arch aarch64
applies 10.0.13 'old.* el2.*' --arch aarch64 -- -M virtualization=on
applies 10.0.2 'old.*' --arch aarch64
applies 10.0.11 'old.* regression' --arch aarch64
applies 11.1.4 '' --arch aarch64
applies 11.1.4 many.cpus --arch aarch64 --smp 4
applies 11.1.4 many.cpus --arch aarch64 -- -smp 2
applies 7.2.22 sbi.new --arch riscv64
applies 7.2.22 '' --arch x86_64

subject=tools/known
expect_equal "every entry has a reason" "$(cat tools/known/*.txt | grep -Ev '^(#|\[|$|\S+\s+\S)')" ''

# A capture from hardware, with no runner: the lists are matched against its platform lines.
printf '%s\n' '# pmutest begin: version=1 format=1' '# platform cpu GenuineIntel 6-5e-3' \
    '# platform microcode 2.14' '# rule one A promise.' '# read 1' '# rule two Another.' '# read 2' \
    'not ok 1 big/a.b' '# checked one' 'ok 2 big/a.c' \
    '# pmutest end: pass=1 fail=1 known=0 skip=0 error=0 status=1' >"$scratch/board.log"

# judges VERDICTS LIST PMUTOOL-FLAG...
judges() {
    printf '%b\n' "$2" >"$scratch/list"
    run "$pmutool" report --json --known "$scratch/list" "${@:3}" "$scratch/board.log"
    subject="the list '$2'"
    expect_equal "gives $1" "$(jq -r '.boots[0].cases[].verdict' "$out" | xargs) $status" "$1"
}
judges 'fail pass 1' 'a.b:one Only one of the two rules.'
judges 'known pass 0' 'a.b:one First.\nbig/a.b:t* Second.'
expect_equal "each rule has its reason" "$(jq -c '[.boots[0].cases[0].failures[].known_reason]' "$out")" \
    '["First.","Second."]'
judges 'known xpass 0' 'a:* The whole suite.'
judges 'known pass 0' '\xef\xbb\xbf[cpu=GenuineIntel?6-5e-* microcode=2.9-]\r\n\ta.b\tFrom Windows.\r'
judges 'fail pass 1' '[microcode=-2.9]\na.b Older.'
judges 'fail pass 1' '[host=kvm]\na.b No such fact.'
judges 'known pass 0' '[host=xen,kvm mode!=vhe]\na.b Given.' --fact host=kvm
judges 'fail pass 1' '[cpu=GenuineIntel*]\na.b Overruled.' --fact cpu=other
sed -i '1a # selection strict' "$scratch/board.log"
judges 'fail pass 1' 'a.b Under strict.'
for list in '[arch' '[arch = x]' 'a.b,a.c Two.' 'a.b: No rule.' 'a\0.\0b'; do
    judges ' 2' "# A comment.\n$list"
    expect_err 'list, line 2: '
done
