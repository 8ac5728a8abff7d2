# shellcheck shell=bash disable=SC2154 # check/lib.sh sets $scratch
# Many boots at once, for the noisy runs. Nothing is kept from one run to the next.

declare -A boot_number=()
queued=()

# queue_boot "RUNNER-ARGUMENTS": equal requests share one boot.
queue_boot() {
    local number=${#boot_number[@]}
    [[ -z ${boot_number[$1]:-} ]] || return 0
    boot_number[$1]=$number
    queued+=("$scratch/boot.$number $1")
}

run_queued_boots() {
    ((${#queued[@]})) || return 0
    # shellcheck disable=SC2016 # for the inner shell
    printf '%s\0' "${queued[@]}" | xargs -0 -n 1 -P "${JOBS:-2}" bash -fc '
        set -- $1
        ./run-qemu.sh --no-install "${@:2}" >"$1.out" 2>"$1.err" </dev/null
        echo $? >"$1.status"' boot
    queued=()
}

# select_boot "RUNNER-ARGUMENTS": makes a finished boot the subject of expectations.
# shellcheck disable=SC2034 # check/lib.sh reads them
select_boot() {
    local files=$scratch/boot.${boot_number[$1]}
    subject="./run-qemu.sh $1" out=$files.out err=$files.err
    status=$(<"$files.status")
}
