# shellcheck shell=bash
# --host: the image as a guest of a real hypervisor, which itself runs on emulated hardware.
#
#   QEMU and the model  ->  Linux and KVM  ->  QEMU -accel kvm  ->  the image
#
# The inner QEMU has the command line of --pmu kvm. The host's console is the first serial port,
# and the guest's is relayed to the second.

declare -rA HOST_SUITES=([kvm]=trixie [kvm-5.10]=bullseye [kvm-6.1]=bookworm [kvm-6.12]=trixie
    [kvm-latest]=trixie-backports)
readonly HOST_MEMORY_MIB=1024 HOST_SILENCE_SECONDS=300 HOST_LINGER_SECONDS=30
# Each sample costs many exits, and an emulated exit is slow.
readonly HOST_SAMPLES=50
readonly HOST_CRASH='Oops|BUG: |Kernel panic|Internal error:|Unable to handle kernel|Panic on CPU'

host_kernel='' host_version='' host_label='' guest_qemu_version=''

list_hosts() {
    printf '%-12s %-24s %s\n' \
        kvm "x86_64 aarch64 riscv64" "The kernel of Debian 13, the stable release" \
        kvm-5.10 "x86_64 aarch64" "Linux 5.10, from Debian 11" \
        kvm-6.1 "x86_64 aarch64" "Linux 6.1, from Debian 12" \
        kvm-6.12 "x86_64 aarch64 riscv64" "Linux 6.12, from Debian 13" \
        kvm-latest "x86_64 aarch64 riscv64" "The newest kernel in Debian 13's backports" \
        xen x86_64 "Xen from Debian 13, with the image as a PVH guest" \
        KERNEL "x86_64 aarch64 riscv64" "Your own bzImage or Image; see --host-modules"
}

is_named_host() {
    [[ $host == xen || -n ${HOST_SUITES[$host]:-} ]]
}

# Before the PMU is chosen: gives --pmu its default, and refuses what cannot work.
plan_host() {
    is_named_host || [[ -f $host && -r $host ]] ||
        die "--host takes a readable kernel or a name from --list-hosts, not '$host'"
    [[ -z $host_modules ]] || ! is_named_host || die "--host-modules needs --host KERNEL"
    [[ $pmu != kvm ]] || die "--host boots a hypervisor in an emulator, so --pmu kvm cannot apply"
    [[ $firmware != tf-a ]] || die "--firmware tf-a cannot be a guest's firmware"
    : "${firmware:=none}" # a guest's firmware takes longer than the tests
    [[ $host != xen || $firmware == none ]] || die "--host xen boots the image directly, with no --firmware"
    if [[ $pmu == auto ]]; then
        case ${arch:=x86_64} in
        x86_64) pmu=amd-zen4 ;;
        aarch64) pmu=arm-brbe ;;
        riscv64) pmu=qemu ;;
        esac
    fi
    [[ ${arch:-x86_64} != x86_64 || $pmu == amd-* || $pmu == arm-* ]] ||
        die "QEMU emulates only AMD's virtualization, so --host on x86_64 needs --pmu amd-*"
    [[ $pmu != apple-* ]] || die "no host here can drive $pmu"
    [[ $arch-$host != riscv64-kvm-@(5.10|6.1) ]] || die "Debian has no $host for riscv64"
    [[ $host != xen || ($arch != @(aarch64|riscv64) && $pmu == amd-*) ]] ||
        die "--host xen runs only on x86_64"
}

host_components() {
    if [[ $host == xen ]]; then
        echo xen
    elif is_named_host; then
        echo "kvm-${HOST_SUITES[$host]}-$arch"
    else
        echo "host-$arch"
    fi
}

# Where Debian's kernel is not known by its package, it is known by the first thing that it prints.
ask_kernel_its_version() {
    compose_outer_machine
    command+=(-serial stdio -kernel "$host_kernel" -append "$(host_console) earlycon earlyprintk=serial")
    host_version=$(read_banner 'Linux version ([0-9]+\.[0-9]+(\.[0-9]+)?)')
    [[ -n $host_version ]] || die "--host: $host does not boot as a Linux kernel for $arch; is --arch right?"
}

