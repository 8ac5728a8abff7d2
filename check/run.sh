#!/bin/bash
# Runs built test programs and test scripts, JOBS at a time, and adds up their TAP lines.
# usage: check/run.sh TEST...        VERBOSE=1 shows every line, and not only failures.
set -u
cd "$(dirname "$0")/.." || exit 2

readonly LIMIT_SECONDS=${LIMIT_SECONDS:-1800} FUZZ_RUNS=3000

# Prints TAP for one test.
run_test() {
    local limit=(timeout --foreground "$LIMIT_SECONDS")
    case $1 in
    lint) make -s JOBS="$JOBS" lint && echo "ok 1 - lint" ;;
    *.py) "${limit[@]}" "$1" ;;
    *.sh) "${limit[@]}" bash "$1" ;;
    *_fuzz) check/driver/fuzz.sh "$1" -seed=1 -runs="$FUZZ_RUNS" && echo "ok 1 - $1" ;;
    *) CMOCKA_MESSAGE_OUTPUT=TAP "${limit[@]}" "$1" ;;
    esac
}

run_and_report() {
    local output status=0 passed failed word=ok
    output=$(run_test "$1" 2>&1 </dev/null) || status=$?
    passed=$(grep -ac '^ok [0-9]' <<<"$output")
    failed=$(grep -ac '^not ok [0-9]' <<<"$output")
    if ((failed == 0 && (status != 0 || passed == 0))); then
        failed=1 output+=$'\n'"not ok - exited $status after $passed results"
    fi
    ((failed == 0)) || word=FAIL
    if [[ -z ${VERBOSE:-} ]]; then
        output=$([[ $word == ok ]] || grep -av '^ok [0-9]' <<<"$output" | tail -n 200)
    fi
    {
        flock 9
        printf '%-4s %-52s %4d passed %4d failed %4d s\n' "$word" "$1" "$passed" "$failed" "$SECONDS"
        [[ -z $output ]] || echo "     ${output//$'\n'/$'\n'     }"
        echo "$passed $failed" >&9
    } 9>>"$TALLY"
}

if [[ ${1:-} == --one ]]; then
    run_and_report "$2"
    exit
fi

# Everything is built by now; this spares each boot a run of make.
export PMUTEST_BUILD=${PMUTEST_BUILD:-$PWD/build} JOBS=${JOBS:-2} TALLY
unset MAKEFLAGS MAKELEVEL
TALLY=$(mktemp)
trap 'rm -f "$TALLY"' EXIT

together=() alone=()
for test; do
    case $test in
    lint | check/matrix.py | check/noise.sh) alone+=("$test") ;; # these use JOBS themselves
    *) together+=("$test") ;;
    esac
done
((${#together[@]} == 0)) ||
    printf '%s\0' "${together[@]}" | xargs -0 -n 1 -P "$JOBS" check/run.sh --one
for test in "${alone[@]}"; do
    check/run.sh --one "$test"
done
awk -v tests=$# '{ passed += $1; failed += $2 }
    END { failed += tests - NR; print passed + 0 " passed, " failed " failed"; exit failed || !passed }' \
    "$TALLY"
