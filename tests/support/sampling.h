/* Precise sampling in a case. */
#pragma once

#include "pmu/sampling.h"
#include "tests/support/counting.h"

/*
 * An overflow may only arm the unit, and a few more events may then pass before the record. Each
 * run lasts half a period longer than its records need, which leaves 64 events for each of them.
 */
#define PRECISE_PERIOD 1024
#define PRECISE_RECORDS 8

/* Opens it until the case ends. Skips the case without it, and ends it if its registers fault. */
struct sampling_unit *need_sampling(struct pmu *pmu);

/* The same, and skips the case unless the unit has a feature. `lack` says what it then lacks. */
struct sampling_unit *need_sampling_with(struct pmu *pmu, enum sampling_feature feature,
                                         const char *lack);

/* Branches where they are precise, otherwise instructions. */
const struct pmu_event *need_precise_event(const struct sampling_unit *unit);

/* On the event's first counter at every level, with no interrupt. */
struct sampling_setup precise_setup(const struct pmu_event *event);

/* The work of a workload that has about that many of the programmed events. */
struct work precise_work(const struct sampling_unit *unit, const struct workload *workload,
                         enum level level, uint64_t events);

/* Runs the plain workload for about that many events, under the last sampling_program(). */
void precise_run(struct sampling_unit *unit, enum level level, uint64_t events);

/* For PRECISE_RECORDS records. */
uint64_t events_for_records(const struct sampling_setup *setup);

/* "counter 3", or the name of a unit that has a counter of its own. */
struct phrase precise_subject(const struct sampling_unit *unit);

/*
 * Repeats a run of PRECISE_RECORDS periods until it leaves that many records, or as many as the
 * unit holds, or fails the case. Operations are not instructions, so those may leave half or twice
 * as many.
 */
bool expect_records(struct sampling_unit *unit, const struct sampling_setup *setup,
                    enum level level, uint32_t expected);

/* Runs on a counter of each event, or on all, and checks each record until one is wrong. */
void check_records(struct sampling_unit *unit, bool every_counter,
                   bool (*check)(const struct sampling_unit *unit, uint32_t number));

struct survey {
    const struct workload *workload;
    enum level level;
    uint64_t wanted;
    uint32_t rejected_periods; /* that a filter may let go by in each run */
    /* Gets each usable record that names an address in the loop. False ends the survey. */
    bool (*visit)(struct survey *survey, const struct sampling_unit *unit,
                  const struct sampling_record *record, uint32_t number);
    void *context;
    uint64_t inside, outside; /* records so far */
    uint64_t last_outside;    /* the address in the last of those */
};

/*
 * Samples the workload, with periods from the setup's upwards, until `wanted` records have been
 * visited. It gives up after twice the runs that this should take.
 */
void survey_records(struct sampling_unit *unit, struct sampling_setup setup, struct survey *survey);
