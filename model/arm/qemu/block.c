#include "model/arm/qemu/block.h"

#include "model/arm/cpu/decode.h"
#include "model/arm/pmu/barriers.h"
#include "model/arm/pmu/brbe.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/microarchitecture.h"
#include "model/arm/pmu/noise.h"
#include "model/arm/qemu/exception.h"
#include "model/arm/qemu/psci.h"
#include "model/core/config.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

struct qemu_plugin_u64 block_stop_index, block_host_unseen;

static void stop_at(const struct arm_cpu *cpu, uint64_t index)
{
    *(uint64_t *)qemu_plugin_scoreboard_find(block_stop_index.score, cpu->index) = index;
}

static unsigned index_of(const struct block *block, uint64_t address)
{
    return (unsigned)((address - block->offset) & PAGE_OFFSET_MASK) / INSTRUCTION_SIZE;
}

/* Within a block, QEMU's PC lags behind but stays in the same page. */
uint64_t block_address(const struct block *block, unsigned index)
{
    return (cpu_read(REG_PC) & ~PAGE_OFFSET_MASK) + block->offset +
           (uint64_t)index * INSTRUCTION_SIZE;
}

static inline void tally_to(struct arm_cpu *cpu, unsigned index)
{
    const uint64_t *packed_before = cpu->block->packed_before;

    cpu->tally.count[OCC_INSTRUCTION] += index - cpu->cursor;
    cpu->tally.packed += packed_before[index] - packed_before[cpu->cursor];
}

void block_retire_to(struct arm_cpu *cpu, unsigned index)
{
    if (index > cpu->cursor && index <= cpu->block->count) {
        tally_to(cpu, index);
        cpu->cursor = index;
        cpu->spe.last.pc = cpu->page + cpu->block->offset + (index - 1UL) * INSTRUCTION_SIZE;
        cpu->spe.last.exit = OCC_NO_BRANCH;
    }
}

static inline enum occurrence exit_towards(const struct arm_cpu *cpu, uint64_t next_offset)
{
    const struct block *block = cpu->block;

    if (block->exit != OCC_CONDITIONAL_TAKEN || next_offset != block->next_offset)
        return block->exit;
    return block->hides_direction && cpu->condition_held ? OCC_CONDITIONAL_TAKEN
                                                         : OCC_CONDITIONAL_SKIPPED;
}

static bool ends_by_eret(const struct arm_cpu *cpu)
{
    return cpu->block->exit == OCC_ERET && !(cpu->attention & ATTEND_CUT_SHORT);
}

static void forget_block(struct arm_cpu *cpu)
{
    cpu->block = &no_block;
    cpu->cursor = 0;
    cpu->attention &= ~(unsigned)ATTEND_CUT_SHORT;
}

/* An exception or its return counts at the level that it leaves. */
static void cross_to(struct arm_cpu *cpu, unsigned el, enum occurrence crossing)
{
    bool counts_at_target = noise_filters_exceptions_by_target(cpu);

    cpu->tally.count[crossing] = !counts_at_target;
    counters_settle(cpu);
    cpu_set_el(cpu, el);
    barrier_passed(cpu);
    counters_refresh(cpu);
    if (counts_at_target) {
        cpu->tally.count[crossing] = 1;
        counters_settle(cpu);
    }
}

static void return_from_exception(struct arm_cpu *cpu, uint64_t source, uint64_t target,
                                  unsigned target_el)
{
    brbe_exception_return(cpu, source, target, target_el);
    cross_to(cpu, target_el, OCC_ERET);
}

/* Execution has gone on to next, at next_el. */
static void leave_block(struct arm_cpu *cpu, uint64_t next, unsigned next_el)
{
    const struct block *block = cpu->block;
    unsigned reached = index_of(block, next);

    if (block->exit == OCC_NO_BRANCH || (cpu->attention & ATTEND_CUT_SHORT)) {
        block_retire_to(cpu, reached < block->count ? reached : block->count);
    } else {
        enum occurrence exit = exit_towards(cpu, next & PAGE_OFFSET_MASK);
        uint64_t source = cpu->page + block->offset + (block->count - 1UL) * INSTRUCTION_SIZE;
        bool mispredicted = predictor_misses(cpu, block->next_offset, exit, next);

        block_retire_to(cpu, block->count);
        cpu->tally.count[exit]++;
        cpu->spe.last = (struct operation){source, 0, exit, next, mispredicted};
        if (exit == OCC_ERET)
            return_from_exception(cpu, source, next, next_el);
        else if (cpu->attention & ATTEND_RECORDING)
            brbe_branch(cpu, exit, source, next, mispredicted);
    }
    forget_block(cpu);
}

/* The instruction at the cursor is about to run: act on what is due, and plan the next stop. */
static __attribute__((noinline)) void pause_at_cursor(struct arm_cpu *cpu)
{
    if (cpu->tally.count[OCC_INSTRUCTION] >= cpu->budget)
        counters_settle(cpu);
    if (cpu->interrupt.needs_exit)
        cpu_jump(cpu, block_address(cpu->block, cpu->cursor));
    if (cpu->attention & ATTEND_FIQ)
        exception_offer_fiq(cpu, block_address(cpu->block, cpu->cursor));

    unsigned due = cpu->cursor + cpu->budget - cpu->tally.count[OCC_INSTRUCTION];

    if (due < cpu->block->count)
        stop_at(cpu, due);
}

void block_replan(struct arm_cpu *cpu)
{
    pause_at_cursor(cpu);
}

