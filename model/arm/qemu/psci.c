/* QEMU answers PSCI itself, so a call is bent by changing its arguments on the way. */
#include "model/arm/qemu/psci.h"

#include "model/arm/cpu/cpu.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/reset.h"

#define PSCI_CPU_OFF 0x84000002
#define PSCI_SYSTEM_RESET 0x84000009
#define HVC_0 0xd4000002
#define SMC_0 0xd4000003
#define PSCI_FEATURES 0x8400000a
#define PSCI_CPU_ON 0xc4000003
#define AFFECTED_MPIDR 1
#define ABSENT_MPIDR 0xffffff

MODEL_DEFECT_WITH(stays_off, "arm-cpu-stays-off", ARM_PROFILES, "--smp=3",
                  "PSCI CPU_ON reports success for CPU 1, which never starts");
MODEL_DEFECT_WITH(refused, "arm-cpu-on-refused", ARM_PROFILES, "--smp=3",
                  "Firmware lists CPU 1, but PSCI CPU_ON does not know it");

static void on_call(unsigned vcpu, void *unused)
{
    (void)vcpu, (void)unused;
    if (cpu_read(REG_X0) != PSCI_CPU_ON || cpu_read(REG_X0 + 1) != AFFECTED_MPIDR)
        return;
    /* Asking whether CPU_ON exists returns 0 and does nothing. */
    if (stays_off.active)
        cpu_write(REG_X0, PSCI_FEATURES);
    cpu_write(REG_X0 + 1, stays_off.active ? PSCI_CPU_ON : ABSENT_MPIDR);
}

void psci_instrument(struct qemu_plugin_insn *insn, uint32_t instruction)
{
    if ((stays_off.active || refused.active) && (instruction == HVC_0 || instruction == SMC_0))
        qemu_plugin_register_vcpu_insn_exec_cb(insn, on_call, QEMU_PLUGIN_CB_RW_REGS_PC, NULL);
}

void psci_served(struct arm_cpu *cpu)
{
    /* Any call that returns has put its result there. */
    uint64_t function = cpu_read(REG_X0);

    if (function == PSCI_CPU_OFF || function == PSCI_SYSTEM_RESET) {
        cpu_reset(cpu->index);
        return;
    }
    firmware_serve_call(cpu);
    cpu->tally.count[cpu->has_el2 ? OCC_SMC : OCC_HVC]++;
    counters_settle(cpu);
}
