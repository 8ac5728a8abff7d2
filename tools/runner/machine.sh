# shellcheck shell=bash
# QEMU's command line. The user's arguments come last, where QEMU lets them override these.

readonly MEMORY_MIB=256 MEMORY_MIB_PER_CPU=4
readonly RISCV_FLASH_BASE=0x20000000 RISCV_FLASH_SIZE=32M
# QEMU's PVH loader has 4 KiB for it, and does not check.
readonly LONGEST_COMMAND_LINE=2000

command=()

firmware_kind() {
    if [[ $firmware =~ ^(edk2|u-boot|none)$ ]]; then
        echo "$firmware"
    elif [[ $firmware == tf-a ]]; then
        echo u-boot
    elif grep -aq 'U-Boot 20[0-9][0-9]' -- "$firmware"; then
        echo u-boot
    else
        echo edk2
    fi
}

firmware_file() {
    case $firmware-$arch in
    edk2-*) find_edk2 "$arch" ;;
    u-boot-x86_64) echo /usr/lib/u-boot/qemu-x86_64/u-boot.rom ;;
    u-boot-aarch64) echo /usr/lib/u-boot/qemu_arm64/u-boot.bin ;;
    u-boot-riscv64) echo /usr/lib/u-boot/qemu-riscv64_smode/u-boot.bin ;;
    tf-a-aarch64) echo "$cache/tf-a/flash.bin" ;;
    *) readlink -f -- "$firmware" ;;
    esac
}

# The user's -bios, or else what --opensbi chooses.
opensbi_file() {
    local file=/usr/lib/riscv64-linux-gnu/opensbi/generic/fw_dynamic.bin previous='' argument
    case $opensbi in
    '') file=$(first_file "$cache/firmware$file") || file=default ;;
    system) ;;
    *) file=$(readlink -f -- "$opensbi") ;;
    esac
    for argument in "${user_qemu_arguments[@]}"; do
        [[ $previous != ?(-)-bios ]] || file=$argument
        previous=$argument
    done
    echo "$file"
}

add_machine_and_cpu() {
    local machine cpu cpus=1 key value
    case $arch in
    x86_64) machine=pc,vmport=off cpu=Skylake-Client,check=off ;;
    aarch64) machine=virt,gic-version=3 cpu=max,pauth-impdef=on ;;
    riscv64) machine=virt cpu=rv64,sscofpmf=on ;;
    esac
    [[ " ${user_qemu_arguments[*]}" != *[\ =]microvm* ]] || machine=microvm # which has no vmport
    if [[ $arch == riscv64 ]] && in_range "$qemu_version" 8.0-; then
        machine+=,acpi=off
    fi
    if [[ $arch == riscv64 ]] && in_range "$qemu_version" 10.0-; then
        cpu+=,ssctr=on
    fi
    if [[ $backend == kvm ]]; then
        machine=${machine/gic-version=3/gic-version=host} cpu=host
        [[ $arch == riscv64 ]] || cpu+=,pmu=on
    elif [[ $backend == model ]]; then
        while IFS='=' read -r key value; do
            case $key in
            cpu) cpu=$value ;;
            machine) machine+=${value:+,$value} ;;
            smp) cpus=$value ;;
            esac
        done < <("$model_info" qemu "$profile")
    fi
    cpus=${smp:-$cpus}
    local memory=$((MEMORY_MIB + MEMORY_MIB_PER_CPU * cpus))
    # TF-A loads U-Boot 512 MiB into memory.
    [[ $firmware != tf-a ]] || machine+=,secure=on,virtualization=on memory=1024
    command+=(-M "$machine" -cpu "$cpu" -smp "$cpus" -m "$memory")
}

plugin_argument() {
    local argument
    printf 'file=%s,profile=%s' "$(qemu_quote "$build/host/pmumodel.so")" "$profile"
    for argument in "${model_arguments[@]}"; do
        printf ',%s' "$(qemu_quote "$argument")"
    done
}

add_accelerator() {
    if [[ $backend == kvm ]]; then
        user_gave -accel || command+=(-accel kvm)
        return
    fi
    user_gave -accel || command+=(-accel tcg)
    if [[ $backend == model ]]; then
        command+=(-plugin "$(plugin_argument)")
    elif [[ $arch != x86_64 ]]; then
        # QEMU counts instructions only with -icount.
        command+=(-icount shift=0)
    elif user_gave -icount; then
        say "OVMF takes about a minute to boot with -icount"
    fi
    # QEMU logs a triple fault with the resets.
    user_gave -d || user_gave -D || command+=(-d cpu_reset -D "$scratch/resets")
}

