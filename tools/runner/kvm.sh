# shellcheck shell=bash
# This machine as a KVM host: whether it can lend a guest a PMU, and what to change if it should.

# kvm_mode KERNEL-COMMAND-LINE: how KVM virtualizes the PMU, for the known lists.
kvm_mode() {
    if [[ $arch == x86_64 ]]; then
        [[ $1 =~ enable_mediated_pmu(=[1yY]|\ |$) ]] && echo mediated || echo emulated
    elif [[ $1 =~ kvm[-_]arm\.mode=(nvhe|nested|protected) ]]; then
        echo "${BASH_REMATCH[1]}"
    else
        echo default
    fi
}

# is_on FILE: a switch of the kernel's, which reads as 1 or Y.
is_on() {
    grep -qsx '[1Y]' "$@"
}

host_has_pmu() {
    local devices=/sys/bus/event_source/devices
    [[ -e $devices/cpu || -e $devices/cpu_core ]] || compgen -G "$devices/*/cpus" >/dev/null
}

# Prints why KVM cannot give a guest a PMU here, if so.
kvm_obstacle() {
    if [[ $arch != "$(uname -m)" ]]; then
        echo "KVM cannot run $arch on this $(uname -m) machine"
    elif [[ ! -e /dev/kvm ]]; then
        echo "there is no /dev/kvm"
    elif ! host_has_pmu; then
        echo "this machine's kernel has found no PMU to lend (if it is a guest, give it one)"
    elif [[ ! -r /dev/kvm || ! -w /dev/kvm ]]; then
        echo "you may not open /dev/kvm (join the group kvm)"
    elif [[ -e /sys/module/kvm/parameters/enable_pmu ]] && ! is_on /sys/module/kvm/parameters/enable_pmu; then
        echo "KVM's PMU is off (load kvm with enable_pmu=1; it stays off on hybrid CPUs)"
    fi
}

# Gives the known lists this host's facts, and says which of its settings will fail cases.
inspect_kvm_host() {
    local settings
    settings=$(</proc/cmdline)
    ! is_on /sys/module/kvm_*/parameters/enable_mediated_pmu || settings+=" enable_mediated_pmu=1"
    known_facts+=(host=kvm "kernel=$(uname -r | grep -oE '^[0-9]+(\.[0-9]+)+')" "mode=$(kvm_mode "$settings")")
    if [[ $arch == x86_64 ]]; then
        grep -q GenuineIntel /proc/cpuinfo && known_facts+=(vendor=intel) || known_facts+=(vendor=amd)
    fi
    if is_on /proc/sys/kernel/nmi_watchdog && [[ $(kvm_mode "$settings") != mediated ]]; then
        say "the NMI watchdog holds a counter, so cases that use them all will fail;" \
            "as root: sysctl kernel.nmi_watchdog=0"
    fi
    if is_on /sys/module/kvm/parameters/ignore_msrs; then
        say "KVM ignores accesses that should fault, so register cases will fail;" \
            "as root: echo 0 >/sys/module/kvm/parameters/ignore_msrs"
    fi
}
