/* What holds of every match and message, whatever the file or the spec was. */
#pragma once

#include <assert.h>
#include <string.h>

#include "tools/pmutool/encode/event_host.h"

static inline void check_message(void *context, const char *text)
{
    (void)context;
    assert(text[0] && !strpbrk(text, "\r\n\033"));
}

static inline void check_match(void *context, const struct events_match *match)
{
    const uint64_t x86_control_bits = 0x530000;

    (void)context;
    assert(match->way_count >= 1 && match->way_count <= EVENTS_MOST_WAYS);
    for (uint32_t i = 0; i < match->way_count; i++) {
        uint32_t msr = match->ways[i].msr;

        assert(!msr || msr == 0x1a6 || msr == 0x1a7 || msr == 0x3f6 || msr == 0x3f7 ||
               (msr >= 0x3e0 && msr <= 0x3e3));
        assert(!msr || match->pmu->vendor == EVENTS_INTEL);
        assert(match->pmu->vendor == EVENTS_RISCV || !(match->ways[i].config & x86_control_bits));
    }
}

/* On the PMUs that the catalog implies, and on one of every vendor. */
static inline void check_spec(void *catalog, const char *spec)
{
    static const struct events_listener listener = {check_match, check_message, NULL};
    struct events_pmu pmus[4 + EVENTS_VENDORS];
    size_t count = events_infer_pmus(catalog, pmus, 4);
    struct events_message error;

    for (enum events_vendor vendor = 0; vendor < EVENTS_VENDORS; vendor++)
        pmus[count++] = events_default_pmu(vendor);
    if (!events_resolve(catalog, pmus, count, spec, &listener, &error))
        check_message(NULL, error.text);
}

/* A catalog of one file, whether or not all of it could be read. */
static inline struct events_catalog *catalog_of(struct event_host *host, const void *text,
                                                size_t size)
{
    struct events_memory memory = event_host_memory(host);
    struct events_catalog *catalog = events_create(&memory);
    struct events_message error;

    if (!events_load_text(catalog, "fuzz.json", text, size, &error))
        check_message(NULL, error.text);
    return catalog;
}
