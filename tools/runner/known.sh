# shellcheck shell=bash
# The facts that known lists are matched against. docs/runner.md describes the lists.

known_files=() known_facts=() known_flags=() known_options=()

# OpenSBI's version is in its banner and nowhere in its file.
opensbi_version() {
    local command=("$program" -nodefaults -display none -nic none -serial stdio -M virt
        -bios "$(opensbi_file)")
    read_banner 'OpenSBI v([0-9]+\.[0-9]+)'
}

# QEMU obeys the last -smp, and the user's come after ours.
cpu_count() {
    if [[ " ${user_qemu_arguments[*]}" =~ .*\ --?smp\ (cpus=)?([0-9]+) ]]; then
        echo "${BASH_REMATCH[2]}"
    else
        echo "${smp:-1}"
    fi
}

# The image is told what is known, so that its KTAP agrees with the verdict.
collect_known_failures() {
    local index entries entry facts=("arch=$arch" "pmu=${profile:-$backend}"
        "firmware=$(firmware_kind)" "qemu=$qemu_version" "smp=$(cpu_count)"
        "arguments=${user_qemu_arguments[*]}")
    [[ $arch != riscv64 || $backend == kvm || -n $host ]] || facts+=("opensbi=$(opensbi_version)")
    facts+=("${known_facts[@]}")
    known_flags=(--lists "$root/tools/known" "${facts[@]/#/--fact=}")
    for index in "${!known_files[@]}"; do
        known_flags+=(--known "$(rereadable "${known_files[index]}" "known-$index")")
    done
    entries=$("$pmutool" known "${known_flags[@]}") || exit "$STATUS_USAGE"
    while read -r entry _; do
        [[ -z $entry ]] || known_options+=("known=$entry")
    done <<<"$entries"
}
