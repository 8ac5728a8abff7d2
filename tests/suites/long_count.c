/*
 * The least of many short runs hides a count that is only rarely wrong. So here one long count is
 * made, nothing is repeated, and every extra event has to be accounted for.
 */
#include "tests/support/observe.h"

#define PIECES 80
#define PIECE_ITERATIONS 20000
#define SHORT_ITERATIONS 200

/*
 * A VM exit cannot be seen from inside, and the instructions that leave and enter may count. This
 * allows four of them for an exit in every 400,000 instructions, and for four more exits.
 */
#define UNSEEN_PER_MILLION 10
#define UNSEEN_FIXED 16

struct long_count {
    struct pmu *pmu;
    const struct pmu_event *event;
    uint64_t counters;
    uint64_t witness; /* a counter of pmu->intrusions, as a mask; or 0 */
    bool counts_smis; /* by the driver's read_smi_count() */
    uint64_t pieces, spoilt;
    struct counts overhead, excess;
};

/* One counter stays out: it is the witness, or else a hypervisor's host may need it. */
static void choose_counters(struct long_count *count, uint32_t spare)
{
    struct pmu *pmu = count->pmu;
    struct work work = work_at(cpu_level(), workload_plain.run, SHORT_ITERATIONS);
    uint64_t exact = events_in(count->event, &workload_plain, SHORT_ITERATIONS);
    uint64_t candidates = count->event->counters;
    struct counts expected, counts;
    uint64_t smis;

    if (candidates & ~BIT(spare)) {
        candidates &= ~BIT(spare);
        count->witness = pmu->intrusions.counters & BIT(spare);
    }
    if (count->witness)
        program_plainly(pmu, spare, &pmu->intrusions);
    count->counts_smis = pmu->driver->read_smi_count && pmu->driver->read_smi_count(pmu, &smis);
    for_each_bit(counter, candidates) {
        program_plainly(pmu, counter, count->event);
        expected.of[counter] = (int64_t)exact;
    }
    /* Other cases report a counter that is wrong even in a short run. */
    count_work(pmu, candidates, &work, &expected, &counts);
    for_each_bit(counter, candidates)
        count->counters |= counts.of[counter] == (int64_t)exact ? BIT(counter) : 0;
}

/* Counters that start one by one could take an SMI before their witness has started. */
static void count_witnessed(const struct long_count *count, const struct work *work,
                            struct counts *counts)
{
    struct pmu *pmu = count->pmu;
    uint32_t witness;
    uint64_t before;
    struct gate gate;

    if (!count->witness || pmu->features & PMU_GLOBAL_CONTROL) {
        count_window(pmu, count->counters | count->witness, work, counts);
        return;
    }
    witness = lowest_bit(count->witness);
    before = pmu_read(pmu, witness);
    pmu_gate(pmu, count->witness, &gate);
    traced_gate_open(&gate);
    count_window(pmu, count->counters, work, counts);
    traced_gate_close(&gate);
    counts->of[witness] = (int64_t)pmu_distance(pmu, witness, before, pmu_read(pmu, witness));
}

/* Gives what each counter adds beyond the work. False if firmware or a hypervisor came in. */
static bool run_piece(const struct long_count *count, uint64_t iterations, struct counts *counts)
{
    struct pmu *pmu = count->pmu;
    struct work work = work_at(cpu_level(), workload_plain.run, iterations);
    uint64_t smis_before = 0;
    uint64_t smis_after = 0;

    if (count->counts_smis)
        pmu->driver->read_smi_count(pmu, &smis_before);
    count_witnessed(count, &work, counts);
    if (count->counts_smis)
        pmu->driver->read_smi_count(pmu, &smis_after);
    for_each_bit(counter, count->counters)
        counts->of[counter] -= (int64_t)events_in(count->event, &workload_plain, iterations);
    return smis_before == smis_after;
}

