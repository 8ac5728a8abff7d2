#include "model/arm/pmu/microarchitecture.h"

#define STRONGLY_TAKEN 3
#define WEAKLY_TAKEN 2
#define LINE_SHIFT 6

static bool direction_misses(uint8_t *confidence, bool taken)
{
    bool missed = (*confidence >= WEAKLY_TAKEN) != taken;

    if (taken && *confidence < STRONGLY_TAKEN)
        ++*confidence;
    else if (!taken && *confidence > 0)
        --*confidence;
    return missed;
}

bool predictor_misses(struct arm_cpu *cpu, unsigned site, enum occurrence branch, uint64_t target)
{
    unsigned slot = site / INSTRUCTION_SIZE;
    bool missed = false;

    if (branch == OCC_CONDITIONAL_TAKEN || branch == OCC_CONDITIONAL_SKIPPED) {
        missed = direction_misses(&cpu->micro.direction[slot], branch == OCC_CONDITIONAL_TAKEN);
        cpu->tally.count[OCC_CONDITIONAL_MISPREDICT] += missed;
    } else if (branch == OCC_INDIRECT || branch == OCC_INDIRECT_CALL) {
        missed = cpu->micro.target[slot] != (uint16_t)target;
        cpu->micro.target[slot] = (uint16_t)target;
        cpu->tally.count[OCC_INDIRECT_MISPREDICT] += missed;
    }
    return missed;
}

static bool refills(uint32_t *tags, size_t lines, uint64_t address)
{
    uint32_t line = (uint32_t)(address >> LINE_SHIFT);
    bool missed = tags[line % lines] != line;

    tags[line % lines] = line;
    return missed;
}

void cache_access(struct arm_cpu *cpu, uint64_t address, bool is_store)
{
    struct microarchitecture *micro = &cpu->micro;

    if (!refills(micro->l1_tags, COUNT_OF(micro->l1_tags), address))
        return;
    cpu->tally.count[is_store ? OCC_STORE_REFILL : OCC_LOAD_REFILL]++;
    cpu->tally.count[OCC_L2_REFILL] += refills(micro->l2_tags, COUNT_OF(micro->l2_tags), address);
}
