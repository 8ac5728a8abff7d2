# shellcheck shell=bash disable=SC2154 # check/lib.sh sets $scratch
# Another distribution's layout, made of this machine's files under $scratch/NAME.

# lay_out NAME CODE VARIABLES FORMAT LEFT-OUT...: the firmware's paths are below share/edk2, and the
# programs that match the globs are left out. Sets the array `launcher` to run a command there.
lay_out() {
    local prefix=$scratch/$1 edk2=$scratch/$1/share/edk2 glob tests=()
    for glob in 'apt*' 'dpkg*' "${@:5}"; do tests+=(! -name "$glob"); done
    mkdir -p "$prefix"/{bin,share/qemu/firmware} "$edk2/aarch64"
    find /usr/bin -mindepth 1 -maxdepth 1 "${tests[@]}" -exec ln -s -t "$prefix/bin" {} +
    qemu-img convert -O "$4" /usr/share/AAVMF/AAVMF_CODE.fd "$edk2/$2"
    qemu-img convert -O "$4" /usr/share/AAVMF/AAVMF_VARS.fd "$edk2/$3"
    jq -n --arg code "$edk2/$2" --arg variables "$edk2/$3" --arg format "$4" '{
        "interface-types": ["uefi"],
        mapping: {device: "flash", executable: {filename: $code, format: $format},
                  "nvram-template": {filename: $variables, format: $format}},
        targets: [{architecture: "aarch64", machines: ["virt-*"]}], features: []}' \
        >"$prefix/share/qemu/firmware/60-edk2-aarch64.json"
    # It comes first by name, and would refuse an image that is not signed.
    jq '.features = ["enrolled-keys"] | .mapping.executable.filename = "/dev/null"' \
        "$prefix/share/qemu/firmware/60-edk2-aarch64.json" >"$prefix/share/qemu/firmware/40-secure.json"
    # shellcheck disable=SC2034 # for the test
    launcher=(env -C "$scratch" -u PMUTEST_BUILD PATH="$prefix/bin" XDG_CACHE_HOME="$prefix/cache")
}