static void run_pieces(struct long_count *count)
{
    uint32_t witness = count->witness ? lowest_bit(count->witness) : 0;
    struct counts counts;

    /* Under a hypervisor the gate itself traps, so the witness has an overhead too. */
    for_each_long_attempt(attempt) {
        run_piece(count, BASE_ITERATIONS, &counts);
        for_each_bit(counter, count->counters | count->witness) {
            if (!attempt || counts.of[counter] < count->overhead.of[counter])
                count->overhead.of[counter] = counts.of[counter];
        }
    }
    for (uint32_t piece = 0; piece < PIECES; piece++) {
        bool clean = run_piece(count, PIECE_ITERATIONS, &counts) &&
                     !(count->witness && counts.of[witness] > count->overhead.of[witness]);

        count->pieces += clean;
        count->spoilt += !clean;
        for_each_bit(counter, clean ? count->counters : 0)
            count->excess.of[counter] += counts.of[counter] - count->overhead.of[counter];
        case_progress("count.long", piece, PIECES);
    }
}

/* An erratum is about the event, so it does not single out a counter. */
static const char *erratum_for(const struct long_count *count, uint32_t counter, uint64_t expected,
                               int64_t allowed)
{
    const struct pmu *pmu = count->pmu;
    struct overcount overcount = {expected, (uint64_t)count->excess.of[counter], 0, false};

    for_each_bit(other, count->counters & ~pmu->workaround_applied) {
        if (count->excess.of[other] + allowed < count->excess.of[counter] / 2)
            return NULL;
    }
    return pmu->workaround_applied & BIT(counter)
               ? NULL
               : pmu_overcount_erratum(pmu, overcount_symptom(count->event), &overcount);
}

static bool is_accountable(const struct long_count *count, uint32_t counter)
{
    const struct pmu *pmu = count->pmu;

    if (pmu->driver->read_smi_count)
        return count->counts_smis;
    if (pmu->intrusions.counters)
        return count->witness;
    return !(pmu->features & PMU_HIDDEN_FIRMWARE) && !(pmu->no_filter & BIT(counter));
}

static void judge(const struct long_count *count)
{
    const struct pmu *pmu = count->pmu;
    const char *name = count->event->name;
    uint64_t iterations = count->pieces * PIECE_ITERATIONS;
    uint64_t expected = events_in(count->event, &workload_plain, iterations);
    uint64_t instructions = iterations * workload_plain.per_iteration[TALLY_INSTRUCTIONS];
    int64_t allowed = (int64_t)(UNSEEN_FIXED + instructions * UNSEEN_PER_MILLION / 1000000);
    int64_t worst = INT64_MIN;

    for_each_bit(counter, count->counters) {
        int64_t excess = count->excess.of[counter];

        worst = MAX(worst, excess);
        if (is_accountable(count, counter))
            expect_unless_erratum(
                erratum_for(count, counter, expected, allowed),
                excess >= -allowed && excess <= allowed,
                "counter %u: expected %lu %s in a long run that no SMI or exception came into, "
                "read %ld %s from %s",
                counter, expected, name, excess < 0 ? -excess : excess,
                excess < 0 ? "fewer" : "more", pmu_describe(pmu, counter).text);
    }
    case_measure_hundredths(worst * 1000000 / (int64_t)MAX(expected / 100, 1), "per_million",
                            "count.long.%s.excess", name);
}

CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, count, long,
          "millions of instructions and branches are counted with no rare gain or loss")
{
    uint64_t general = pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    bool counted = false;

    for (uint32_t meaning = EVENT_INSTRUCTIONS; meaning <= EVENT_BRANCHES; meaning++) {
        struct long_count count = {.pmu = pmu, .event = &pmu->events[meaning]};
        /* Another counter for each event, so that all of them take part. */
        uint32_t spare = !general                        ? PMU_MAX_COUNTERS - 1
                         : meaning == EVENT_INSTRUCTIONS ? 63 - (uint32_t)__builtin_clzll(general)
                                                         : lowest_bit(general);

        case_set_rule(meaning == EVENT_INSTRUCTIONS ? RULE_OF(instructions_exact)
                                                    : RULE_OF(branches_exact));
        pmu_reset(pmu);
        choose_counters(&count, spare);
        if (!count.counters)
            continue;
        counted = true;
        run_pieces(&count);
        case_measure((int64_t)count.spoilt, "pieces", "count.long.%s.interrupted",
                     count.event->name);
        if (count.pieces)
            judge(&count);
    }
    if (!counted)
        case_skip("no counter counts instructions or branches exactly even in a short run");
}
