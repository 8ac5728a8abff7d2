#include "model/arm/qemu/slowness.h"

#include "model/arm/cpu/decode.h"
#include "model/arm/cpu/gic.h"
#include "model/arm/pmu/barriers.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/qemu/block.h"

#define RT_MASK UINT32_C(0x1f)
#define RN_MASK (RT_MASK << 5)
#define STR_WORD 0xb9000000 /* STR Wt, [Xn] */
#define MSR_ICC_SGI1R_EL1 0xd518cba0
/* All but INTID, Aff1 and the target list. */
#define SGI1R_OTHER_FIELDS (BITS64(63, 28))
#define CPUS_PER_CLUSTER 16

/* A callback's argument: the instruction, and above it its index in the block. */
static uint32_t instruction_in(const void *argument)
{
    return (uint32_t)(uintptr_t)argument;
}

static unsigned index_in(const void *argument)
{
    return (unsigned)((uintptr_t)argument >> 32);
}

static uint64_t read_operand(unsigned number)
{
    return number == XZR ? 0 : cpu_read(REG_X0 + number);
}

static void on_barrier(unsigned vcpu, void *argument)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];

    if (cpu->block == &no_block)
        return;
    /* A write takes effect here, so the ISB itself counts as it would with no delay. */
    block_retire_to(cpu, index_in(argument));
    counters_settle(cpu);
    barrier_passed(cpu);
    counters_refresh(cpu);
    block_replan(cpu);
}

static void send_late(struct arm_cpu *cpu, const void *argument, uint64_t target, uint64_t intid)
{
    if (cpu->block == &no_block || target >= arm_cpu_count || cpu_is_stepping())
        return;

    uint64_t next = block_address(cpu->block, index_in(argument) + 1);

    block_retire_to(cpu, index_in(argument) + 1);
    counters_settle(cpu);
    interrupt_send_late(cpu, (unsigned)target, (unsigned)intid);
    counters_refresh(cpu);
    cpu_jump(cpu, next);
}

static void on_store(unsigned vcpu, void *argument)
{
    uint32_t instruction = instruction_in(argument);

    if (!gic_is_private_set_pending(vcpu, read_operand(instruction >> 5 & RT_MASK)))
        return;

    uint32_t bits = (uint32_t)read_operand(instruction & RT_MASK);

    if (__builtin_popcount(bits) == 1)
        send_late(&arm_cpus[vcpu], argument, vcpu, (unsigned)__builtin_ctz(bits));
}

static void on_sgi(unsigned vcpu, void *argument)
{
    uint64_t value = read_operand(instruction_in(argument) & RT_MASK);
    uint16_t list = (uint16_t)value;
    struct arm_cpu *cpu = &arm_cpus[vcpu];
    bool is_virtual = cpu->el < 2 && (cpu_read(REG_HCR_EL2) & HCR_EL2_FMO);

    if (!is_virtual && !(value & SGI1R_OTHER_FIELDS) && __builtin_popcount(list) == 1)
        send_late(cpu, argument,
                  bit_field(value, 23, 16) * CPUS_PER_CLUSTER + (unsigned)__builtin_ctz(list),
                  bit_field(value, 27, 24));
}

void slowness_instrument(struct qemu_plugin_insn *insn, uint32_t instruction, unsigned index)
{
    void (*callback)(unsigned, void *) = NULL;

    if (barriers_matter() && decode_packed(instruction) == PACKED(ISB))
        callback = on_barrier;
    else if (delay_is_on(DELAY_IPI) && (instruction & ~(RT_MASK | RN_MASK)) == STR_WORD)
        callback = on_store;
    else if (delay_is_on(DELAY_IPI) && (instruction & ~RT_MASK) == MSR_ICC_SGI1R_EL1)
        callback = on_sgi;
    if (callback)
        qemu_plugin_register_vcpu_insn_exec_cb(insn, callback, QEMU_PLUGIN_CB_RW_REGS_PC,
                                               (void *)((uintptr_t)index << 32 | instruction));
}
