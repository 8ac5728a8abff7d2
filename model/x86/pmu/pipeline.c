#include "model/x86/pmu/pipeline.h"

#include <stdlib.h>
#include <string.h>

#define PREDICTOR_ENTRIES (PAGE_OFFSET_MASK + 1)
#define RETURN_STACK_DEPTH 32
#define LINE_SHIFT 6
#define LINES_PER_PAGE 64
#define INNER_LINES 512
#define OUTER_LINES 4096
#define STRONGLY_TAKEN 3

/* Branches are known by their offset in the page. The caches are direct-mapped. */
struct pipeline {
    uint8_t direction[PREDICTOR_ENTRIES];
    uint16_t target[PREDICTOR_ENTRIES];
    uint16_t returns[RETURN_STACK_DEPTH];
    unsigned return_top;
    uint64_t inner_tags[INNER_LINES];
    uint64_t outer_tags[OUTER_LINES];
    uint64_t flushes; /* part of every tag, so that a flush need not visit the lines */
};

static bool mispredicts(struct pipeline *pipeline, const struct instruction *branch,
                        uint32_t signals, uint16_t target)
{
    if (signals & SIG_CALL) {
        pipeline->returns[++pipeline->return_top % RETURN_STACK_DEPTH] =
            (branch->offset + branch->length) & PAGE_OFFSET_MASK;
    }
    if (signals & SIG_RETURN)
        return pipeline->returns[pipeline->return_top-- % RETURN_STACK_DEPTH] != target;
    if (signals & SIG_INDIRECT) {
        bool missed = pipeline->target[branch->offset] != target;

        pipeline->target[branch->offset] = target;
        return missed;
    }
    if (!(signals & SIG_COND))
        return false;

    uint8_t *direction = &pipeline->direction[branch->offset];
    bool predicted = *direction > STRONGLY_TAKEN / 2, taken = signals & SIG_COND_TAKEN;

    if (taken && *direction < STRONGLY_TAKEN)
        ++*direction;
    if (!taken && *direction > 0)
        --*direction;
    return predicted != taken;
}

static uint64_t tag_of(const struct pipeline *pipeline, uint64_t line)
{
    return ~line ^ pipeline->flushes << 42;
}

static uint32_t access_caches(struct pipeline *pipeline, uint64_t address)
{
    uint64_t line = address >> LINE_SHIFT, tag = tag_of(pipeline, line);
    uint64_t *inner = &pipeline->inner_tags[line % INNER_LINES];
    uint64_t *outer = &pipeline->outer_tags[line % OUTER_LINES];

    if (*inner == tag)
        return 0;

    /* A prefetcher runs ahead of an ascending walk, as far as the end of the page. */
    bool prefetched = line % LINES_PER_PAGE && inner[-1] == tag_of(pipeline, line - 1);
    bool missed = *outer != tag && !prefetched;

    *inner = *outer = tag;
    return SIG_CACHE_REFERENCE | (missed ? SIG_CACHE_MISS : 0);
}

uint32_t pipeline_outcome(struct cpu *cpu, const struct instruction *instruction, uint32_t signals,
                          uint64_t next_pc)
{
    uint32_t outcome = 0;

    if (!cpu->pipeline)
        cpu->pipeline = calloc(1, sizeof(*cpu->pipeline));
    if (!cpu->pipeline)
        abort();
    if (mispredicts(cpu->pipeline, instruction, signals, next_pc & PAGE_OFFSET_MASK))
        outcome |= SIG_MISPREDICT;
    if (signals & SIG_CACHE_FLUSH)
        cpu->pipeline->flushes++;
    if (signals & (SIG_LOAD | SIG_STORE))
        outcome |= access_caches(cpu->pipeline, cpu->data_address);
    return outcome;
}

void pipeline_forget_branches(struct cpu *cpu)
{
    if (!cpu->pipeline)
        return;
    memset(cpu->pipeline->direction, 0, sizeof(cpu->pipeline->direction));
    memset(cpu->pipeline->target, 0, sizeof(cpu->pipeline->target));
}
