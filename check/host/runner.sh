#!/bin/bash
# The runner's command line, and its account of boots that go wrong, against a stand-in for QEMU.
. "$(dirname "$0")/../lib.sh"

export FAKE_QEMU=$scratch PMUTEST_BUILD=$root/build TMPDIR=$scratch/tmp
mkdir "$TMPDIR"
fake=(--pmu qemu --qemu check/driver/fake_qemu.sh)
sample=check/data/format1.log
until_a_case="sed '/# case count.branches/q' $sample"

qemu_does() { echo "$1" >"$scratch/script" && rm -f "$scratch/pid"; }
qemu_is_gone() { [[ -s $scratch/pid ]] && ! ps -o stat= -p "$(<"$scratch/pid")" | grep -v Z; }

refused() {
    boot "${@:2}"
    expect_status 2
    expect_err "$1"
    expect_equal "says it in one line" "$(cat "$out" "$err" | wc -l)" 1
}
refused "unknown flag '--fast'" --fast
refused "--arch needs a value" --arch
refused "unknown architecture 'mips'" --arch=mips
refused "--smp takes a whole number" --smp 0
refused "unknown PMU 'intel-skylak'" --pmu intel-skylak
refused "is a PMU for x86_64, not for aarch64" --arch aarch64 --pmu amd-zen2
refused "unknown defect 'nonsense'" --defect nonsense
refused "bad value in 'skid=9-3'" --skid 9-3
refused "needs a modelled PMU" --pmu qemu --skid 3
refused "cannot write" --log "$scratch/absent/log"
refused "is not a pmutest log" --pmu qemu --baseline Makefile
refused "no program 'no-such-qemu'" --qemu no-such-qemu
refused "control character" $'run=a\nrisky'
FAKE_QEMU_VERSION=7.2.0 refused "needs QEMU 11.1" --pmu amd-zen2 --qemu check/driver/fake_qemu.sh

boot --help
mapfile -t flags < <(grep -o -- '--[a-z][a-z-]*[a-z]\b' tools/runner/options.sh | sort -u)
for flag in "${flags[@]}"; do
    expect "explains $flag" grep -q -- "$flag" "$out"
    expect "docs/runner.md explains $flag" grep -q -- "$flag" docs/runner.md
done
boot --list-pmus
expect_out '^intel-skylake +x86_64 +Modelled'

qemu_does "printf 'BdsDxe: hello\r\n\e[2J\e[1;1H'; sed 's/\$/\x1b[0m\r/; 9i chatter' $sample; echo bye"
boot "${fake[@]}" --log "$scratch/log" --json "$scratch/json" --junit "$scratch/junit" \
    --html "$scratch/html" "event=a b;\$(c)" -- -cpu EPYC
expect_status 1
expect "prints the KTAP alone" cmp "$out" "$sample"
expect_err 'FAIL +count.branches'
expect "the log has it all" contains "$scratch/log" BdsDxe
for format in json junit html; do
    expect "writes $format" contains "$scratch/$format" IA32_PERFEVTSEL3
done
expect "quotes the option" grep -qF "label=qemu-tcg:11.1.0 event=\"a b;\$(c)\"" "$scratch/arguments"
expect_equal "puts the user's arguments last" "$(tail -n 2 "$scratch/arguments" | xargs)" '-cpu EPYC'

qemu_does "$until_a_case; exec sleep 60"
boot "${fake[@]}" --timeout 1 --junit "$scratch/junit"
expect_status 3
expect_err '^ERROR: .*hang: timed out after 1 s; the last case started was count.branches'
expect "stops QEMU" qemu_is_gone
expect "reports an error" contains "$scratch/junit" '<error'
PMUTEST_SILENCE=1 boot "${fake[@]}"
expect_err 'hang: no output for 1 s.*count.branches'

qemu_does "head -n 9 $sample; for i in {1..16}; do sleep .25; echo '# progress'; done; tail -n +10 $sample"
PMUTEST_SILENCE=3 boot "${fake[@]}"
expect "waits for a run that makes progress" equal "$status" 1

qemu_does "$until_a_case; kill -KILL \$\$"
boot "${fake[@]}"
expect_status 3
expect_err 'cut off: QEMU died of signal KILL; the last case started was count.branches'

qemu_does "$until_a_case; echo '!!!! X64 Exception Type - 0D(#GP) !!!!'; exec sleep 60"
boot "${fake[@]}"
expect_status 3
expect_err 'the firmware caught an exception.*#GP.*count.branches'

qemu_does "$until_a_case; exec sleep 60"
for signal in INT TERM KILL; do
    rm -f "$scratch/pid" "$scratch/log"
    subject="./run-qemu.sh, given SIG$signal"
    [[ $signal != KILL ]] || expect_equal "earlier runs left no files" "$(ls "$TMPDIR")" ''
    env --default-signal=INT ./run-qemu.sh "${fake[@]}" --log "$scratch/log" >"$out" 2>"$err" &
    runner=$!
    until [[ -s $scratch/pid ]] && contains "$out" count.branches; do
        kill -0 "$runner" || break
        sleep 0.05
    done
    kill -s "$signal" "$runner"
    wait "$runner" 2>/dev/null
    for _ in {1..50}; do qemu_is_gone >/dev/null || sleep 0.1; done
    expect "leaves no QEMU" qemu_is_gone
    [[ $signal == KILL ]] || expect "keeps the log" contains "$scratch/log" count.branches
done