prepare_host() {
    local folder=$cache/host-xen name=KVM beneath="modelled $profile"
    if is_named_host; then
        [[ $host == xen ]] || folder=$cache/host-kernel-${HOST_SUITES[$host]}/$arch
        host_kernel=$folder/vmlinuz host_modules=$folder/modules host_version=$(<"$folder/version")
    else
        host_kernel=$(readlink -f -- "$host")
        ask_kernel_its_version
    fi
    # An old KVM gives its guests no events on a PMU that is newer than it knows.
    if [[ $profile == arm-brbe ]] && in_range "$host_version" -5.16; then
        model_arguments=(version=v3p5 brbe=none "${model_arguments[@]}")
    fi
    if [[ $host == xen ]]; then
        name=Xen known_facts+=(pmu=xen host=xen "xen=$host_version" vendor=amd)
    else
        guest_qemu_version=$(<"$cache/host-tools/$arch/version")
        known_facts+=(pmu=kvm host=kvm "kernel=$host_version" "qemu=$guest_qemu_version"
            "mode=$(kvm_mode "$host_append")")
        [[ $arch != x86_64 ]] || known_facts+=(vendor=amd)
    fi
    [[ $backend == model ]] || beneath="qemu-tcg $qemu_version"
    host_label="$name $host_version on $beneath"
    image_options=("samples=$HOST_SAMPLES" "${image_options[@]}")
    known_facts+=("beneath=${profile:-qemu}")
    silence_limit=${PMUTEST_SILENCE:-$HOST_SILENCE_SECONDS} linger_seconds=$HOST_LINGER_SECONDS
}

host_console() {
    case $arch in
    x86_64) echo console=ttyS0 ;;
    aarch64) echo console=ttyAMA0 ;;
    riscv64) echo console=uart8250,mmio,0x10000000 ;;
    esac
}

compose_outer_machine() {
    local machine cpu cpus=${smp:-1}
    [[ $interfere != move && $host != xen ]] || ((cpus++)) # one to move to, or one for dom0
    case $arch in
    x86_64)
        # Five levels of nested paging only cost time.
        machine=q35 cpu=$("$model_info" qemu "$profile" | sed -n 's/^cpu=//p'),npt=on,la57=off
        ;;
    aarch64) machine=virt,virtualization=on,gic-version=3 cpu=max,pauth=off,sve=off,sme=off ;;
    # Without AIA, KVM offers its guests no overflow interrupt.
    riscv64) machine=virt,acpi=off,aia=aplic-imsic cpu=rv64,h=on,sscofpmf=on ;;
    esac
    command=("$program" -nodefaults -no-reboot -display none -nic none -accel tcg
        -M "$machine" -cpu "$cpu" -smp "$cpus" -m "$HOST_MEMORY_MIB")
    [[ $arch != riscv64 ]] || command+=(-bios "$(opensbi_file)")
}

# add_module NAME: after those that it depends on. A module that is not there may be built in.
add_module() {
    local file dependency copy=$scratch/host/job/$1.ko
    file=$(find -H "$host_modules" -type f -regex ".*/${1//[-_]/[-_]}\.ko\(\.xz\|\.zst\|\.gz\)?" -print -quit)
    [[ -n $file && ! -e $copy ]] || return 0
    zstd -qdcf -- "$file" >"$copy" || die "--host-modules: cannot unpack $file"
    for dependency in $(grep -zaoPm 1 '^depends=\K.*' "$copy" | tr ',\0' '  '); do
        add_module "$dependency"
    done
    echo "$1" >>"$scratch/host/job/modules"
}

