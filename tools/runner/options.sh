# shellcheck shell=bash
# The command line.

arch='' pmu=auto smp='' firmware='' opensbi='' qemu='' timeout='' install=yes listing=''
log_file='' baseline='' defect='' host='' host_modules='' host_append='' host_log='' interfere=''
declare -A report_files=()
bisect=no dry_run=no
model_arguments=() event_paths=() script_file='' image_options=() user_qemu_arguments=()

usage() {
    cat <<END
usage: ${0##*/} [FLAG...] [IMAGE-OPTION...] [-- QEMU-ARGUMENT...]

Installs what is missing, builds pmutest, boots it under QEMU and judges the result.
The KTAP goes to standard output; progress and a summary go to standard error.

Machine
  --arch ARCH        x86_64 (the default), aarch64 or riscv64
  --pmu PMU          auto (the default): KVM if this machine has it and a PMU, otherwise the
                       model on x86_64 and QEMU's own PMU elsewhere
                     kvm: this machine's PMU, through KVM
                     qemu: stock QEMU with no model
                     PROFILE: a modelled PMU, which implies its architecture
  --smp N            number of CPUs
  --firmware NAME    edk2 (the default), u-boot, or a file holding a build of either;
                       none: boot directly, as a Linux kernel would, which is fastest;
                       tf-a: on aarch64, U-Boot above Trusted Firmware-A
  --opensbi NAME     on riscv64: system (this machine's package) or a fw_dynamic file;
                       the default is Debian 13's
  --qemu PROGRAM     the QEMU to run
  --events PATH      a JSON file or folder of event names for the image; repeatable
  --script FILE      run this register script, with the files that it loads
  --timeout SECONDS  limit the whole boot; without it, only $silence_limit s of silence is a hang

Hypervisor (a real one, booted on the PMU that --pmu names, with the image as its guest)
  --host NAME|KERNEL kvm, another name from --list-hosts, or your own Linux kernel
  --host-modules DIR that kernel's modules
  --host-append TEXT more for its command line, module parameters included
  --host-log FILE    keep the host's console
  --interfere WHAT   run the suite preserve, and migrate, snapshot, perf or move during it;
                       also with --pmu kvm or qemu

Model (its figures say nothing about silicon)
  --defect NAME      switch on a defect
  --skid SPEC        delay interrupts by N instructions, or by a seeded draw from A-B
  --noise SEED       behave as untidily as a real machine
  --model KEY=VALUE  any other argument of the model; repeatable

Results
  --log FILE         keep all that the serial port printed
  --json FILE, --junit FILE, --html FILE
                     write a report
  --baseline LOG     compare with an earlier log, and fail on a regression; if --log names
                       it too, only a whole run that passed replaces it
  --known FILE       your own list of known failures; repeatable
  --bisect           exit 125, for \`git bisect run\`, where nothing can be tested

Other
  --dry-run          print QEMU's command, and neither install nor boot anything
  --no-install       list what is missing instead of installing it
  --list-pmus        list the values of --pmu
  --list-hosts       list the values of --host
  --list-defects     list the values of --defect
  -h, --help         print this; the image option 'help' lists the image's options

Image options include run=GLOB,... skip=GLOB,... samples=N event=SPEC cpus=all strict list.
QEMU arguments override the runner's, as in: -- -cpu cortex-a57 -M virtualization=on

Exit status, the first that applies:
  2 wrong usage or set-up    3 crash, hang, ERROR, or a cut-off or damaged log
  1 a case failed or regressed    4 no PMU, or every chosen case skipped    0 otherwise
END
}

require_count() {
    [[ $2 =~ ^[1-9][0-9]{0,6}$ ]] || die "$1 takes a whole number above 0, not '$2'"
}

require_writable() {
    if [[ -e $2 ]]; then
        [[ -w $2 && ! -d $2 ]]
    else
        [[ -d $(dirname -- "$2") && -w $(dirname -- "$2") ]]
    fi || die "$1: cannot write $2"
}

require_readable() {
    [[ -r $2 ]] || die "$1: cannot read $2"
}

set_flag() {
    local flag=$1 value=$2
    [[ -n $value && $value != --* ]] || die "$flag needs a value; see --help"
    case $flag in
    --arch)
        [[ $value =~ ^(x86_64|aarch64|riscv64)$ ]] ||
            die "unknown architecture '$value'; choose x86_64, aarch64 or riscv64"
        arch=$value
        ;;
    --pmu) pmu=$value ;;
    --smp) require_count "$flag" "$value" && smp=$value ;;
    --timeout) require_count "$flag" "$value" && timeout=$value ;;
    --firmware)
        [[ $value =~ ^(edk2|u-boot|tf-a|none)$ || (-f $value && -r $value) ]] ||
            die "--firmware takes edk2, u-boot, tf-a, none or a readable file, not '$value'"
        firmware=$value
        ;;
    --opensbi)
        [[ $value == system || (-f $value && -r $value) ]] ||
            die "--opensbi takes system or a readable file, not '$value'"
        opensbi=$value
        ;;
    --qemu) qemu=$(type -P -- "$value") || die "--qemu: there is no program '$value'" ;;
    --host) host=$value ;;
    --host-modules)
        [[ -d $value ]] || die "$flag: $value is not a folder"
        host_modules=$(readlink -f -- "$value")
        ;;
    --host-append) host_append+=" $value" ;;
    --interfere)
        [[ $value =~ ^(migrate|snapshot|perf|move)$ ]] ||
            die "--interfere takes migrate, snapshot, perf or move, not '$value'"
        interfere=$value
        ;;
    --host-log) require_writable "$flag" "$value" && host_log=$value ;;
    --events) require_readable "$flag" "$value" && event_paths+=("$value") ;;
    --script) require_readable "$flag" "$value" && script_file=$value ;;
    --defect) defect=$value model_arguments+=("defect=$value") ;;
    --skid) model_arguments+=("skid=$value") ;;
    --noise) model_arguments+=(noise=on "seed=$value") ;;
    --model) model_arguments+=("$value") ;;
    --log) require_writable "$flag" "$value" && log_file=$value ;;
    --json | --junit | --html) require_writable "$flag" "$value" && report_files[$flag]=$value ;;
    --baseline) require_readable "$flag" "$value" && baseline=$value ;;
    --known) require_readable "$flag" "$value" && known_files+=("$value") ;;
    esac
}

takes_value() {
    case ${1#--} in
    arch | pmu | smp | timeout | firmware | opensbi | qemu | events | defect | skid | noise | model) ;;
    script | log | json | junit | html | baseline | known) ;;
    host | host-modules | host-append | host-log | interfere) ;;
    *) return 1 ;;
    esac
}

# One argument must stay one option, in LoadOptions and in pmutest.cfg alike.
add_image_option() {
    [[ -n $1 && $1 != *[[:cntrl:]\"]* ]] ||
        die "the image option ${1@Q} is empty, or holds a double quote or a control character"
    if [[ $1 == *=*[\ \#\;]* ]]; then
        image_options+=("${1%%=*}=\"${1#*=}\"")
    else
        image_options+=("$1")
    fi
}

parse_arguments() {
    while (($#)); do
        case $1 in
        --) user_qemu_arguments=("${@:2}") && break ;;
        --bisect) bisect=yes ;;
        --dry-run) dry_run=yes install=no ;;
        -h | --help) usage && exit 0 ;;
        --no-install) install=no ;;
        --list-pmus | --list-defects | --list-hosts) listing=${1#--list-} ;;
        -*)
            takes_value "${1%%=*}" || die "unknown flag '$1'; see --help"
            if [[ $1 == *=* ]]; then
                set_flag "${1%%=*}" "${1#*=}"
            else
                set_flag "$1" "${2:-}"
                shift
            fi
            ;;
        *) add_image_option "$1" ;;
        esac
        shift
    done
}

# user_gave FLAG: whether it is among the QEMU arguments, with one dash or two.
user_gave() {
    [[ " ${user_qemu_arguments[*]} " == *\ ?(-)"$1 "* ]]
}
