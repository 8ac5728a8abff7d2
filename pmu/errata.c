#include "pmu/pmu.h"

static bool has_model(const struct erratum *erratum, uint32_t model)
{
    for (const uint16_t *listed = erratum->models; listed && *listed; listed++) {
        if (*listed == model)
            return true;
    }
    return model >= erratum->first_model && model < erratum->models_below;
}

static bool applies(const struct erratum *erratum, const struct cpu_facts *facts)
{
    if (erratum->maker != facts->maker || !has_model(erratum, facts->model) ||
        (erratum->family != facts->family && erratum->family != ANY_FAMILY))
        return false;
    /* A hypervisor makes up the revision, and keeps a status register of its own. */
    if (erratum->fixed_in_microcode)
        return !facts->is_guest && facts->stepping == erratum->stepping &&
               facts->microcode < erratum->fixed_in_microcode;
    return erratum->condition == IN_A_GUEST ? facts->is_guest
                                            : erratum->condition == ALWAYS || !facts->is_big_core;
}

void errata_identify(struct pmu *pmu, const struct cpu_facts *facts)
{
    for (uint32_t row = 0; row < errata_count; row++)
        pmu->errata |= applies(&errata[row], facts) ? BIT(row) : 0;
}

static uint64_t most_extra(const struct overcount_size *size, const struct overcount *overcount)
{
    uint64_t rate = size->per_million + (overcount->every_run ? 0 : size->sporadic_per_million);

    return size->fixed + size->per_exit * overcount->exits + overcount->expected * rate / 1000000;
}

const char *pmu_overcount_erratum(const struct pmu *pmu, uint32_t symptoms,
                                  const struct overcount *overcount)
{
    const char *largest = NULL;
    uint64_t most = 0;
    uint64_t total = 0;

    for_each_bit(row, pmu->errata) {
        uint64_t size =
            errata[row].symptoms & symptoms ? most_extra(&errata[row].size, overcount) : 0;

        total += size;
        largest = size > most ? errata[row].text : largest;
        most = MAX(most, size);
    }
    return overcount->expected && overcount->extra && overcount->extra <= total ? largest : NULL;
}

const char *pmu_erratum(const struct pmu *pmu, uint32_t symptoms)
{
    for_each_bit(row, pmu->errata) {
        if (errata[row].symptoms & symptoms)
            return errata[row].text;
    }
    return NULL;
}

const char *pmu_erratum_at(const struct pmu *pmu, uint32_t index)
{
    for_each_bit(row, pmu->errata) {
        if (!index--)
            return errata[row].text;
    }
    return NULL;
}
