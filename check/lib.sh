# shellcheck shell=bash
# Helpers for the shell tests. A test runs a command, then states what it expects of it:
#
#     #!/bin/bash
#     . "$(dirname "$0")/../lib.sh"
#     boot --pmu intel-skylake --skid 7 run=skid
#     expect_status 0
#     expect_measure skid.instructions.irq.p50 7
#
# Each expectation prints one TAP line, and the script fails if any of them did. Patterns are
# extended regular expressions. A test starts in the project's root and writes only to $scratch.

set -u
export LC_ALL=C.UTF-8

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root" || exit 2
scratch=$(mktemp -d)
out=$scratch/stdout
err=$scratch/stderr
status=0
# shellcheck disable=SC2034 # for the tests
pmutool=$root/build/host/pmutool cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmutest

subject=
expectations=0
failures=0

finish() {
    local script_status=$?
    rm -rf "$scratch"
    echo "1..$expectations"
    ((script_status == 0 && failures == 0 && expectations > 0)) || exit 1
}
trap finish EXIT

# run COMMAND...: leaves the exit status in $status and the output in the files $out and $err.
run() {
    subject=${*//$root\//}
    subject=${subject//$scratch\//}
    subject=${subject//$'\n'/ }
    status=0
    "$@" >"$out" 2>"$err" </dev/null || status=$?
}

# boot RUNNER-ARGUMENT...
boot() {
    run ./run-qemu.sh --no-install "$@"
    subject=${subject/ --no-install/}
}

# boot_own_disk RUNNER-ARGUMENT...: for save=, which the runner refuses since it drops its disk.
# The whole serial output is left in $scratch/log.
boot_own_disk() {
    local qemu
    qemu=$(TMPDIR=$scratch ./run-qemu.sh --dry-run "$@" 2>"$err")
    run "$pmutool" capture --log "$scratch/log" --linger 10 --run -- bash -c "exec $qemu"
    subject="./run-qemu.sh $*"
}

# expect DESCRIPTION COMMAND...: the command must succeed.
expect() {
    local description=$1 detail
    shift
    expectations=$((expectations + 1))
    if detail=$("$@" 2>&1); then
        echo "ok $expectations - $subject: $description"
        return
    fi
    failures=$((failures + 1))
    echo "not ok $expectations - $subject: $description"
    {
        [[ -z $detail ]] || tail -n 20 <<<"$detail"
        [[ ! -f $err ]] || tail -n 15 "$err"
    } | sed 's/^/#   /'
}

# equal ACTUAL EXPECTED
equal() {
    [[ $1 == "$2" ]] || { echo "expected '$2', got '$1'" && false; }
}

# between ACTUAL LOW HIGH: inclusive; decimals are allowed.
between() {
    awk -v value="$1" -v low="$2" -v high="$3" \
        'BEGIN { exit !(value ~ /^-?[0-9.]+$/ && value + 0 >= low + 0 && value + 0 <= high + 0) }' ||
        { echo "expected $2 to $3, got '$1'" && false; }
}

# contains FILE PATTERN
contains() {
    grep -Eaq -- "$2" "$1"
}

# lacks FILE PATTERN
lacks() {
    [[ -f $1 ]] && ! grep -Ea -m 5 -- "$2" "$1"
}

# measure NAME: prints the value of a measure in the last output.
measure() {
    awk -v name="$1" '$1 == "#" && $2 == "measure" && $3 == name { print $4 }' "$out"
}

# verdicts: prints NAME, a tab and the verdict for each case in the last output, as the image gave it.
verdicts() {
    "$pmutool" report --json --lists "$scratch/no-lists" "$out" | jq -r '.boots[].cases[] | [.name, .verdict] | @tsv'
}

# verdict CASE: prints pass, fail, skip, known, xpass, report or error for one of them.
verdict() {
    verdicts | awk -v name="$1" '$1 == name { print $2 }'
}

expect_status() { expect "exits $1" equal "$status" "$1"; }
expect_out() { expect "prints /$1/" contains "$out" "$1"; }
expect_no_out() { expect "does not print /$1/" lacks "$out" "$1"; }
expect_err() { expect "says /$1/" contains "$err" "$1"; }
expect_no_err() { expect "does not say /$1/" lacks "$err" "$1"; }

# expect_equal DESCRIPTION ACTUAL EXPECTED
expect_equal() { expect "$1" equal "$2" "$3"; }

# expect_case CASE VERDICT
expect_case() { expect "$1 is $2" equal "$(verdict "$1")" "$2"; }

# expect_measure NAME VALUE, or NAME LOW HIGH
expect_measure() { expect "$1 is $2${3:+ to $3}" between "$(measure "$1")" "$2" "${3:-$2}"; }
