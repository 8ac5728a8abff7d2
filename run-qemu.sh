#!/bin/bash
# Sets up, builds, boots pmutest under QEMU and judges the result. See --help or docs/runner.md.
set -euo pipefail
export LC_ALL=C

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
. "$root/tools/runner/common.sh"
. "$root/tools/setup/system.sh"
. "$root/tools/runner/options.sh"
. "$root/tools/runner/backend.sh"
. "$root/tools/runner/kvm.sh"
. "$root/tools/runner/host.sh"
. "$root/tools/runner/xen.sh"
. "$root/tools/runner/interfere.sh"
. "$root/tools/runner/machine.sh"
. "$root/tools/runner/disk.sh"
. "$root/tools/runner/initrd.sh"
. "$root/tools/runner/known.sh"
. "$root/tools/runner/watch.sh"
. "$root/tools/runner/outputs.sh"
. "$root/tools/runner/judge.sh"

main() {
    [[ " $* " != *' --bisect '* ]] || bisect=yes # also for a flag that is refused before it
    catch_exits
    remove_stale_reports "$@"
    parse_arguments "$@"
    open_scratch
    if [[ -n $listing ]]; then
        "list_$listing"
        return
    fi
    check_outputs
    [[ $dry_run == yes ]] || set_earlier_log_aside
    choose_backend
    prepare_backend
    shorten_exploration
    check_baseline
    announce_backend
    add_image_option "backend=$(backend_label)"
    collect_known_failures
    compose_run "${known_options[@]}" "${image_options[@]}"
    if [[ $dry_run == yes ]]; then
        print_command
        return
    fi
    boot_and_watch
    report_host
    judge
}

main "$@"
