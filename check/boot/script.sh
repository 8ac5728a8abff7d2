#!/bin/bash
# Register scripts, from a file and at the prompt, and the accesses that a failed case prints.
. "$(dirname "$0")/../lib.sh"
script=$scratch/test.pmu

# given RUNNER-ARGUMENT... <<<SCRIPT
given() {
    cat >"$script"
    boot --firmware none --script "$script" "$@"
}

# 120 instructions of the branchy workload hold 85 or 86 branches, and the interrupt is one more.
boot --pmu intel-skylake --skid 120 --firmware u-boot --script docs/examples/excess.pmu
expect_case script.file pass
expect_out '# \| IA32_PMC0 = 0x5[67] \(8[67]\)'
expect "the example has at most 15 lines" between "$(wc -l <docs/examples/excess.pmu)" 1 15

given --pmu amd-zen4 --smp 2 <<'END'
repeat 3
  write PERF_CTR0 7
  cpu 1
  expect PERF_CTR0 0
  cpu 0
end
expect PERF_LEGACY_CTR0 8
write CR4.PCE 0
expect RDPMC0 faults at user
write 0xc0010201 -1
read RDPMC0
read PERF_CTR0 at user
END
expect_status 1
expect_out 'line 7: expected 0x8, read 0x7 from PERF_LEGACY_CTR0'
expect_out '# \| RDPMC0 = 0xffffffffffff '
expect_out 'line 12: expected no fault, but reading PERF_CTR0 in ring 3 faulted to ring 0'
expect_no_out 'line (4|9):'

given --pmu intel-skylake <<<$'read IA32_PMC0\nwrite IA32_PMC9 1\nload mine absent.bin'
expect_status 2
expect_out "line 2: expected a register of this architecture, found 'IA32_PMC9'"
expect_no_out 'IA32_PMC0 ='
given --pmu intel-skylake <<<$'read IA32_PMC0\nload mine absent.bin'
expect_status 2
expect_out 'line 2: cannot load absent.bin: '
given --pmu arm-biglittle <<<$'read PMCR_EL0\nread PMCR_EL0 at EL2'
expect_status 2
expect_out 'line 2: the image runs in EL1, so it cannot reach EL2'
expect_no_out 'PMCR_EL0 ='

# assemble ARCH SOURCE: a loop of 3 instructions, as $scratch/my code.bin.
assemble() {
    "$1-linux-gnu-as" -o "$scratch/code.o" <<<"$2" &&
        "$1-linux-gnu-objcopy" -O binary "$scratch/code.o" "$scratch/my code.bin"
}

assemble x86_64 '1: nop; dec %rdi; jnz 1b; ret'
given --pmu intel-skylake <<'END'
load mine my code.bin
write IA32_FIXED_CTR_CTRL 2
write IA32_PERF_GLOBAL_CTRL 0x100000000
run mine 1000 at user
expect IA32_FIXED_CTR0 3001..3010
END
expect_case script.file pass

assemble aarch64 '1: nop; subs x0, x0, #1; b.ne 1b; ret'
given --pmu arm-brbe <<'END'
load mine my code.bin
write PMEVTYPER0_EL0 0x80000008
write PMEVCNTR0_EL0 -2000
write PMINTENSET_EL1 1
write PMCNTENSET_EL0 1
expect interrupts 0 within 1000
run mine 1000 at EL0
expect PMEVCNTR0_EL0 1001..1010
expect interrupts 1
write PMCR_EL0 0 at EL0 faults to EL1 cause 0x18
write PMINTENSET_EL1 0 at EL0 faults cause 0
END
expect_case script.file pass

assemble riscv64 '1: nop; addi a0, a0, -1; bnez a0, 1b; ret'
given --arch riscv64 --pmu qemu <<'END'
load mine my code.bin
call sbi_pmu_counter_config_matching 3 1 0x86 2 returns SBI_SUCCESS 3
read hpmcounter3
run mine 100000
expect hpmcounter3 gained 300001..302000
call sbi_pmu_counter_start 3 1 returns SBI_ERR_ALREADY_STARTED
END
expect_case script.file pass

# The accesses ahead of a failure are a script, and it shows the same defect.
boot --pmu intel-skylake --firmware none --defect intel-no-sign-extension run=registers.sign_extension
expect_out '# \| write IA32_PMC0 0x80000000$'
expect_out '# \| read IA32_A_PMC0  # 0x80000000$'
grep '# | ' "$out" >"$scratch/trace"
given --pmu intel-skylake --defect intel-no-sign-extension <"$scratch/trace"
expect_out 'IA32_A_PMC0 = 0x80000000 '
given --pmu intel-skylake <"$scratch/trace"
expect_out 'IA32_A_PMC0 = 0xffff80000000 '

boot --pmu arm-brbe --firmware none --defect arm-user-access-open run=control.user_access
expect_out '# \| read PMCR_EL0 at EL0  # 0x'
boot --pmu arm-brbe --firmware none --defect arm-filter-u-ignored run=filter.general
expect_out '# \| run [a-z]+ [0-9]+ at EL0$'
expect_out '# \| write PMCNTENCLR_EL0 '

run bash -c "printf 'write PMSELR_EL0 3\\r\\nread PMSELR_EL0' | ./run-qemu.sh --pmu arm-brbe prompt"
expect_status 0
expect_out 'PMSELR_EL0 = 0x3 '

# Types each line once the image has asked for it.
type_lines() {
    local line typed=0 deadline=$((SECONDS + 100))
    for line; do
        until (($(grep -Eac 'pmutest> |\.\.\. ' "$scratch/serial") > typed || SECONDS > deadline)); do
            sleep 0.1
        done
        printf '%b\r' "$line"
        typed=$((typed + 1))
    done
}

converse() {
    : >"$scratch/serial"
    type_lines "$@" | timeout 120 bash -c "exec $qemu_command" >"$scratch/serial"
    tr -d '\r' <"$scratch/serial"
}

TMPDIR=$scratch boot --pmu arm-brbe --firmware none --dry-run prompt
qemu_command=$(<"$out")
run converse 'write PMSELR_EL0 6\b5' 'nonsense' 'repeat 2' 'read PMSELR_EL0' 'end' \
    'expect PMSELR_EL0 5' 'quit'
expect_out "# note line 2: expected write, read.*found 'nonsense'"
expect_equal "the repeat reads twice" "$(grep -c 'PMSELR_EL0 = 0x5 ' "$out")" 2
expect_case script.prompt pass
