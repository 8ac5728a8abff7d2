/* The TSX filters, and counts that a hypervisor has to finish by emulation. */
#include "pmu/intel/intel.h"
#include "tests/x86/msr_checks.h"

#define EVTSEL_IN_TX BIT(32)
#define EVTSEL_IN_TXCP BIT(33)
#define CPUID_7_EBX_HLE BIT(4)
#define CPUID_7_EBX_RTM BIT(11)
#define CHECKPOINTED_COUNTER 2
#define XBEGIN_STARTED UINT32_MAX
#define ITERATIONS 200
#define TRANSACTIONS 100

static uint32_t committed;

static void run_transactions(uint64_t count)
{
    while (count--) {
        uint32_t status = XBEGIN_STARTED;

        __asm__ volatile("xbegin 1f; xend; 1:" : "+a"(status)::"memory");
        committed += status == XBEGIN_STARTED;
    }
}

static void count_inside_transactions(struct pmu *pmu, uint64_t counters)
{
    struct work work = work_at(cpu_level(), run_transactions, TRANSACTIONS);
    struct pmu_event event = *need_event(pmu, EVENT_CYCLES);
    struct counts counts;

    event.config |= EVTSEL_IN_TX;
    for_each_bit(counter, counters) {
        committed = 0;
        program_plainly(pmu, counter, &event);
        count_window(pmu, BIT(counter), &work, &counts);
        /* Microcode may abort every one. */
        expect(!committed || counts.of[counter],
               "counter %u: expected cycles inside %u transactions, read 0 from %s", counter,
               committed, pmu_describe(pmu, counter).text);
    }
}

CASE_FOR(intel_driver, count, transactions,
         "IN_TX counts only in transactions, IN_TXCP outside too")
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    struct pmu_event event = *need_event(pmu, EVENT_INSTRUCTIONS);
    struct exercise outside = {
        "instructions inside transactions", event.config | EVTSEL_IN_TX, 0, 0, 0, 0};
    uint64_t counters = need_counters(pmu, COUNTER_GENERAL) & low_bits(4);
    uint32_t features = cpuid(7, 0).ebx;

    case_rule(transaction_filter);
    if (!(features & (CPUID_7_EBX_HLE | CPUID_7_EBX_RTM)))
        case_skip("this CPU has no TSX");
    for_each_bit(counter, counters)
        expect_exercise(pmu, counter, &outside, &work, ALL_LEVELS, "no transaction");
    if (counters & BIT(CHECKPOINTED_COUNTER)) {
        event.config |= EVTSEL_IN_TXCP;
        program_plainly(pmu, CHECKPOINTED_COUNTER, &event);
        pmu_preset(pmu, CHECKPOINTED_COUNTER, FAR_PERIOD);
        expect_count(pmu, CHECKPOINTED_COUNTER, &event, &workload_plain, &work);
    }
    if (features & CPUID_7_EBX_RTM)
        count_inside_transactions(
            pmu, counters & ~(pmu_erratum(pmu, SYMPTOM_TSX_TAKES_COUNTER_3) ? BIT(3) : 0));
}

CASE_FOR(intel_driver, overflow, negative_write,
         "a negative count written to IA32_PMCx interrupts only when it wraps")
{
    uint32_t counter = first_of(need_counters(pmu, COUNTER_GENERAL));
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    struct gate gate;

    case_rule(interrupt_needs_overflow);
    program_interrupting(pmu, counter);
    pmu_gate(pmu, BIT(counter), &gate);
    gate_open(&gate);
    msr_write(IA32_PMC0 + counter, (uint32_t)-FAR_PERIOD);
    interrupts_unmask();
    loop_of_exits(4);
    expect_interrupts(listener, counter, 0, "from emulated instructions far short of the overflow");
}
