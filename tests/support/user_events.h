/* The events that event= names, as one PMU counts them. */
#pragma once

#include "pmu/naming.h"

struct user_event {
    struct pmu_event event;
    uint32_t levels;    /* from :u, :k and :h; ALL_LEVELS without */
    enum pmu_side side; /* from :G and :H */
    bool precise;       /* from :p */
    bool alone;         /* it shares the general counters with no other event */
    bool precise_only;  /* its file documents it for precise sampling alone */
    uint32_t group;     /* neighbours with the same number, other than 0, count together */

    /* Other selectors for the same event, each with an extra register of its own. */
    struct events_way spare_ways[EVENTS_MOST_WAYS - 1];
    uint32_t spare_way_count;
};

/* The files that events= loaded. boot/ calls this before the suites run. */
void user_events_use(const struct events_catalog *loaded);

/* Call it for the PMU of every CPU under test, and then user_events_check(). */
void user_events_enrol(const struct pmu *pmu);

/* Notes what each spec means, and calls run_refuse() for one that no enrolled PMU can count. */
void user_events_check(void);

/* A glob is a whole event= of its own, with any modifiers: BR_INST_RETIRED.*:u */
bool user_event_is_glob(const char *spec);

uint32_t user_event_count(const struct pmu *pmu);

/* Whether its name is that of a generic event up to `last`, whose measures it would repeat. */
bool user_event_has_its_own_case(const struct pmu *pmu, const struct pmu_event *event,
                                 enum event_meaning last);

/* Visits every name in the loaded files. `event` is NULL, with a refusal, if the PMU lacks it. */
typedef void file_event_visitor(void *context, const char *name, const struct user_event *event,
                                const char *refusal);
void file_events_visit(const struct pmu *pmu, const char *glob, file_event_visitor *visit,
                       void *context);

/* False past the last. The event's name stays valid for the whole run. */
bool user_event_get(const struct pmu *pmu, uint32_t index, struct user_event *result);

/* A selector on every general counter, from terms such as "event=0xc4". False if it has none. */
bool user_event_from_terms(const struct pmu *pmu, const char *terms, struct pmu_event *result);
