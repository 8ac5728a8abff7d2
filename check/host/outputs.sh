#!/bin/bash
# The runner never loses a log or a baseline, and never leaves a green report for a red run.
. "$(dirname "$0")/../lib.sh"

export FAKE_QEMU=$scratch PMUTEST_BUILD=$root/build
fake=(--pmu qemu --qemu check/driver/fake_qemu.sh)
files=$scratch/files b=$scratch/files/b
reports=(--json "$files/r.json" --junit "$files/r.xml" --html "$files/r.html")

# write_log FILE COUNTERS: a boot whose one case passes.
write_log() {
    printf '%s\n' '# pmutest begin: version=1 format=1' '# case probe.reset' \
        "# measure probe.general.counters $2 counters" 'ok 1 probe.reset' \
        '# pmutest end: pass=1 fail=0 known=0 skip=0 error=0 status=0' >"$scratch/$1"
}
write_log four 4
write_log two 2
write_log six 6
sed 's/^# case.*/# selection run count\n# case count.a/; /measure/d; s/probe.reset/count.a/' \
    "$scratch/four" >"$scratch/narrow"
printf '%s\n' '# pmutest begin: version=1 format=1' '# error unknown option' \
    '# pmutest end: pass=0 fail=0 known=0 skip=0 error=0 status=2' >"$scratch/typo"

qemu_does() { echo "cd $scratch; $1" >"$scratch/script"; }
listing() { (cd "$files" && echo *); }
expect_baseline_kept() { expect "keeps the baseline" cmp "$b" "$scratch/four"; }

# Leaves a baseline, and the reports of a run that passed.
start_green() {
    rm -rf "$files" && mkdir "$files"
    qemu_does 'cat four'
    boot "${fake[@]}" --log "$b" "${reports[@]}"
}

expect_reports() {
    expect_equal "the reports say status $1" "$(jq .status "$files/r.json") $(xmllint --xpath \
        '/*/@failures + /*/@errors > 0' "$files/r.xml") $(grep -c '<title>pmutest: PASS' "$files/r.html")" "$1 $2"
}
expect_red() { expect_status "$1" && expect_reports "$1" 'true 0'; }
expect_no_reports() { expect_equal "leaves no report" "$(listing | grep -o 'r\.\S*')" ''; }

start_green
expect_reports 0 'false 1'
expect_equal "leaves only what was asked for" "$(listing)" 'b r.html r.json r.xml'

qemu_does 'cat two'
for attempt in 1 2; do
    boot "${fake[@]}" --log "$b" --baseline "$b" "${reports[@]}"
    expect_red 1
    expect_baseline_kept
    expect "keeps the new log beside it" cmp "$b.rejected.$attempt" "$scratch/two"
done
expect "the page marks the change" contains "$files/r.html" '"tag fail">worse</span> 2 '

# breaks STATUS QEMU-SCRIPT RUNNER-ARGUMENT...
breaks() {
    start_green
    qemu_does "$2"
    boot "${fake[@]}" "${@:3}" --log "$b" --baseline "$b" "${reports[@]}"
    expect_status "$1"
    expect_baseline_kept
}
breaks 3 'head -n 3 four' && expect_red 3
breaks 2 'cat typo' && expect_red 2
breaks 2 'echo bad argument >&2; exit 1' && expect_no_reports
breaks 2 'cat four' --mistyped && expect_no_reports
breaks 2 'cat four' save=log.txt && expect_err 'save= .* use --log'
breaks 0 'cat narrow'
breaks 3 'cat four; echo "!!!! X64 Exception Type - 0E"; exec sleep 60' && expect_red 3

qemu_does 'cat six'
boot "${fake[@]}" --log "$b" --baseline "$b"
expect "a whole run that passed becomes the baseline" cmp "$b" "$scratch/six"

for signal in INT KILL; do
    start_green
    qemu_does 'head -n 3 four; exec sleep 60'
    subject="./run-qemu.sh, given SIG$signal"
    : >"$out"
    TMPDIR=$scratch env --default-signal=INT ./run-qemu.sh "${fake[@]}" --log "$b" --baseline "$b" \
        "${reports[@]}" >"$out" 2>"$err" &
    until contains "$out" measure || ! kill -0 $!; do sleep 0.05; done
    kill -s "$signal" $!
    wait $! 2>/dev/null
    expect_baseline_kept
    expect_no_reports
    expect "keeps what was printed" grep -q measure "$b".*
done

# A limit on the size of files stands in for a full disk: for the log, and then for the page.
limited() { (trap '' XFSZ && ulimit -f 2 && exec ./run-qemu.sh --no-install "$@"); }
for script in 'yes chatter | head -n 1000; cat six' 'cat six'; do
    start_green
    qemu_does "$script"
    run limited "${fake[@]}" --log "$b" --baseline "$b" "${reports[@]}"
    expect_status 2
    expect_err 'cannot write'
    expect_baseline_kept
    expect_no_reports
done
for stream in 1 2; do
    start_green
    run bash -c "\"\$@\" $stream>/dev/full" - ./run-qemu.sh "${fake[@]}" "${reports[@]}"
    expect_status 2
    expect_no_reports
done

start_green
qemu_does 'echo firmware only'
boot "${fake[@]}" --log "$b"
expect "the log is this run's" contains "$b" 'firmware only'
expect "the earlier one is kept" cmp "$b.earlier.1" "$scratch/four"
qemu_does 'cat six'
boot "${fake[@]}" --log "$b"
expect "a log without the image's output is still ours to replace" cmp "$b" "$scratch/six"

refused() {
    boot "${fake[@]}" "${@:2}"
    expect_status 2
    expect_err "$1"
}
start_green
echo precious >"$files/notes"
ln -s b "$files/link"
refused 'is the baseline' --baseline "$b" --json "$files/link"
refused 'both name' --log "$files/x" --html "$files/../files/x"
refused 'is not something that --json wrote' --json "$b"
refused 'is not something that --log wrote' --log "$files/notes"
refused 'is also an input' --known "$files/notes" --junit "$files/notes"
refused 'cannot use .*cut off' --baseline <(head -n 3 "$b")
expect_baseline_kept
expect "keeps the other file" contains "$files/notes" precious

qemu_does 'cat six'
boot "${fake[@]}" --log "$files/link" --json /dev/stderr
expect "writes through a link" test -L "$files/link" -a "$(grep -c '6 counters' "$b")" = 1
expect_err '^\{"format": 1'

while read -r expected script; do
    qemu_does "$script"
    boot "${fake[@]}" --bisect --baseline "$scratch/four"
    expect_status "$expected"
done <<'END'
0 cat four
1 cat two
3 head -n 3 four
125 echo firmware only
125 exit 1
125 cat typo
END
boot --qemu "$scratch/not-built" --bisect
expect_status 125

start_green
rm "$scratch/arguments"
boot "${fake[@]}" --dry-run --log "$b" "${reports[@]}" "label=it's \$x"
expect_status 0
expect_equal "boots nothing, and touches no file" "$(ls "$scratch/arguments" 2>/dev/null)$(listing)" \
    'b r.html r.json r.xml'
bash "$out" >/dev/null
expect "prints a command for a shell" grep -qF "label=\"it's \$x\" backend=qemu-tcg" "$scratch/arguments"
