#!/bin/bash
# Each defect shows in a default run with no other argument, and that run ends within ten times the
# CPU time of a clean one.
# usage: check/defects.sh [EVERY [DEFECT-GLOB]]        the default is a sample: every 40th defect
. "$(dirname "$0")/lib.sh"

readonly SLOWER_AT_MOST=10 TIMEFORMAT='%U %S'
declare -A clean_seconds=()

# Sets $seconds. Wall-clock time would measure the machine's load.
timed_boot() {
    { time boot "$@"; } 2>"$scratch/time"
    seconds=$(awk '{ print $1 + $2 }' "$scratch/time")
}

number=0
while read -r defect _; do
    # shellcheck disable=SC2053 # it is a glob
    [[ $defect == ${2:-*} ]] || continue
    ((++number % ${1:-40} == 0)) || continue
    flags=()
    [[ $(build/host/pmumodel-info needs "$defect") == *--firmware* ]] || flags=(--firmware none)
    timed_boot --defect "$defect" "${flags[@]}"
    # The matrix has the pattern of each defect that breaks no rule.
    case $(awk -v name="$defect" '$1 == name { print $5; exit }' check/matrix/*.txt) in
    stops:*) expect_status 3 && continue ;;
    error:*) expect_status 3 ;;
    notes:*) expect_status 0 ;;
    *) expect_status 1 ;;
    esac
    expect_out '^# pmutest end:'
    defective=$seconds defective_subject=$subject
    clean="--pmu $(sed -n 's/.*the PMU is modelled (\([^)]*\)).*/\1/p' "$err") ${flags[*]}"
    # shellcheck disable=SC2086 # it holds several words
    [[ -n ${clean_seconds[$clean]:-} ]] || { timed_boot $clean && clean_seconds[$clean]=$seconds; }
    subject=$defective_subject
    expect "takes $defective s, and a clean run ${clean_seconds[$clean]} s" between "$defective" 0 \
        "$(awk "BEGIN { print ${clean_seconds[$clean]} * $SLOWER_AT_MOST }")"
done < <(build/host/pmumodel-info defects | sort)
