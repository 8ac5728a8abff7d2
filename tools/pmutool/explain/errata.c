#include "tools/pmutool/explain/errata.h"

#include <stdio.h>

#include "pmu/errata/table.h"

/* An overcount needs no row: its size says what is excused. */
static const struct {
    enum symptom symptom;
    const char *text;
} treatments[] = {
    {SYMPTOM_STALE_EVENT, "Runs the dummy events before it programs a counter."},
    {SYMPTOM_ONLY_COUNTER_2_EXACT, "Sets that bit where it can, and then expects exact counts."},
    {SYMPTOM_TSX_TAKES_COUNTER_3, "Runs no transaction for that counter."},
    {SYMPTOM_LATE_FLAG, "Does not judge the flag of a counter at exactly 0."},
    {SYMPTOM_LATE_NMI, "Ignores NMIs that no overflow explains."},
    {SYMPTOM_LOST_SHARED_INTERRUPT, "Excuses a lost interrupt while several counters run."},
    {SYMPTOM_UNLISTED_COUNTERS, "Does not expect unlisted counters to fault."},
    {SYMPTOM_EXCEPTION_FILTER, "Excuses the filtering of exceptions."},
    {SYMPTOM_NO_EVENT_LIST, "Excuses `registers.required_events`."},
    {SYMPTOM_LBR_FILTER_DROPS_CALLS, "Excuses the branch cases that filter by type."},
    {SYMPTOM_PEBS_IGNORES_RING, "Excuses `precise.level_filter`."},
    {SYMPTOM_PEBS_LATE_THRESHOLD, "Excuses `precise.threshold`."},
    {SYMPTOM_VMX_LOSES_GLOBAL_CONTROL, "Skips the cases that count only a guest or only its host."},
    {SYMPTOM_RESERVED_STATUS_BITS, "Excuses those bits."},
};

static void print_cpus(const struct erratum *erratum)
{
    bool is_x86 = erratum->maker == MAKER_INTEL || erratum->maker == MAKER_AMD;

    if (is_x86 && erratum->family != ANY_FAMILY)
        printf("family %Xh, ", erratum->family);
    if (erratum->models) {
        printf("%s", is_x86 ? "model" : "part");
        for (const uint16_t *model = erratum->models; *model; model++)
            printf(" %02Xh", *model);
    } else if (erratum->models_below > UINT16_MAX) {
        printf("all models");
    } else {
        printf("models %02Xh to %02Xh", erratum->first_model, erratum->models_below - 1);
    }
    if (erratum->fixed_in_microcode)
        printf(", stepping %u, microcode before %08Xh, outside a guest", erratum->stepping,
               erratum->fixed_in_microcode);
    if (erratum->condition != ALWAYS)
        printf(", %s", erratum->condition == IN_A_GUEST ? "in a guest" : "on Atom cores");
}

static void print_treatment(const struct erratum *erratum)
{
    const struct overcount_size *size = &erratum->size;

    if (size->per_exit)
        printf(" Excuses %u extra at each exit.", size->per_exit);
    if (size->per_million)
        printf(" Excuses %u extra and %u per million.", size->fixed, size->per_million);
    if (size->sporadic_per_million)
        printf(" Excuses %u extra, and %u per million in a long run.", size->fixed,
               size->sporadic_per_million);
    for (uint32_t row = 0; row < ARRAY_SIZE(treatments); row++) {
        if (erratum->symptoms & treatments[row].symptom)
            printf(" %s", treatments[row].text);
    }
}

void print_errata(void)
{
    printf("| Erratum or quirk | CPUs | What pmutest does |\n|---|---|---|\n");
    for (const struct erratum *erratum = errata; erratum < errata + errata_count; erratum++) {
        printf("| %s | ", erratum->text);
        print_cpus(erratum);
        printf(" |");
        print_treatment(erratum);
        printf(" |\n");
    }
}
