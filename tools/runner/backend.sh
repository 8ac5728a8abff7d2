# shellcheck shell=bash
# Where the PMU comes from: KVM, stock QEMU or the model.

readonly DEFAULT_X86_PROFILE=intel-skylake DEFAULT_ARM_PROFILE=arm-brbe
readonly STOCK_EXPLORE_STEPS=1500

backend='' profile='' backend_reason='' program='' qemu_version=''

build_components() {
    builds_from_source || return 0
    echo -n "pmutool image-${arch:-x86_64}"
    [[ $backend != model ]] || echo -n " model"
}

# A host needs what only a recent QEMU emulates, whoever's PMU it runs on.
uses_model_qemu() {
    [[ $backend == model || -n $host ]]
}

run_components() {
    local target=${arch:-x86_64}
    if [[ -z $qemu ]]; then
        if uses_model_qemu; then echo -n "model-qemu-$target "; else echo -n "qemu-$target "; fi
    fi
    if [[ $firmware =~ ^(edk2|u-boot)$ ]]; then
        echo -n "$firmware-$target "
    elif [[ $firmware == tf-a ]]; then
        echo -n "tf-a "
    elif [[ $target == riscv64 ]]; then
        echo -n "default-opensbi "
    fi
    [[ -z $host ]] || echo -n "$(host_components) "
    [[ $opensbi != system ]] || echo -n "opensbi "
    ! boots_from_disk || echo -n disk
}

prepare_model_info() {
    backend=model
    ! builds_from_source || need model
    make_products host/pmumodel-info
}

list_pmus() {
    prepare_model_info
    printf '%-22s %-8s %s\n' \
        auto any "KVM if this machine has it and a PMU; otherwise the model on x86_64, qemu elsewhere" \
        kvm "$(uname -m)" "This machine's PMU, through KVM" \
        qemu any "Stock QEMU, which has a PMU on aarch64 and riscv64"
    "$model_info" profiles | sort | awk -F '\t' '{ printf "%-22s %-8s Modelled: %s\n", $1, $2, $4 }'
}

list_defects() {
    prepare_model_info
    "$model_info" defects | sort | awk -F '\t' '{ printf "%-32s %s [%s]\n", $1, $3, $2 }'
}

profile_arch() {
    "$model_info" profiles | awk -F '\t' -v name="$1" '$1 == name { print $2 }'
}

# The architecture's usual profile, unless the chosen defect needs another.
default_profile() {
    local usual=$DEFAULT_X86_PROFILE candidates=() candidate
    [[ $arch != aarch64 ]] || usual=$DEFAULT_ARM_PROFILE
    IFS=, read -ra candidates < <("$model_info" defects |
        awk -F '\t' -v name="$defect" '$1 == name { print $2 }') || true
    if [[ " ${candidates[*]} " != *" $usual "* ]]; then
        for candidate in "${candidates[@]}"; do
            [[ -z $arch || $arch == "$(profile_arch "$candidate")" ]] && usual=$candidate && break
        done
    fi
    echo "$usual"
}

# What the user gave comes later, and so prevails.
bring_what_defects_need() {
    local argument needs need
    for argument in "${model_arguments[@]}"; do
        [[ $argument == defect=* ]] || continue
        read -ra needs < <("$model_info" needs "${argument#defect=}") || continue
        ((${#needs[@]} == 0)) || say "${argument#defect=} shows only with ${needs[*]#+}"
        for need in "${needs[@]}"; do
            case $need in
            --smp=*) : "${smp:=${need#*=}}" ;;
            --*) ;; # the default already
            +*) image_options=("${need#+}" "${image_options[@]}") ;;
            *) model_arguments=("$need" "${model_arguments[@]}") ;;
            esac
        done
    done
}

# Under -icount the clock counts instructions, so the explorer's limit on time does not bind.
shorten_exploration() {
    [[ $backend == qemu && $arch != x86_64 && ${image_options[*],,} != *run=*explore* ]] || return 0
    image_options=("steps=$STOCK_EXPLORE_STEPS" "${image_options[@]}")
}

use_model() {
    local implied
    [[ $arch != riscv64 ]] || die "the model has no RISC-V PMU; use --pmu qemu"
    prepare_model_info
    profile=${1:-$(default_profile)}
    implied=$(profile_arch "$profile")
    [[ -n $implied ]] || die "unknown PMU '$profile'; --list-pmus lists them"
    [[ ${arch:=$implied} == "$implied" ]] || die "$profile is a PMU for $implied, not for $arch"
    bring_what_defects_need
    "$model_info" check "profile=$profile" "${model_arguments[@]}" || exit "$STATUS_USAGE"
}

