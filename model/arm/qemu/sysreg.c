#include "model/arm/qemu/sysreg.h"

#include "model/arm/pmu/apple.h"
#include "model/arm/pmu/brbe.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/fine_grained_traps.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/pmuv3_registers.h"
#include "model/arm/qemu/block.h"
#include "model/arm/qemu/exception.h"
#include "model/arm/qemu/identity.h"
#include "model/arm/qemu/translate.h"
#include "model/arm/spe/spe.h"

static const struct register_group *const groups[] = {
    &pmuv3_registers,     &el2_registers,      &brbe_registers,
    &apple_registers,     &identity_registers, &exception_registers,
    &interrupt_registers, &fgt_registers,      &spe_registers,
};

/* Small enough to be a callback's argument. */
union site {
    struct {
        uint64_t instruction : 32;
        uint64_t offset : 12;
        uint64_t index : 12;
        uint64_t group : 7;
        uint64_t is_alone : 1; /* in its block, as every stepped instruction is */
    };
    void *argument;
};

static unsigned name_in(uint32_t instruction)
{
    return (unsigned)bit_field(instruction, 20, 5);
}

static struct access decode_access(uint32_t instruction)
{
    struct access access = {name_in(instruction), instruction & BIT64(21), instruction & 0x1f, 0};

    if (!access.is_read && access.rt != XZR)
        access.value = cpu_read(REG_X0 + access.rt);
    return access;
}

static bool needs_following(const struct arm_cpu *cpu, const struct register_group *group,
                            const struct access *access, enum verdict verdict)
{
    if (verdict != ACCESS_ALLOWED && verdict != ACCESS_SHARED)
        return true;
    if (access->is_read)
        return false;
    return group->is_inert ? !group->is_inert(cpu, access) : access->value != 0;
}

/* A read sees the counts before its own instruction; a write takes effect after it has retired. */
static void carry_out(struct arm_cpu *cpu, const struct register_group *group,
                      const struct access *access, unsigned index)
{
    if (access->is_read) {
        block_retire_to(cpu, index);
        counters_settle(cpu);

        uint64_t value = group->read(cpu, access->name);

        if (access->rt != XZR)
            cpu_write(REG_X0 + access->rt, value);
        block_retire_to(cpu, index + 1);
    } else {
        block_retire_to(cpu, index + 1);
        counters_settle(cpu);
        group->write(cpu, access);
        counters_refresh(cpu);
    }
}

static void on_access(unsigned vcpu, void *argument)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];
    union site site = {.argument = argument};
    const struct register_group *group = groups[site.group];
    struct access access = decode_access(site.instruction);

    block_watch_host(cpu);
    if (!translate_is_following())
        cpu_set_el(cpu, cpu_current_el());

    enum verdict verdict = fgt_apply(cpu, &access, group->check(cpu, &access));

    if (verdict == ACCESS_NATIVE)
        return;

    bool stepping = site.is_alone && cpu_is_stepping();
    uint64_t pc = (cpu_read(REG_PC) & ~PAGE_OFFSET_MASK) | site.offset;

    /* The step is over: QEMU takes its exception instead of running this instruction. */
    if (stepping && !(cpu_read(REG_PSTATE) & PSTATE_SS))
        return;
    if (!translate_is_following() && needs_following(cpu, group, &access, verdict)) {
        translate_start_following();
        cpu_jump(cpu, pc);
    }
    if (verdict != ACCESS_ALLOWED && verdict != ACCESS_SHARED) {
        block_retire_to(cpu, site.index);
        if (slowness.switches[SWITCH_TRAPS_RETIRE] && verdict != ACCESS_UNDEFINED)
            cpu->tally.count[OCC_INSTRUCTION]++;
        if (verdict == ACCESS_NEVER_RETURNS)
            cpu_jump(cpu, pc);
        exception_raise(cpu, pc, verdict, &access);
    }
    carry_out(cpu, group, &access, site.index);
    if (verdict == ACCESS_SHARED)
        return;
    if (stepping)
        cpu_write(REG_PSTATE, cpu_read(REG_PSTATE) & ~PSTATE_SS);
    cpu_jump(cpu, pc + INSTRUCTION_SIZE);
}

void sysreg_instrument(struct qemu_plugin_insn *insn, uint32_t instruction, unsigned index,
                       bool is_alone)
{
    for (unsigned i = 0; i < COUNT_OF(groups); i++) {
        if (!groups[i]->owns(name_in(instruction)))
            continue;

        union site site = {{instruction, qemu_plugin_insn_vaddr(insn) & PAGE_OFFSET_MASK,
                            index & 0xfff, i & 0x7f, is_alone}};

        qemu_plugin_register_vcpu_insn_exec_cb(insn, on_access, QEMU_PLUGIN_CB_RW_REGS_PC,
                                               site.argument);
        return;
    }
}
