/* The CPUs that are running, their types, and which of them cpus= puts under test. */
#pragma once

#include "arch/smp.h"
#include "pmu/pmu.h"

struct tested_cpu {
    uint32_t number;
    uint64_t kind;
    struct phrase identity;
    const struct tested_cpu *type; /* the CPU that stands for its kind */
    char type_name[40];            /* its PMU's, made unique */
    char prefix[48];               /* of its cases and measures; empty when it alone is tested */
    bool under_test;
    struct pmu pmu;
    struct tested_cpu *next;

    /* For tests/framework/case.c: whether the current case has run here, and its clean-ups. */
    bool in_case;
    struct deferred {
        void (*cleanup)(void *);
        void *argument;
    } deferred[8];
    uint32_t deferred_count;
};

/* Starts with the boot CPU. Those that have hung since they started stay in the list. */
extern struct tested_cpu *tested_cpus;

static inline bool cpu_is_running(const struct tested_cpu *cpu)
{
    return processors[cpu->number].status == PROCESSOR_RUNNING;
}

/* The first from `cpu` on that is running and has a PMU. */
struct tested_cpu *usable_cpu_from(struct tested_cpu *cpu);

#define for_each_cpu(cpu)                                                                          \
    for (struct tested_cpu *cpu = usable_cpu_from(tested_cpus); (cpu);                             \
         (cpu) = usable_cpu_from((cpu)->next))

#define for_each_cpu_under_test(cpu)                                                               \
    for (struct tested_cpu *cpu = tested_cpus; (cpu); (cpu) = (cpu)->next)                         \
        if ((cpu)->under_test)

/* Refuses a cpus= that is malformed, or names a CPU that the machine lacks. */
void cpus_check_option(void);

/* Whether cpus= needs that CPU started. */
bool cpus_wanted(uint32_t number);

/* Finds each running CPU's PMU, and chooses those to test. */
void cpus_discover(void);

/* The `platform` lines for PMUs, and notes on the CPUs that are not running. */
void cpus_describe(void);

/* Gives every PMU back as firmware left it. */
void cpus_restore(void);

/* smp_call(), with as much patience as the options call for. */
bool cpu_call(const struct tested_cpu *cpu, struct smp_request *request);
