#include "model/arm/pmu/interrupt.h"

#include "model/arm/cpu/gic.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/noise.h"
#include "model/arm/spe/spe.h"
#include "model/core/config.h"
#include "model/core/delivery_log.h"

#define ICC_IAR0_EL1 SYSREG(3, 0, 12, 8, 0)
#define ICC_IAR1_EL1 SYSREG(3, 0, 12, 12, 0)
#define ICC_NMIAR1_EL1 SYSREG(3, 0, 12, 9, 5)
#define PSTATE_I BIT64(7)
#define RARE_LOSS_ODDS 50

MODEL_DEFECT(lost, "arm-irq-lost", ARM_PROFILES, "No overflow raises an interrupt");
MODEL_DEFECT(counter_lost, "arm-irq-lost-counter-5", ARM_PROFILES,
             "An overflow of counter 5 raises no interrupt");
MODEL_DEFECT(rarely_lost, "arm-irq-rarely-lost", ARM_PROFILES,
             "One overflow in 50 raises no interrupt");
MODEL_DEFECT(waits_for_unmask, "arm-nmi-waits-for-unmask", "arm-brbe",
             "An overflow is signalled only once PSTATE.I is clear, even as an NMI");
MODEL_DEFECT(doubled, "arm-irq-doubled", PMUV3_PROFILES,
             "The interrupt stays pending in the GIC when the line drops, so it comes twice");
MODEL_DEFECT(edge, "arm-irq-edge", PMUV3_PROFILES,
             "An acknowledged interrupt does not come again while the overflow flag stays set");
MODEL_DEFECT(next_cpu, "arm-irq-wrong-cpu", "arm-biglittle",
             "With a GICv3, each CPU's interrupt goes to the next CPU");

void interrupt_reset(struct arm_cpu *cpu)
{
    cpu->interrupt.skids = random_stream(model_config.seed, cpu->index, "skid");
    cpu->interrupt.losses = random_stream(model_config.seed, cpu->index, "lost interrupts");
}

void interrupt_start_skid(struct arm_cpu *cpu, unsigned counter)
{
    struct interrupt_state *state = &cpu->interrupt;

    if (lost.active || (counter_lost.active && counter == 5) ||
        (rarely_lost.active && random_one_in(&state->losses, RARE_LOSS_ODDS))) {
        state->lost |= BIT64(counter);
        return;
    }
    if (!state->late.flags) {
        state->late.due =
            cpu->retired + skid_draw(&model_config.skid[cpu->type_index], &state->skids);
        if (!state->asserted) {
            state->unlogged = true;
            state->counter = counter;
            state->overflowed_at = cpu->retired;
        }
    }
    state->late.flags |= BIT64(counter);
}

uint64_t interrupt_arrived(struct arm_cpu *cpu, uint64_t requests)
{
    struct interrupt_state *state = &cpu->interrupt;

    state->lost &= requests;
    if (waits_for_unmask.active && cpu->retired >= state->late.due && state->late.flags &&
        (cpu_read(REG_PSTATE) & PSTATE_I))
        state->late.due = cpu->retired + 1;
    if (!requests && !state->asserted)
        state->unlogged = false;
    return requests & ~state->lost & ~counters_in_transit(cpu, &state->late, requests);
}

static void set_pending(struct arm_cpu *cpu, bool pending)
{
    unsigned intid = firmware_wired_intid(cpu);

    if (intid)
        gic_set_pending((cpu->index + next_cpu.active) % arm_cpu_count, intid, pending);
    cpu->interrupt.needs_exit = pending || (cpu->interrupt.needs_exit && cpu->spe.asserted);
}

static bool is_still_falling(struct arm_cpu *cpu)
{
    struct interrupt_state *state = &cpu->interrupt;

    if (!delay_is_on(DELAY_LINE) || arm_features.pmu->uses_fiq)
        return false;
    if (!state->fall_due)
        state->fall_due = cpu->retired + delay_draw(DELAY_LINE, &cpu->noise.delays);
    return cpu->retired < state->fall_due;
}

void interrupt_send_late(struct arm_cpu *cpu, unsigned target, unsigned intid)
{
    interrupt_hurry(cpu);
    cpu->interrupt.sent = (struct late_sgi){
        cpu->retired + 1 + delay_draw(DELAY_IPI, &cpu->noise.delays), target, intid};
}

void interrupt_deliver_if_due(struct arm_cpu *cpu)
{
    struct late_sgi *sent = &cpu->interrupt.sent;

    if (!sent->due || cpu->retired < sent->due)
        return;
    sent->due = 0;
    gic_set_pending(sent->cpu, sent->intid, true);
    cpu->interrupt.needs_exit = true;
}

void interrupt_hurry(struct arm_cpu *cpu)
{
    if (cpu->interrupt.sent.due)
        cpu->interrupt.sent.due = cpu->retired;
    interrupt_deliver_if_due(cpu);
}

void interrupt_power_down(struct arm_cpu *cpu)
{
    interrupt_hurry(cpu);
    cpu->interrupt.fall_due = cpu->retired = 1;
    interrupt_drive(cpu, false);
}

void interrupt_drive(struct arm_cpu *cpu, bool level)
{
    if (!level && cpu->interrupt.asserted && is_still_falling(cpu))
        return;
    cpu->interrupt.fall_due = 0;
    if (level == cpu->interrupt.asserted)
        return;
    cpu->interrupt.asserted = level;
    if (!level && !cpu->interrupt.late.flags)
        cpu->interrupt.unlogged = false;
    if (arm_features.pmu->uses_fiq)
        cpu->attention = (cpu->attention & ~(unsigned)ATTEND_FIQ) | (level ? ATTEND_FIQ : 0);
    else if (level || !doubled.active)
        set_pending(cpu, level);
}

/* A plugin cannot hold the GIC's input high, only set again the latch that software clears. */
void interrupt_keep_pending(struct arm_cpu *cpu)
{
    cpu->attention &= ~(unsigned)ATTEND_GIC;
    spe_keep_pending(cpu);
    if (cpu->interrupt.asserted && !arm_features.pmu->uses_fiq && !edge.active)
        set_pending(cpu, true);
}

void interrupt_taken(struct arm_cpu *cpu, uint64_t pc)
{
    struct interrupt_state *state = &cpu->interrupt;

    if (!state->asserted || !state->unlogged)
        return;
    state->unlogged = false;
    noise_lose_last_instruction(cpu);
    delivery_log_write(&(struct delivery){
        .cpu = cpu->index,
        .counter = state->counter,
        .event = cpu->counters[state->counter].event,
        .route = arm_features.pmu->uses_fiq ? "fiq" : "irq",
        .skid = cpu->retired - state->overflowed_at,
        .pc = pc,
        .retired = cpu->retired,
    });
}

static bool is_acknowledge(unsigned name)
{
    return name == ICC_IAR0_EL1 || name == ICC_IAR1_EL1 || name == ICC_NMIAR1_EL1;
}

static enum verdict watch_acknowledge(struct arm_cpu *cpu, const struct access *access)
{
    (void)access;
    cpu->attention |= ATTEND_GIC;
    return ACCESS_NATIVE;
}

const struct register_group interrupt_registers = {.owns = is_acknowledge,
                                                   .check = watch_acknowledge};
