/* The PMI and the local APIC's LVTPC entry. */
#include "arch/x86_64/apic.h"
#include "tests/x86/msr_checks.h"

#define PERIOD 500
#define ITERATIONS 4000

static uint32_t lvtpc_in_handler;

static void note_lvtpc(struct listener *listener, struct interruption *interruption)
{
    (void)interruption;
    lvtpc_in_handler = apic_read(APIC_LVTPC);
    pmu_acknowledge(listener->pmu, pmu_overflowed(listener->pmu));
}

CASE(overflow, lvtpc_after_pmi, "a PMI masks LVTPC on Intel, and leaves it unmasked on AMD")
{
    case_rule(pmi_masks_lvtpc);
    uint32_t counter = need_interrupting_counter(pmu);
    uint32_t expected = x86_is_amd() ? 0 : APIC_LVT_MASKED;

    for (enum route route = ROUTE_IRQ; route <= ROUTE_NMI; route++) {
        struct listener *listener = listener_open(pmu, route);

        listener->on_interrupt = note_lvtpc;
        start_overflow(pmu, counter, PERIOD);
        if (expect_interrupts(listener, counter, 1, "from one overflow"))
            expect((lvtpc_in_handler & APIC_LVT_MASKED) == expected,
                   "expected the mask bit %s in the handler, read LVTPC=0x%x",
                   expected ? "set" : "clear", lvtpc_in_handler);
    }
}

CASE(overflow, lvtpc_masked, "a masked LVTPC delivers nothing, and works again once unmasked")
{
    case_rule(lvtpc_mask_holds);
    uint32_t counter = need_interrupting_counter(pmu);
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    uint32_t unmasked = apic_read(APIC_LVTPC);

    apic_write(APIC_LVTPC, unmasked | APIC_LVT_MASKED);
    start_overflow(pmu, counter, PERIOD);
    expect_interrupts(listener, counter, 0, "while LVTPC is masked");
    pmu_acknowledge(pmu, BIT(counter));
    listener = listener_open(pmu, ROUTE_IRQ);
    start_overflow(pmu, counter, PERIOD);
    expect_interrupts(listener, counter, 1, "once LVTPC is unmasked");
}

/* Branches count interrupts and IRET; rr relies on conditional ones in ring 3, which do not. */
CASE(overflow, adds_nothing, "taking its interrupt adds no event to a counter")
{
    case_rule(counts_past_overflow);
    struct work work = work_at(LEVEL_USER, workload_plain.run, ITERATIONS);
    uint32_t counter = first_of(need_counters(pmu, COUNTER_GENERAL));
    struct pmu_event event = {.name = "conditional branches",
                              .meaning = EVENT_BRANCHES,
                              .config = need_branch_events(pmu, counter).conditional.config};
    struct listener *listener = listener_open(pmu, ROUTE_IRQ);
    int64_t least[2] = {INT64_MAX, INT64_MAX};

    pmu_program(pmu, counter, &(struct pmu_setup){&event, level_bit(LEVEL_USER), true, SIDE_BOTH});
    retry_while(attempt, attempt < ATTEMPTS_AT_LEAST || least[0] != least[1]) {
        for (uint32_t overflows = 0; overflows <= 1; overflows++) {
            struct counts counts;

            pmu_preset(pmu, counter, overflows ? PERIOD : FAR_PERIOD);
            interrupts_unmask();
            count_window(pmu, BIT(counter), &work, &counts);
            if (!expect_interrupts(listener, counter, overflows, "from work in ring 3"))
                return;
            least[overflows] = MIN(least[overflows], counts.of[counter]);
        }
    }
    expect_unless_erratum(
        miscount_erratum(pmu, counter, &event, (uint64_t)least[0], least[1]), least[0] == least[1],
        "counter %u: expected %ld %s with an interrupt as without, read %ld from %s", counter,
        least[0], event.name, least[1], pmu_describe(pmu, counter).text);
}
