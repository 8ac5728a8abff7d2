# shellcheck shell=bash
# Runs QEMU under `pmutool capture`, which passes on the KTAP and says how the boot ended.

readonly KVM_FAILED='KVM cannot run the guest'
# For an image that may still be writing to the user's disk after its end line.
readonly SAVE_SECONDS=3
# A little more than the image waits for a key.
readonly PROMPT_SILENCE=660

silence_limit=${PMUTEST_SILENCE:-60}
linger_seconds=0 # how long QEMU may go on after the end line
crash_patterns=("$KVM_FAILED=KVM internal|KVM: entry|kvm run") # WHAT=REGEX
capture_pid='' typist_pid='' serial_log='' began=no

stop_capture() {
    [[ -z $typist_pid ]] || kill "$typist_pid" || true
    typist_pid=
    [[ -n $capture_pid ]] || return 0
    kill "$capture_pid" || true
    wait "$capture_pid" || true
    capture_pid=
} 2>/dev/null

show_qemu_errors() {
    grep -aEv "TCG doesn't support requested feature|terminating on signal" \
        "$scratch/qemu-errors" >&2 || true
}

# read_banner PATTERN: runs the command until it prints a match, and prints the first group.
read_banner() {
    local output pid line
    exec {output}< <(exec timeout 30 "${command[@]}" </dev/null 2>/dev/null)
    pid=$!
    while IFS= read -r -u "$output" line; do
        [[ $line =~ $1 ]] && echo "${BASH_REMATCH[1]}" && break
    done
    kill "$pid" 2>/dev/null || true
    exec {output}<&-
}

# capture LOG PMUTOOL-FLAG...: sets began (yes or no), end_status (empty with no end line), ending
# (finished, exit, crash, timeout or silence), cause (of a crash or hang) and program_status.
capture() {
    local flags=("${@:2}" --log "$1" --ending "$scratch/ending" --silence "$silence_limit")
    local key value result=0
    [[ -z $timeout ]] || flags+=(--timeout "$timeout")
    # In the background, so that a signal's trap does not wait for it.
    "$pmutool" capture "${flags[@]}" "${crash_patterns[@]/#/--crash=}" --run -- "${command[@]}" \
        2>"$scratch/qemu-errors" &
    capture_pid=$!
    wait "$capture_pid" || result=$?
    capture_pid=
    if ((result > 128)); then
        exit "$result"
    elif ((result)); then
        show_qemu_errors
        die "the run was stopped, because its output could not be kept"
    fi
    began=no end_status='' ending='' cause='' program_status=0
    while IFS='=' read -r key value; do
        printf -v "$key" %s "$value"
    done <"$scratch/ending"
}

# Firmware would swallow what came before the prompt. The end of our input is Ctrl-D.
type_at_prompt() {
    local line
    until grep -aqs '# case \S*script.prompt' "$serial_log"; do
        sleep 0.1
    done
    say "type statements; quit or Ctrl-D ends the prompt"
    while IFS= read -r line || [[ -n $line ]]; do
        printf '%s\r' "${line%$'\r'}"
    done
    printf '\004'
}

boot_and_watch() {
    local input=()
    if user_gave -drive || user_gave -blockdev; then
        ((linger_seconds > SAVE_SECONDS)) || linger_seconds=$SAVE_SECONDS
    fi
    open_log
    if [[ " ${image_options[*],,} " =~ \ prompt(=[a-z0-9]*)?\  && -z $host ]]; then
        mkfifo "$scratch/keys"
        type_at_prompt <&0 >"$scratch/keys" &
        typist_pid=$! input=(--input "$scratch/keys") silence_limit=$PROMPT_SILENCE
    fi
    capture "$serial_log" --linger "$linger_seconds" "${input[@]}"
    stop_capture
}

# For --dry-run. The files that the command needs are kept.
print_command() {
    if [[ ${command[*]} == *"$scratch"* ]]; then
        keep_scratch=yes
        say "the command uses files in $scratch; remove that folder when you are done"
    fi
    local word words=()
    for word in "${command[@]}"; do
        [[ $word =~ ^[A-Za-z0-9_/.,:=+@-]+$ ]] || word=${word@Q}
        words+=("$word")
    done
    echo "${words[*]}" || exit "$STATUS_USAGE"
}