add_flash() {
    command+=(-drive "if=pflash,format=raw,unit=$1,readonly=$2,file=$(qemu_quote "$3")")
}

add_riscv_edk2() {
    local code=$1 variables=$scratch/variables.fd
    : >"$variables"
    if in_range "$qemu_version" 8.1-; then
        if [[ $firmware != edk2 ]]; then
            code=$scratch/code.fd
            cat -- "$1" >"$code" && truncate -s "$RISCV_FLASH_SIZE" "$code"
        fi
        add_flash 0 on "$code"
    else
        # Older QEMU enters the payload at the second flash, where edk2 keeps its variables. Jump
        # back to the first (auipc t0, -0x2000; jr t0); edk2 then formats the store.
        printf '\x97\x02\x00\xfe\x67\x80\x02\x00' >"$variables"
        command+=(-device "loader,force-raw=on,addr=$RISCV_FLASH_BASE,file=$(qemu_quote "$code")")
    fi
    truncate -s "$RISCV_FLASH_SIZE" "$variables"
    add_flash 1 off "$variables"
}

# add_described_flash LINES: from describe_flash. The template of the variables is never written.
add_described_flash() {
    local parts
    mapfile -t parts <<<"$1"
    [[ $arch != riscv64 ]] || add_opensbi
    command+=(-drive "if=pflash,unit=0,readonly=on,format=${parts[1]},file=$(qemu_quote "${parts[0]}")"
        -drive "if=pflash,unit=1,snapshot=on,format=${parts[3]},file=$(qemu_quote "${parts[2]}")"
        -boot "menu=on,splash-time=0")
}

add_opensbi() {
    # KVM is itself the SBI.
    if [[ $backend == kvm ]]; then command+=(-bios none); else command+=(-bios "$(opensbi_file)"); fi
}

add_firmware() {
    local file kind
    file=$(firmware_file) kind=$(firmware_kind)
    if [[ $firmware == edk2 && $file == *$'\n'* ]]; then
        add_described_flash "$file"
        return
    fi
    if [[ $arch-$backend-$firmware == riscv64-kvm-u-boot ]]; then
        file=${file%/*}/uboot.elf # KVM enters a flat binary at an address that U-Boot does not expect
    fi
    if [[ $kind == u-boot && $firmware != tf-a ]]; then
        # Skip the countdown, which is most of U-Boot's boot time, in a private copy.
        sed 's/bootdelay=2/bootdelay=0/' "$file" >"$scratch/u-boot.bin"
        file=$scratch/u-boot.bin
    fi
    if [[ $arch == riscv64 ]]; then
        add_opensbi
        if [[ $kind == u-boot ]]; then command+=(-kernel "$file"); else add_riscv_edk2 "$file"; fi
    elif [[ $arch == x86_64 && ${file##*/} == *CODE* ]]; then
        add_flash 0 on "$file"
    else
        command+=(-bios "$file")
    fi
}

boots_from_disk() {
    [[ $firmware != none ]] && { [[ $(firmware_kind) == u-boot ]] || has_files; }
}

# add_direct_boot IMAGE-OPTION...
add_direct_boot() {
    local line=$*
    case $arch in
    x86_64) user_gave -bios || command+=(-bios qboot.rom) ;; # only loads, and sooner than SeaBIOS
    riscv64) add_opensbi ;;
    esac
    command+=(-kernel "$build/$(direct_image "$arch")")
    if has_files || ((${#line} > LONGEST_COMMAND_LINE)); then
        make_initrd "$scratch/initrd" "$@"
        command+=(-initrd "$scratch/initrd")
    else
        command+=(-append "$line")
    fi
}

# compose_command IMAGE-OPTION...
compose_command() {
    local label options
    label=$(backend_label)
    [[ $label != *' '* ]] || label=\"$label\"
    options=(after=poweroff "label=$label" "$@")
    command=("$program" -nodefaults -no-reboot -display none -nic none -serial stdio)
    add_machine_and_cpu
    add_accelerator
    [[ $firmware == none ]] || add_firmware
    if [[ $firmware == none ]]; then
        add_direct_boot "${options[@]}"
    elif boots_from_disk; then
        make_boot_disk "$scratch/disk.img" "${options[@]}"
        command+=(-drive "if=none,id=pmutest,format=raw,file=$(qemu_quote "$scratch/disk.img")"
            -device "virtio-blk-pci,drive=pmutest,bootindex=0" -boot "menu=on,splash-time=0")
    else
        command+=(-kernel "$build/$arch/pmutest.efi" -append "${options[*]}")
    fi
    command+=("${user_qemu_arguments[@]}")
}