static __attribute__((noinline)) void enter_slowly(struct arm_cpu *cpu, const struct block *block)
{
    if (cpu->attention & ATTEND_RAISING)
        return;

    uint64_t real_pc = cpu_read(REG_PC);
    bool returned = ends_by_eret(cpu);
    uint64_t pc = exception_resume(cpu, real_pc, returned);

    leave_block(cpu, pc, returned ? cpu_current_el() : cpu->el);
    if (cpu->attention & ATTEND_LEVEL) {
        cpu_set_el(cpu, cpu_current_el());
        counters_settle(cpu);
    }
    if (cpu->attention & ATTEND_GIC)
        interrupt_keep_pending(cpu);
    if (pc != real_pc)
        cpu_jump(cpu, pc);
    cpu->block = block;
    cpu->page = pc & ~PAGE_OFFSET_MASK;
    pause_at_cursor(cpu);
}

void block_on_entry(unsigned vcpu, void *block)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];
    const struct block *last = cpu->block, *next = block;

    if (unlikely(cpu->attention || last->exit == OCC_ERET || (cpu->wanted & OCCS_MISPREDICT))) {
        enter_slowly(cpu, next);
        return;
    }
    tally_to(cpu, last->count);
    cpu->tally.count[exit_towards(cpu, next->offset)]++;
    cpu->block = next;
    cpu->cursor = 0;
    if (unlikely(cpu->tally.count[OCC_INSTRUCTION] + next->count > cpu->budget))
        pause_at_cursor(cpu);
}

static void set_host_unseen(const struct arm_cpu *cpu, bool unseen)
{
    *(uint64_t *)qemu_plugin_scoreboard_find(block_host_unseen.score, cpu->index) = unseen;
}

void block_watch_host(const struct arm_cpu *cpu)
{
    if (model_config.hypervisor)
        set_host_unseen(cpu, false);
}

void block_on_host_entry(unsigned vcpu, void *block)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];
    const struct interrupt_state *interrupt = &cpu->interrupt;

    block_watch_host(cpu);
    block_on_entry(vcpu, block);
    if (cpu->block->exit == OCC_ERET || cpu->running || cpu->attention || interrupt->late.flags ||
        interrupt->fall_due || interrupt->sent.due || cpu->pmuv3.freeze.flags)
        return;
    forget_block(cpu);
    set_host_unseen(cpu, true);
}

void block_on_stop(unsigned vcpu, void *index)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];

    stop_at(cpu, 0);
    if (cpu->block == &no_block)
        return;
    block_retire_to(cpu, (unsigned)(uintptr_t)index);
    pause_at_cursor(cpu);
}

void block_on_hidden_direction(unsigned vcpu, void *instruction)
{
    arm_cpus[vcpu].condition_held = decode_condition_holds((uint32_t)(uintptr_t)instruction);
}

/* Skid is counted in instructions, and a CPU that sleeps retires none. */
void block_on_wait(unsigned vcpu, void *index)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];

    interrupt_hurry(cpu);
    if (!cpu->interrupt.late.flags)
        return;
    block_retire_to(cpu, (unsigned)(uintptr_t)index);
    cpu->interrupt.late.due = 0;
    counters_settle(cpu);
    /* The FIQ is not QEMU's, so it would not end the wait. */
    if ((cpu->attention & ATTEND_FIQ) && !cpu_is_stepping()) {
        uint64_t next = block_address(cpu->block, cpu->cursor + 1);

        block_retire_to(cpu, cpu->cursor + 1);
        cpu_jump(cpu, next);
    }
}

void block_on_access(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t address, void *block)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];

    cpu->spe.last.data_address = address;
    /* QEMU redoes a device access in a block of its own, which gets no other callback. */
    if (unlikely(block != cpu->block))
        cpu->attention |= ATTEND_CUT_SHORT | ATTEND_GIC;
    else if (unlikely(cpu->wanted & OCCS_REFILL))
        cache_access(cpu, address, qemu_plugin_mem_is_store(info));
}

void block_on_store_exclusive(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t address,
                              void *block)
{
    block_on_access(vcpu, info, address, block);
    arm_cpus[vcpu].tally.count[OCC_STORE_EXCLUSIVE_PASSED]++;
}

static void call_firmware(struct arm_cpu *cpu, uint64_t return_address)
{
    leave_block(cpu, return_address, cpu->el);
    counters_settle(cpu);
    psci_served(cpu);
}

void block_on_exception(unsigned vcpu, enum qemu_plugin_discon_type type, uint64_t from,
                        uint64_t to, void *unused)
{
    struct arm_cpu *cpu = &arm_cpus[vcpu];

    (void)unused;
    block_watch_host(cpu);
    if (type == QEMU_PLUGIN_DISCON_HOSTCALL) {
        call_firmware(cpu, from);
        return;
    }

    struct exception taken =
        exception_entered(cpu, type == QEMU_PLUGIN_DISCON_INTERRUPT, from, to, ends_by_eret(cpu));
    unsigned reached = index_of(cpu->block, taken.return_address);

    if (exception_stops_instruction(&taken) && reached < cpu->block->count) {
        block_retire_to(cpu, reached);
        forget_block(cpu);
    } else {
        leave_block(cpu, taken.return_address, taken.source_el);
    }
    counters_settle(cpu);
    if (taken.kind == OCC_IRQ || taken.kind == OCC_FIQ)
        interrupt_taken(cpu, taken.return_address);
    brbe_exception(cpu, &taken);
    cross_to(cpu, taken.target_el, taken.kind);
    cpu->interrupt.needs_exit = false;
}
