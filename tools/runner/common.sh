# shellcheck shell=bash
# Messages, set-up, building and cleaning up.

readonly STATUS_USAGE=2 STATUS_NOTHING_RAN=4
readonly STATUS_UNTESTABLE=125 # what `git bisect run` takes for a revision to skip

cache=${XDG_CACHE_HOME:-${HOME:-}/.cache}/pmutest
build=${PMUTEST_BUILD:-$root/build}
pmutool=$build/host/pmutool
model_info=$build/host/pmumodel-info
scratch='' keep_scratch=no

say() {
    printf 'run-qemu: %s\n' "${*//[[:cntrl:]]/?}" >&2 || true
}

die() {
    say "$@"
    exit "$STATUS_USAGE"
}

clean_up() {
    local result=$?
    trap '' INT TERM HUP PIPE
    stop_capture
    close_outputs
    [[ -z $scratch || $keep_scratch == yes ]] || rm -rf "$scratch"
    if [[ $bisect == yes ]] && ((result > 0 && result < 128)); then
        [[ $began == yes && $result != "$STATUS_USAGE" && $result != "$STATUS_NOTHING_RAN" ]] ||
            result=$STATUS_UNTESTABLE
    fi
    exit "$result"
}

catch_exits() {
    trap clean_up EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 141' PIPE
    trap 'exit 143' TERM
}

open_scratch() {
    scratch=$(mktemp -d -t pmutest.XXXXXXXX) || die "cannot make a temporary folder; set TMPDIR"
}

# rereadable FILE NAME: prints the file's path, or that of a copy if it is a pipe.
rereadable() {
    if [[ -f $1 && $1 != - && $1 != /dev/* ]]; then
        printf '%s\n' "$1"
    else
        cat <"$1" >"$scratch/$2" || die "cannot read $1"
        echo "$scratch/$2"
    fi
}

# An installed runner, or one given PMUTEST_BUILD, uses what is already built.
builds_from_source() {
    [[ -z ${PMUTEST_BUILD:-} && -f $root/Makefile ]]
}

# need COMPONENT...: see tools/setup.sh.
need() {
    local later
    (($#)) || return 0
    if [[ $install == yes ]]; then
        "$root/tools/setup.sh" "$@" || exit "$STATUS_USAGE"
    elif ! "$root/tools/setup.sh" --no-install "$@" 2>/dev/null; then
        read -ra later <<<"$(run_components) $(build_components)"
        "$root/tools/setup.sh" --no-install "$@" "${later[@]}" || true
        die "nothing was installed, because of --no-install"
    fi
}

# show_progress STEPS: counts make's steps, in place on a terminal and by quarters elsewhere.
show_progress() {
    local line count=0 total=$(($1 ? $1 : 1))
    while IFS= read -r line; do
        if [[ $line != '['* ]]; then
            printf '%s\n' "$line"
        elif ((++count <= total)) && [[ -t 2 ]]; then
            printf 'run-qemu: step %d of %d\r' "$count" "$total"
        elif ((total >= 40 && count % (total / 4) == 0)); then
            say "step $count of $total"
        fi
    done >&2
    [[ ! -t 2 ]] || printf '\e[K' >&2
}

# make_products PATH...: relative to the build folder.
make_products() {
    local product make=(env -u MAKEFLAGS -u MAKELEVEL make --no-print-directory -C "$root" "${@/#/build/}")
    if builds_from_source; then
        mkdir -p "$build" || die "cannot build in $root; use a writable copy, or 'make install'"
        (
            flock 9
            "${make[@]}" -s -q && exit
            say "building $*"
            "${make[@]}" -j "$(nproc)" | show_progress "$("${make[@]}" -n | grep -c '^\[')"
        ) 9<"$build" || die "the build failed"
    fi
    for product; do
        [[ -f $build/$product ]] || die "$build/$product is missing"
    done
}

# Prints a value for use inside a QEMU option, where a comma is written twice.
qemu_quote() {
    printf '%s' "${1//,/,,}"
}

# version_number VERSION FILL: a number that sorts as A.B.C does. FILL stands for missing parts.
version_number() {
    local major minor patch
    IFS=. read -r major minor patch _ <<<"$1"
    echo $(((10#${major:-$2} * 1000 + 10#${minor:-$2}) * 1000 + 10#${patch:-$2}))
}

# in_range VERSION RANGE, where a range is A, A-B, A- or -B. An end of 7.2 includes 7.2.22.
in_range() {
    local value
    [[ -n $1 ]] || return 1
    value=$(version_number "$1" 0)
    ((value >= $(version_number "${2%-*}" 0) && value <= $(version_number "${2#*-}" 999)))
}
