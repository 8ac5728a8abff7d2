# shellcheck shell=bash
# The verdict, which pmutool makes: the summary, the report files and the exit status.

status=0 baseline_copy=''
problem='' # what went wrong that the log does not show; it makes the run an error

# Before the boot, so that a wrong file costs no run.
check_baseline() {
    local result=0 verdict
    [[ -n $baseline ]] || return 0
    baseline_copy=$(rereadable "$baseline" baseline)
    if [[ ! -s $baseline_copy ]] || ! is_ours --log "$baseline_copy"; then
        die "--baseline: $baseline is not a pmutest log"
    fi
    verdict=$("$pmutool" diff -- "$baseline_copy" "$baseline_copy") || result=$?
    verdict=${verdict%%$'\n'[A-Z]*}
    ((result == 0)) || die "--baseline: cannot use $baseline: ${verdict#*, boot *: }"
}

why_qemu_exited() {
    if ((program_status > 128)); then
        echo "the log is cut off: QEMU died of signal $(kill -l "$program_status")"
    elif ((program_status != 0)); then
        echo "the log is cut off: QEMU exited with status $program_status"
    elif grep -qs '^Triple fault' "$scratch/resets"; then
        echo "crash: a triple fault reset the machine"
    else
        echo "the log is cut off: the machine reset or powered off, or QEMU was told to quit"
    fi
}

find_problem() {
    if [[ $began == no && $cause == *"$KVM_FAILED"* ]]; then
        die "KVM opens but cannot boot the firmware ($(head -n 1 "$scratch/qemu-errors"))"
    fi
    [[ $cause == *"$KVM_FAILED"* ]] || show_qemu_errors
    if [[ $began == no && $ending == exit ]] && ((program_status != 0 && program_status < 128)); then
        die "QEMU could not start the machine"
    fi
    [[ $ending != silence ]] || cause+=" (--timeout allows longer)"
    : "${problem:=$cause}"
    [[ -n $end_status ]] || : "${problem:=$(why_qemu_exited)}"
}

# Whether the log may replace what --log names. A baseline must not lose a case that way.
log_is_worth_keeping() {
    if log_is_baseline; then
        ((status == 0)) && "$pmutool" diff --every-case "${known_flags[@]}" -- "$baseline_copy" \
            "$serial_log" >/dev/null
    else
        [[ -z $problem ]] && ((status != STATUS_USAGE))
    fi
}

judge() {
    local arguments=("${known_flags[@]}" --name "${profile:-$backend-$arch}.log") worth=broken
    find_problem
    [[ -z $problem ]] || arguments+=(--problem "$problem")
    [[ -z $baseline ]] || arguments+=(--baseline "$baseline_copy" --baseline-name "$baseline")
    "$pmutool" report "${arguments[@]}" -- "$serial_log" >&2 || status=$?
    write_reports "${arguments[@]}" -- "$serial_log"
    ! log_is_worth_keeping || worth=whole
    keep_log "$worth" || exit "$STATUS_USAGE"
    publish_reports
    exit "$status"
}
