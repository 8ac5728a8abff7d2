/* The noise that adds to counts: stalls, VM exits, SMIs and errata. */
#include "model/x86/cpu/noise.h"
#include "model/x86/pmu/counting.h"

/* Mean instructions between disturbances, and their sizes. All are invented. */
#define STALL_INTERVAL 200
#define LONGEST_STALL 120
#define EXIT_INTERVAL 1000000
#define MOST_EXIT_EVENTS 4
#define SMI_INTERVAL 3000000
#define SMI_STORM_INTERVAL 20000
#define MOST_SMM_BRANCHES 800
#define SMM_INSTRUCTIONS_PER_BRANCH 5
#define TRAP_LATENCY 100

MODEL_DEFECT(smi_storm, "firmware-smi-storm", "intel-* amd-*",
             "An SMI comes about every 20000 instructions");
MODEL_DEFECT(smm_freeze_ignored, "intel-smm-freeze-ignored", "intel-*",
             "SMIs are frequent, and add counts although FREEZE_WHILE_SMM is set");
MODEL_DEFECT(host_smm, "kvm-host-smm-counted", "intel-* amd-*",
             "The host's SMM work is counted in the guest, which sees no SMI");

static uint64_t next_time(struct cpu *cpu, uint64_t mean)
{
    return cpu->clock + random_between(&cpu->noise.random, mean / 4, mean * 7 / 4);
}

static uint64_t next_smi(struct cpu *cpu)
{
    if (smi_storm.active || smm_freeze_ignored.active)
        return next_time(cpu, SMI_STORM_INTERVAL);
    return model_config.noise || host_smm.active ? next_time(cpu, SMI_INTERVAL) : NEVER;
}

static void plan(struct noise_state *noise)
{
    noise->due = smaller(noise->stall_due, smaller(noise->exit_due, noise->smi_due));
}

/* What firmware, or the last boot, may have left behind. */
static void leave_junk(struct cpu *cpu)
{
    struct random *random = &cpu->noise.random;

    if (x86.vendor == VENDOR_INTEL && x86.version >= 2)
        cpu->global_status |= STATUS_COND_CHGD;
    for (unsigned i = 0; i < cpu->type->general_counters; i++)
        counter_write(cpu, &cpu->general[i], random_next(random) & UINT32_MAX);
    for (unsigned i = 0; i < MAX_LBR_DEPTH; i++) {
        cpu->lbr.entries[i].from = random_next(random) & UINT32_MAX;
        cpu->lbr.entries[i].to = random_next(random) & UINT32_MAX;
    }
}

void noise_power_on(struct cpu *cpu)
{
    struct noise_state *noise = &cpu->noise;

    noise->random = random_stream(model_config.seed, cpu->index, "noise");
    noise->delays = random_stream(model_config.seed, cpu->index, "delays");
    noise->stall_due = noise->exit_due = NEVER;
    noise->smi_due = next_smi(cpu);
    if (model_config.noise) {
        noise->stall_due = next_time(cpu, STALL_INTERVAL);
        noise->exit_due = next_time(cpu, EXIT_INTERVAL);
    }
    if (slowness.switches[SWITCH_JUNK])
        leave_junk(cpu);
    plan(noise);
}

/* SMM code reaches every running counter, whatever ring it is filtered to. */
static void take_smi(struct cpu *cpu)
{
    uint64_t branches = random_between(&cpu->noise.random, 1, MOST_SMM_BRANCHES);

    cpu->noise.smi_count += !host_smm.active;
    if ((cpu->debugctl & DEBUGCTL_FREEZE_WHILE_SMM) && !smm_freeze_ignored.active &&
        !host_smm.active)
        return;
    counters_add(cpu, (host_smm.active ? 0 : SIG_SMI) | SIG_FAR, 1);
    counters_add(cpu, SIG_EVERY_INSTRUCTION | SIG_COND_TAKEN, branches);
    counters_add(cpu, SIG_EVERY_INSTRUCTION, branches * (SMM_INSTRUCTIONS_PER_BRANCH - 1));
}

void noise_disturb(struct cpu *cpu)
{
    struct noise_state *noise = &cpu->noise;

    if (cpu->clock >= noise->stall_due) {
        counters_add(cpu, SIG_CYCLE, random_between(&noise->random, 1, LONGEST_STALL));
        noise->stall_due = next_time(cpu, STALL_INTERVAL);
    }
    if (cpu->clock >= noise->exit_due) {
        counters_add(cpu, SIG_EVERY_INSTRUCTION | SIG_FAR,
                     random_between(&noise->random, 1, MOST_EXIT_EVENTS));
        noise->exit_due = next_time(cpu, EXIT_INTERVAL);
    }
    if (cpu->clock >= noise->smi_due) {
        take_smi(cpu);
        noise->smi_due = next_smi(cpu);
    }
    plan(noise);
}

uint32_t noise_adjust_signals(struct cpu *cpu, uint32_t signals)
{
    if (signals & (SIG_DIVIDE | SIG_HYPERVISOR_TRAP))
        counters_add(cpu, SIG_CYCLE, signals & SIG_DIVIDE ? DIVIDE_LATENCY : TRAP_LATENCY);
    /* Atom cores count far transfers twice. */
    if ((signals & SIG_FAR) && cpu->type->microarchitecture == GRACEMONT)
        counters_add(cpu, SIG_INSTRUCTION | SIG_FAR, 1);
    /* Zen's SpecLockMap replays work around a locked instruction. */
    if ((signals & SIG_LOCKED) && x86.vendor == VENDOR_AMD && random_one_in(&cpu->noise.random, 16))
        counters_add(cpu, SIG_COND_NOT_TAKEN, 1);
    /* A conditional branch fuses with the instruction before it, and takes no cycle. */
    return signals & SIG_COND ? signals & ~(uint32_t)SIG_CYCLE : signals;
}
