# shellcheck shell=bash
# --interfere: tools/hosts/interfere stands between the runner and the guest's QEMU.

# The image waits this long at most; the key that ends each wait comes much sooner.
readonly INTERFERENCE_SECONDS=3600

plan_interference() {
    [[ $host != xen ]] || die "--interfere drives QEMU, so it cannot act on a guest of Xen"
    [[ $backend != model || -n $host ]] ||
        die "QEMU knows nothing of the model's state, so --interfere needs --host, --pmu kvm or --pmu qemu"
    [[ $interfere != perf || $backend == kvm || -n $host ]] ||
        die "--interfere perf needs a host with a PMU: --pmu kvm or --host"
    [[ $interfere != perf ]] || need "static-$arch"
    [[ " ${image_options[*],,}" == *' run='* ]] || image_options+=(run=preserve)
    image_options=("pause=$INTERFERENCE_SECONDS" "${image_options[@]}")
    known_facts+=("interfere=$interfere")
}

# build_take_counters FILE
build_take_counters() {
    local compiler=$arch-linux-gnu-gcc
    [[ $arch != "$(uname -m)" ]] || compiler=gcc
    "$compiler" -static -O2 -o "$1" "$root/tools/hosts/take-counters.c" || die "cannot build take-counters"
}

# add_interference [ROOT]: wraps the command. ROOT is where the files of its machine are put.
add_interference() {
    local folder=$scratch/interfere
    [[ -n $interfere ]] || return 0
    install -D "$root/tools/hosts/interfere" "${1:-}$folder/interfere"
    [[ $interfere != perf ]] || build_take_counters "${1:-}$folder/take-counters"
    command=(sh "$folder/interfere" "$interfere" "$folder" "${command[@]}")
}