# Copies each file that the command names to the same path in the host.
add_named_files() {
    local argument path parts
    for argument in "${command[@]:1}"; do
        argument=${argument//,,/$'\1'}
        IFS=, read -ra parts <<<"$argument"
        for path in "${argument//$'\1'/,,}" "${parts[@]#*=}"; do
            path=${path//$'\1'/,}
            [[ ! -f $path ]] || install -D -- "$path" "$scratch/host/$(realpath -s -- "$path")"
        done
    done
}

shell_words() {
    printf "'%s' " "${@//\'/\'\\\'\'}"
}

compose_kvm_guest() {
    local backend=kvm program=/usr/bin/qemu-system-$arch qemu_version=$guest_qemu_version
    compose_command unpaced "$@"
    [[ $(kvm_mode "$host_append") != nested ]] || command+=(-M virtualization=on)
    command+=(-L /usr/share/qemu -L /usr/share/seabios)
    add_named_files
    add_interference "$scratch/host"
    echo "mkdir -p $(shell_words "$PWD") && cd $(shell_words "$PWD") && exec $(shell_words "${command[@]}")" \
        >"$scratch/host/job/command"
    install "$root/tools/hosts/kvm-init" "$scratch/host/init"
    if [[ -n $host_modules ]]; then
        add_module kvm
        [[ $arch != x86_64 ]] || add_module kvm-amd
    fi
}

# pack_initramfs TOOLS: those, and then what was put under $scratch/host.
pack_initramfs() {
    (cd "$scratch/host" && find . | cpio --quiet -o -H newc -R 0:0) | cat "$1" - >"$scratch/initramfs" ||
        die "cannot write the host's files under $scratch"
}

# nowatchdog: the NMI watchdog would keep a counter.
# perf_cpu_time_max_percent: an emulated interrupt is so slow that perf would throttle the guest's.
host_command_line() {
    echo "$(host_console) quiet panic=-1 nowatchdog mitigations=off cryptomgr.notests" \
        "init_on_alloc=0 sysctl.kernel.perf_cpu_time_max_percent=0 $host_append"
}

# compose_host IMAGE-OPTION...
compose_host() {
    mkdir -p "$scratch/host/job"
    : >"$scratch/host/job/modules"
    cp "$root/tools/hosts/relay" "$scratch/host/job"
    if [[ $host == xen ]]; then
        compose_xen "$@"
    else
        compose_kvm_guest "$@"
        pack_initramfs "$cache/host-tools/$arch/tools.cpio"
        compose_outer_machine
        command+=(-kernel "$host_kernel" -initrd "$scratch/initramfs" -append "$(host_command_line)")
    fi
    command+=(-serial "file:$scratch/host-console")
    if [[ $arch == riscv64 ]]; then
        command+=(-chardev "stdio,id=guest" -device "pci-serial,chardev=guest")
    else
        command+=(-serial stdio)
    fi
    if [[ $backend == model ]]; then
        model_arguments=(hypervisor=on "${model_arguments[@]}")
        command+=(-plugin "$(plugin_argument)")
    else
        command+=(-icount "shift=0,sleep=off")
    fi
}

show_host_console() {
    tr -d '\r\0\033' <"$scratch/host-console" | sed "$1" | sed 's/^/  host| /' >&2
}

# After the boot: what the host has to say. A crash outranks whatever the image found.
report_host() {
    local console=$scratch/host-console traced
    [[ -f $console ]] || return 0
    if [[ -n $host_log ]]; then
        partial_for "$host_log"
        cat -- "$console" >"$partial" || die "cannot write $host_log"
        publish "$partial" "$host_log"
    fi
    if grep -aqE "$HOST_CRASH" "$console"; then
        say "the host crashed; its console:"
        show_host_console '/^host: starting the guest/,$!{/\] /!d}'
        problem="crash: the host crashed"
    elif grep -aq '^host: cannot run a guest' "$console"; then
        die "the $(sed -n 's/\r//g; s/^host: \(cannot run a guest\)/host \1/p' "$console")"
    elif [[ -z $end_status ]] || grep -aq 'WARNING: ' "$console"; then
        say "the host's console:"
        show_host_console ''
    fi
    traced=$(sed -n 's/^host: traced \([1-9][0-9]*\).*/\1/p' "$console")
    if [[ -n $traced && $arch == riscv64 ]]; then
        say "by the host's own trace, KVM answered $traced SBI calls"
    elif [[ -n $traced ]]; then
        say "by the host's own trace, KVM answered $traced accesses to PMU registers"
    fi
}
