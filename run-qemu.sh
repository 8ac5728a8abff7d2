#!/bin/bash
# Sets up, builds, boots pmutest under QEMU and judges the result. See --help or docs/runner.md.
set -euo pipefail
export LC_ALL=C

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
. "$root/tools/runner/common.sh"
. "$root/tools/runner/options.sh"
. "$root/tools/runner/backend.sh"
. "$root/tools/runner/kvm.sh"
. "$root/tools/runner/host.sh"
. "$root/tools/runner/machine.sh"
. "$root/tools/runner/disk.sh"
. "$root/tools/runner/initrd.sh"
. "$root/tools/runner/known.sh"
. "$root/tools/runner/watch.sh"
. "$root/tools/runner/judge.sh"

main() {
    parse_arguments "$@"
    open_scratch
    if [[ -n $listing ]]; then
        "list_$listing"
        return
    fi
    choose_backend
    prepare_backend
    check_baseline
    announce_backend
    collect_known_failures
    compose_run "${known_options[@]}" "${image_options[@]}"
    boot_and_watch
    report_host
    judge
}

main "$@"
