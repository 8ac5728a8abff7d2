# shellcheck shell=bash
# The log and the reports. Each is written beside its place and renamed, so it is whole or absent.
# None is left from an earlier run, and none replaces an input or a file that is not ours.

declare -A REPORT_MARKS=([--json]='^\{"format": [0-9]+, "boots": '
    [--junit]='^<testsuites name="pmutest"' [--html]='^<title>pmutest: ')
readonly REPORT_MARKS LOG_MARK='pmutest( begin:|: the image never started)'

earlier_log='' partial_files=()

# Such as /dev/stdout or a pipe, which can only be written to.
is_stream() {
    [[ -e $1 && ! -f $1 && ! -d $1 || $1 == /dev/@(stdout|stderr|fd/*) ]]
}

is_same_file() {
    [[ $1 -ef $2 || $(realpath -m -- "$1") == "$(realpath -m -- "$2")" ]]
}

# is_ours FLAG FILE
is_ours() {
    [[ -f $2 && -r $2 ]] || return 1
    [[ -s $2 ]] || return 0
    if [[ $1 == --log ]]; then
        grep -aEq -- "$LOG_MARK" < <(tr -d '\0' <"$2")
    else
        grep -aEq -- "${REPORT_MARKS[$1]}" < <(head -c 1000 -- "$2")
    fi
}

# remove_report FLAG FILE
remove_report() {
    if ! is_stream "$2" && [[ -s $2 ]] && is_ours "$1" "$2"; then
        rm -f -- "$(realpath -- "$2")" || die "$1: cannot remove the old $2"
    fi
}

# Takes the raw command line, since even a mistyped flag must not leave yesterday's pass in place.
remove_stale_reports() {
    local flag file old_baseline=''
    local -A reports=()
    while (($#)) && [[ $1 != -- ]]; do
        [[ $1 == *=* ]] && file=${1#*=} || file=${2:-}
        case ${1%%=*} in
        -h | --help | --dry-run | --list-*) return 0 ;;
        --json | --junit | --html) reports[${1%%=*}]=$file ;;
        --baseline) old_baseline=$file ;;
        esac
        shift
    done
    for flag in "${!reports[@]}"; do
        [[ ${reports[$flag]} -ef $old_baseline ]] || remove_report "$flag" "${reports[$flag]}"
    done
}

check_outputs() {
    local flag other file
    local -A outputs=()
    [[ $dry_run == yes || " ${image_options[*],,}" != *' save='* ]] ||
        die "save= would write to a temporary disk that is then removed; use --log FILE"
    [[ -z $log_file ]] || outputs[--log]=$log_file
    for flag in "${!report_files[@]}"; do
        outputs[$flag]=${report_files[$flag]}
    done
    for flag in "${!outputs[@]}"; do
        file=${outputs[$flag]}
        ! is_stream "$file" || continue
        for other in "${!outputs[@]}"; do
            [[ $other == "$flag" ]] || ! is_same_file "$file" "${outputs[$other]}" ||
                die "$flag and $other both name $file"
        done
        [[ $flag == --log || -z $baseline ]] || ! is_same_file "$file" "$baseline" ||
            die "$flag: $file is the baseline"
        for other in "${known_files[@]}" "${event_paths[@]}" ${script_file:+"$script_file"}; do
            ! is_same_file "$file" "$other" || die "$flag: $file is also an input"
        done
        [[ ! -e $file ]] || is_ours "$flag" "$file" ||
            die "$flag: $file exists, and is not something that $flag wrote; it is left as it is"
        [[ -w $(dirname -- "$(realpath -m -- "$file")") ]] ||
            die "$flag: cannot write in the folder of $file"
    done
}

log_is_baseline() {
    [[ -n $log_file && -n $baseline ]] && is_same_file "$log_file" "$baseline"
}

# Prints STEM.N for the first N that is free.
numbered() {
    local number=1
    while [[ -e $1.$number ]]; do ((number++)); done
    echo "$1.$number"
}

# An earlier log is kept until this run has one that is worth as much.
set_earlier_log_aside() {
    local place
    [[ -s $log_file ]] && ! is_stream "$log_file" && ! log_is_baseline || return 0
    place=$(realpath -- "$log_file")
    earlier_log=$(numbered "$place.earlier")
    mv -- "$place" "$earlier_log" || die "--log: cannot move the old $log_file aside"
}

# partial_for FILE: makes an empty file that publish can turn into FILE, and sets `partial`.
partial_for() {
    if is_stream "$1"; then
        partial=$(mktemp "$scratch/partial.XXXXXX")
    else
        partial=$(mktemp -- "$(realpath -m -- "$1").partial.XXXXXX") &&
            if [[ -f $1 ]]; then chmod --reference="$1" -- "$partial"; else chmod '=rw' -- "$partial"; fi
    fi
}

# publish PARTIAL FILE
publish() {
    if is_stream "$2"; then
        cat -- "$1" >>"$2"
    else
        sync -- "$1" && mv -f -- "$1" "$(realpath -m -- "$2")"
    fi
}

open_log() {
    serial_log=$scratch/serial
    [[ -n $log_file ]] || return 0
    partial_for "$log_file" || die "--log: cannot write $log_file"
    serial_log=$partial
}

# keep_log whole|broken: only a whole log takes the place of an earlier one, or of the baseline.
keep_log() {
    local log=$serial_log place=$log_file
    serial_log=
    [[ -n $log_file && -n $log ]] || return 0
    if [[ $1 != whole ]] && log_is_baseline; then
        place=$(numbered "$(realpath -- "$log_file").rejected")
        say "the baseline $baseline is unchanged; this run's log is $place"
    fi
    publish "$log" "$place" || { say "cannot write $place" && return 1; }
    [[ $1 != whole || -z $earlier_log ]] || rm -f -- "$earlier_log"
    [[ $1 != whole ]] || earlier_log=
}

# write_reports PMUTOOL-ARGUMENT...: publish_reports then puts them in place.
write_reports() {
    local format errors result
    for format in "${!report_files[@]}"; do
        partial_for "${report_files[$format]}" || die "$format: cannot write ${report_files[$format]}"
        partial_files+=("$partial")
        # Its status is the verdict, so only a message tells of a failure to write.
        result=0
        errors=$("$pmutool" report "$format" "$@" 2>&1 >"$partial") || result=$?
        ((result == status)) || : "${errors:=it would not agree with the summary}"
        [[ -z $errors ]] || die "$format: cannot write ${report_files[$format]} (${errors#pmutool: })"
    done
}

publish_reports() {
    local format index=0
    for format in "${!report_files[@]}"; do
        publish "${partial_files[index++]}" "${report_files[$format]}" && continue
        for index in "${!report_files[@]}"; do
            remove_report "$index" "${report_files[$index]}"
        done
        die "$format: cannot write ${report_files[$format]}"
    done
}

# For the way out, however the run ended.
close_outputs() {
    rm -f -- "${partial_files[@]}"
    keep_log broken || true
    [[ -z $earlier_log ]] || say "the earlier $log_file is kept as $earlier_log"
}
