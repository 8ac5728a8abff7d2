/* A file or a spec is user input that ends in WRMSR, so it may name only the MSRs listed here. */
#include "pmu/events/selector.h"

enum {
    MSR_OFFCORE_RSP_0 = 0x1a6,
    MSR_OFFCORE_RSP_1 = 0x1a7,
    MSR_OMR_0 = 0x3e0,
    MSR_OMR_3 = 0x3e3,
    MSR_PEBS_LD_LAT_THRESHOLD = 0x3f6,
    MSR_PEBS_FRONTEND = 0x3f7,
};

static const char offcore_rsp[] = "offcore_rsp";

static const struct allowed_msrs {
    uint32_t first, last;
    const char *term;
    uint64_t largest_value;
} allowed[] = {
    {MSR_OFFCORE_RSP_0, MSR_OFFCORE_RSP_1, offcore_rsp, UINT64_MAX},
    {MSR_OMR_0, MSR_OMR_3, offcore_rsp, UINT64_MAX},
    {MSR_PEBS_LD_LAT_THRESHOLD, MSR_PEBS_LD_LAT_THRESHOLD, "ldlat", 0xffff},
    {MSR_PEBS_FRONTEND, MSR_PEBS_FRONTEND, "frontend", 0xffffff},
};

static const struct allowed_msrs *find_by_index(uint64_t msr)
{
    for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
        if (msr >= allowed[i].first && msr <= allowed[i].last)
            return &allowed[i];
    return NULL;
}

static const struct allowed_msrs *find_by_term(struct span name)
{
    for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
        if (span_is(name, allowed[i].term))
            return &allowed[i];
    return NULL;
}

/* The response MSR that a selector reads, or 0. */
static uint32_t offcore_msr_of(uint64_t config)
{
    switch (config & 0xffff) {
    case 0x01b7:
    case 0x012a:
        return MSR_OFFCORE_RSP_0;
    case 0x01bb:
    case 0x02b7:
    case 0x012b:
        return MSR_OFFCORE_RSP_1;
    default:
        return 0;
    }
}

static bool set_value(struct events_match *match, const struct allowed_msrs *msrs, uint64_t value,
                      struct events_message *reason)
{
    if (match->pmu->vendor != EVENTS_INTEL)
        return events_fail(reason, "it has no %s register", msrs->term);
    if (match->msr_term && match->msr_term != msrs->term)
        return events_fail(reason, "%s and %s exclude each other", match->msr_term, msrs->term);
    if (value > msrs->largest_value)
        return events_fail(reason, "%s=0x%llx does not fit its register", msrs->term,
                           (unsigned long long)value);
    match->msr_term = msrs->term;
    match->msr_value = value;
    match->generic = EVENTS_NOT_GENERIC;
    return true;
}

bool extra_msr_from_definition(struct events_match *match, const struct definition *definition,
                               struct events_message *reason)
{
    const struct number_list *msrs = &definition->msrs;

    if (msrs->count <= 1 && !msrs->values[0])
        return true;
    for (uint32_t i = 0; i < msrs->count; i++) {
        const struct allowed_msrs *entry = find_by_index(msrs->values[i]);

        if (!entry)
            return events_fail(reason, "it names MSR 0x%llx, which is not on the allow-list",
                               (unsigned long long)msrs->values[i]);
        if (!set_value(match, entry, definition->msr_value, reason))
            return false;
        match->ways[i].msr = (uint32_t)msrs->values[i];
    }
    /* Some responses exist in the second MSR alone. Linux's copies keep only the first umask. */
    if (msrs->count == 1 && msrs->values[0] == MSR_OFFCORE_RSP_1) {
        if (match->way_count > 1)
            match->ways[0].config = match->ways[1].config;
        else if ((match->ways[0].config & 0xffff) == 0x01b7)
            match->ways[0].config += 0x0100;
    }
    if (match->way_count > msrs->count)
        match->way_count = msrs->count;
    return true;
}

bool extra_msr_is_term(struct span name)
{
    return find_by_term(name) != NULL;
}

bool extra_msr_set_term(struct events_match *match, struct span name, uint64_t value,
                        struct events_message *reason)
{
    return set_value(match, find_by_term(name), value, reason);
}

bool extra_msr_finish(struct events_match *match, struct events_message *reason)
{
    if (!match->msr_term) {
        bool is_template = match->way_count > 1 && offcore_msr_of(match->ways[0].config);

        return !is_template ||
               events_fail(reason, "it is a template; add a response, as NAME/offcore_rsp=VALUE/");
    }
    for (uint32_t i = 0; i < match->way_count; i++) {
        struct events_way *way = &match->ways[i];

        if (match->msr_term != offcore_rsp)
            way->msr = find_by_term(span_of(match->msr_term))->first;
        else if (!way->msr)
            way->msr = offcore_msr_of(way->config);
        if (!way->msr)
            return events_fail(reason, "offcore_rsp needs an off-core response event");
    }
    return true;
}
