#!/bin/bash
# pmutool capture on a pseudo-terminal with QEMU behind it, and what other TAP readers make of logs.
. "$(dirname "$0")/../lib.sh"

machine=(--pmu intel-skylake --firmware none)

# through_terminal hang|run RUNNER-ARGUMENTS CAPTURE-FLAG...
through_terminal() {
    local qemu arguments
    read -ra arguments <<<"$2"
    qemu=$(TMPDIR=$scratch ./run-qemu.sh --dry-run "${machine[@]}" "${arguments[@]}" 2>"$err")
    run check/driver/terminal.py "$1" "exec timeout 120 $qemu" "$pmutool" capture "${@:3}"
    subject="pmutool capture of $2, $1"
}

log=$scratch/board.log
through_terminal run 'run=probe,count.instructions label=rack' --baud 115200 --log "$log"
expect_status 0
expect_case count.instructions pass
expect_err '\(modelled:intel-skylake\), rack$'
expect_err '^PASS: '
expect "keeps the log" diff <(tr -d '\r' <"$log" | grep .) "$out"
cp "$log" "$scratch/passing"

through_terminal run '--defect x86-overcount run=count.instructions' --log "$log"
expect_status 1
expect "keeps the earlier log" cmp "$log.earlier.1" "$scratch/passing"
cp "$log" "$scratch/failing"

echo 'count.*:instructions_exact Our own errata sheet.' >"$scratch/known"
through_terminal run '--defect x86-overcount run=count.instructions' --known "$scratch/known"
expect_status 0
expect_err 'known count.instructions: Our own errata sheet'

through_terminal hang 'run=skid.instructions samples=1000000' --silence 5
expect_status 3
expect_err 'hang: no output for 5 s; the last case started was skid.instructions'

for arguments in '--baud 12345 /dev/null' '--baud 9600 /dev/null' "$scratch/absent" '--silence x -' \
    "--log $scratch/known /dev/null" "--log $log --baseline $log /dev/null" ''; do
    # shellcheck disable=SC2086 # several words
    run "$pmutool" capture $arguments
    expect_status 2
done

boot "${machine[@]}" --defect x86-overcount run=count.instructions --known "$scratch/known" \
    --log "$scratch/excused" skip=nosuch known=neither:rule
expect_case count.instructions known
expect_err 'warning: skip=nosuch matches no case'
expect_err 'warning: known=neither:rule matches no case'
boot "${machine[@]}" run=skid.instructions max-skid=1 known=skid.instructions samples=20
expect_case skid.instructions fail
boot "${machine[@]}" sampels=1 --log "$scratch/refused"

# KUNIT names Linux's tools/testing/kunit/kunit.py, which no package has.
for name in passing failing excused refused; do
    run "$pmutool" report "$scratch/$name"
    verdict=$((status > 0))
    run prove --exec cat "$scratch/$name"
    expect_equal "agrees with pmutool" $((status > 0)) "$verdict"
    [[ -n ${KUNIT:-} ]] || continue
    run "$KUNIT" parse "$scratch/$name"
    expect_equal "agrees with pmutool" $((status > 0)) "$verdict"
    [[ $name == refused ]] || expect_out '=== count \(1 subtest\) ==='
done
