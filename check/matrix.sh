#!/bin/bash
# The defect matrix: every defect is caught, and every check is seen to fail. See docs/defects.md.
# usage: check/matrix.sh [--noise SEED] [FILE | DEFECT-GLOB]...
# shellcheck disable=SC2053 # rows hold globs
. "$(dirname "$0")/lib.sh"
. check/driver/boots.sh
shopt -s nullglob

readonly model_info=build/host/pmumodel-info
noise='' files=() defect_globs=()
defects=() cases=() patterns=() clean_boots=() defect_boots=()
declare -A profile_flags=()

parse_arguments() {
    while (($#)); do
        if [[ $1 == --noise ]]; then
            noise=" --noise $2"
            shift
        elif [[ -f $1 ]]; then
            files+=("$1")
        elif [[ -f check/matrix/${1%.txt}.txt ]]; then
            files+=("check/matrix/${1%.txt}.txt")
        else
            defect_globs+=("$1")
        fi
        shift
    done
    whole_matrix=$((${#files[@]} + ${#defect_globs[@]} == 0))
    ((${#files[@]})) || files=(check/matrix/*.txt)
    ((${#defect_globs[@]})) || defect_globs=('*')
}

read_profiles() {
    local name arch
    while read -r name arch _; do
        profile_flags[$name]="--pmu $name$noise"
        # U-Boot reaches an x86 image several times sooner than OVMF does.
        [[ $arch != x86_64 ]] || profile_flags[$name]+=" --firmware u-boot"
    done < <("$model_info" profiles)
}

# matches NAME GLOB...: with or without the PMU in front of the name.
matches() {
    local glob
    for glob in "${@:2}"; do
        [[ $1 == $glob || ${1#*/} == $glob ]] && return
    done
    return 1
}

read_rows() {
    local defect profile run name pattern
    while read -r defect profile run name pattern; do
        if [[ -z $defect || $defect == '#'* ]] || ! matches "$defect" "${defect_globs[@]}"; then
            continue
        elif [[ -z $pattern || -z ${profile_flags[$profile]:-} ]]; then
            expect "the row of $defect has five fields and names a profile" false
            continue
        fi
        defects+=("$defect") cases+=("$name") patterns+=("$pattern")
        clean_boots+=("${profile_flags[$profile]} run=${run//+/ }")
        defect_boots+=("${clean_boots[-1]} --defect $defect")
        # Without further options, the profile's full run can show that the case passes.
        [[ $whole_matrix == 0 || $run == *+* ]] || clean_boots[-1]=${profile_flags[$profile]}
    done < <(awk 1 /dev/null "${files[@]}")
}

# has_verdict CASE-GLOB VERDICT-GLOB PATTERN
has_verdict() {
    local name verdict message seen=''
    while IFS=$'\t' read -r name verdict message; do
        matches "$name" "$1" || continue
        [[ $verdict == $2 && $message =~ $3 ]] && return
        seen+="$name is $verdict: $message"$'\n'
    done <"$verdicts"
    echo -n "${seen:-no such case ran}"
    return 1
}

is_caught() {
    if [[ $2 == stops:* ]]; then
        equal "$status" 3 && contains "$err" "${2#stops:}" &&
            matches "$(sed -n 's/.*the last case started was //p' "$err")" "$1"
    elif [[ $2 == error:* ]]; then
        has_verdict "$1" error "${2#error:}" && equal "$status" 3
    elif [[ $2 == notes:* ]]; then
        has_verdict "$1" '@(pass|report)' '' && contains "$out" "# note .*${2#notes:}"
    else
        has_verdict "$1" fail "$2" && equal "$status" 1
    fi
}

# A suite that runs only when named is missing from the full run, and needs a boot of its own.
queue_missing_clean_boots() {
    local row
    for row in "${!defects[@]}"; do
        select_boot "${clean_boots[row]}"
        if ! has_verdict "${cases[row]}" '*' '' >/dev/null; then
            clean_boots[row]=${defect_boots[row]%% --defect *}
            queue_boot "${clean_boots[row]}"
        fi
    done
}

check_rows() {
    local row
    for row in "${!defects[@]}"; do
        select_boot "${clean_boots[row]}"
        if has_verdict "${cases[row]}" '@(pass|report)' '' >/dev/null; then
            select_boot "${defect_boots[row]}"
            expect "${cases[row]} fails with /${patterns[row]}/" \
                is_caught "${cases[row]}" "${patterns[row]}"
        else
            expect "${cases[row]} passes without ${defects[row]}" has_verdict "${cases[row]}" pass ''
        fi
    done
}

check_clean_boots() {
    local arguments
    for arguments in "${!boot_number[@]}"; do
        [[ $arguments != *' --defect '* ]] || continue
        select_boot "$arguments"
        expect_status 0
    done
}

# cases_with VERDICT BOOT-GLOB: the names, without a PMU, over all such boots. A case that
# fails unrun, because the whole PMU is dead, has shown nothing.
cases_with() {
    local arguments
    for arguments in "${!boot_number[@]}"; do
        [[ $arguments != $2 ]] || cat "$scratch/boot.${boot_number[$arguments]}.verdicts"
    done | awk -v verdict="$1" '$2 == verdict && !/no counter moves/ { sub(/.*\//, "", $1); print $1 }' | sort -u
}

list_unproven_cases() {
    local name exempt row
    mapfile -t exempt < <(awk 'NF > 1 && $1 !~ /^#/ { print $1 }' /dev/null check/matrix/exempt/*.txt)
    for row in "${!defects[@]}"; do
        # Its own row has shown such a case to end in something other than a pass.
        [[ ${patterns[row]} != @(stops|error):* ]] || exempt+=("${cases[row]}")
    done
    comm -23 <(cases_with pass '!(* --defect *)') <(cases_with fail '* --defect *') |
        while read -r name; do
            matches "$name" "${exempt[@]}" || echo "$name"
        done
}

check_coverage() {
    subject=matrix err=/dev/null
    expect_equal "every defect has a row" "$(comm -23 <("$model_info" defects | cut -f 1 | sort) \
        <(printf '%s\n' "${defects[@]}" | sort -u) | paste -sd ' ')" ''
    expect_equal "every case that passes is seen to fail, or is exempt" \
        "$(list_unproven_cases | paste -sd ' ')" ''
    expect "docs/defects.md is up to date (make matrix-table)" \
        diff docs/defects.md <(check/driver/matrix_table.sh)
}

subject=matrix
parse_arguments "$@"
read_profiles
read_rows
expect "there are rows to run" test "${#defects[@]}" -gt 0
if ((whole_matrix)); then
    for flags in "${profile_flags[@]}"; do
        queue_boot "$flags"
    done
fi
for arguments in "${clean_boots[@]}" "${defect_boots[@]}"; do
    queue_boot "$arguments"
done
run_queued_boots
queue_missing_clean_boots
run_queued_boots
check_clean_boots
check_rows
((whole_matrix == 0)) || check_coverage
