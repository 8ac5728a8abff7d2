#include "model/x86/cpu/noise.h"

uint32_t noise_watched_signals(void)
{
    bool follows_fences =
        delay_is_on(DELAY_READ) || delay_is_on(DELAY_FLAG) || slowness.retire_width > 1;

    return (model_config.noise ? SIG_COND | SIG_DIVIDE | SIG_LOCKED | SIG_HYPERVISOR_TRAP : 0) |
           (follows_fences ? SIG_FENCE : 0);
}

bool noise_sends_late_nmi(struct cpu *cpu)
{
    return model_config.noise && x86.vendor == VENDOR_AMD && random_one_in(&cpu->noise.random, 2);
}

/* AMD's erratum 1452. */
bool noise_records_non_branch(struct cpu *cpu)
{
    return model_config.noise && cpu->type->microarchitecture == ZEN4 &&
           random_one_in(&cpu->noise.random, 512);
}

uint32_t noise_share_cycle(struct cpu *cpu, uint32_t signals)
{
    if (signals & (SIG_FENCE | SIG_FAR)) {
        cpu->noise.fenced_at = cpu->clock;
        cpu->noise.late_flags = 0;
        return signals;
    }
    return cpu->clock % slowness.retire_width ? signals & ~(uint32_t)SIG_CYCLE : signals;
}

uint64_t noise_cycles_in_last(const struct cpu *cpu, uint64_t instructions)
{
    unsigned width = slowness.retire_width;

    return width == 1 ? instructions : cpu->clock / width - (cpu->clock - instructions) / width;
}

uint64_t noise_read_lag(struct cpu *cpu, const struct counter *counter)
{
    uint64_t lag = 0;

    for (unsigned i = 0; delay_is_on(DELAY_READ) && i < cpu->counting_count; i++) {
        if (cpu->counting[i] == counter && (counter->event.any_of & SIG_INSTRUCTION) &&
            !(counter->select & (EVTSEL_CMASK | EVTSEL_EDGE)))
            lag = delay_draw(DELAY_READ, &cpu->noise.delays);
    }
    return smaller(lag, cpu->clock - cpu->noise.fenced_at);
}

void noise_delay_flag(struct cpu *cpu, unsigned bit)
{
    struct noise_state *noise = &cpu->noise;

    if (!delay_is_on(DELAY_FLAG) || (cpu->global_status & BIT64(bit)))
        return;
    noise->late_flags = noise_late_flags(cpu) | BIT64(bit);
    noise->flags_due = cpu->clock + delay_draw(DELAY_FLAG, &noise->delays);
}

uint64_t noise_late_flags(const struct cpu *cpu)
{
    return cpu->clock < cpu->noise.flags_due ? cpu->noise.late_flags : 0;
}