choose_automatically() {
    if ((${#model_arguments[@]})); then
        backend_reason="${model_arguments[0]} needs the model"
        use_model
        return
    fi
    : "${arch:=x86_64}"
    backend_reason=$(kvm_obstacle)
    if [[ $firmware == tf-a ]]; then
        backend=qemu backend_reason="only QEMU emulates EL3"
    elif [[ -z $backend_reason ]]; then
        backend=kvm backend_reason="this machine has KVM and a PMU"
    elif [[ $arch == "$(uname -m)" && -e /dev/kvm ]] && host_has_pmu; then
        die "$backend_reason; or choose an emulated PMU from --list-pmus"
    elif [[ $arch != x86_64 ]]; then
        backend=qemu
    elif [[ -n $qemu ]]; then
        die "--qemu: $backend_reason; to load the model into that QEMU, add --pmu $DEFAULT_X86_PROFILE"
    else
        use_model
    fi
}

plan_tf_a() {
    [[ ${arch:=aarch64} == aarch64 ]] || die "--firmware tf-a needs --arch aarch64"
    [[ $pmu == @(auto|qemu) && ${#model_arguments[@]} == 0 ]] ||
        die "--firmware tf-a needs --pmu qemu: neither KVM nor the model has a real EL3"
}

choose_backend() {
    local obstacle
    [[ -n $host || -z $host_modules$host_append$host_log ]] ||
        die "--host-modules, --host-append and --host-log need --host"
    [[ -z $host ]] || plan_host
    : "${firmware:=edk2}"
    [[ $firmware != tf-a ]] || plan_tf_a
    [[ $pmu != kvm ]] || : "${arch:=$(uname -m)}"
    case $pmu in
    auto) choose_automatically ;;
    kvm | qemu)
        ((${#model_arguments[@]} == 0)) ||
            die "${model_arguments[0]} needs a modelled PMU, not --pmu $pmu; see --list-pmus"
        backend=$pmu arch=${arch:-x86_64}
        [[ $pmu == qemu ]] || obstacle=$(kvm_obstacle)
        [[ -z ${obstacle:-} ]] || die "--pmu kvm: $obstacle"
        ;;
    *) use_model "$pmu" ;;
    esac
    [[ -z $interfere ]] || plan_interference
}

# Installs and builds what the chosen backend needs, and finds its QEMU.
prepare_backend() {
    local components products=("$arch/pmutest.efi" host/pmutool)
    [[ -z $opensbi || $arch == riscv64 ]] || die "--opensbi needs --arch riscv64"
    read -ra components <<<"$(run_components) $(build_components)"
    need "${components[@]}"
    [[ $firmware != none ]] || products[0]=$(direct_image "$arch")
    [[ $backend != model ]] || products+=(host/pmumodel.so)
    make_products "${products[@]}"

    program=qemu-system-$arch
    ! uses_model_qemu || [[ ! -d $cache/qemu ]] || program=$cache/qemu/bin/$program
    program=${qemu:-$program}
    [[ $("$program" --version 2>&1 </dev/null) =~ version\ ([0-9]+\.[0-9]+(\.[0-9]+)?) ]] ||
        die "'$program --version' names no QEMU version"
    qemu_version=${BASH_REMATCH[1]}
    [[ $backend != model ]] || in_range "$qemu_version" 11.1- ||
        die "the model needs QEMU 11.1, and $program is $qemu_version; leave out --qemu"
    if [[ -n $host ]]; then
        prepare_host
    elif [[ $backend == kvm ]]; then
        inspect_kvm_host
    elif [[ $firmware == tf-a ]]; then
        known_facts+=("tfa=$(<"$cache/tf-a/version")")
    fi
}

backend_label() {
    [[ -z $host ]] || { echo "$host_label" && return; }
    case $backend in
    model) echo "modelled:$profile" ;;
    qemu) echo "qemu-tcg:$qemu_version" ;;
    kvm) echo kvm ;;
    esac
}

announce_backend() {
    local why=${backend_reason:+, because $backend_reason}
    if [[ -n $host ]]; then
        say "using $host_label: the hypervisor is real, and its figures say nothing about silicon"
        return
    fi
    case $backend in
    model) say "the PMU is modelled ($profile)$why; its figures say nothing about silicon" ;;
    qemu) say "using stock QEMU $qemu_version on $arch$why; its figures are emulated" ;;
    kvm) say "using this machine's PMU through KVM$why" ;;
    esac
}

# compose_run IMAGE-OPTION...: the command of the outermost machine.
compose_run() {
    if [[ -n $host ]]; then
        compose_host "$@"
    else
        compose_command "$@"
        add_interference
    fi
}
