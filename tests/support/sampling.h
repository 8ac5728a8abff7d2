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

/* Branches where they are precise, otherwise instructions. */
const struct pmu_event *need_precise_event(const struct sampling_unit *unit);

/* On the event's first counter at every level, with no interrupt. */
struct sampling_setup precise_setup(const struct pmu_event *event);

/* Runs the plain workload for about that many events, under the last sampling_program(). */
void precise_run(const struct sampling_unit *unit, enum level level, uint64_t events);

/* For PRECISE_RECORDS records. */
uint64_t events_for_records(const struct sampling_setup *setup);

/* Repeats a run of PRECISE_RECORDS periods until it leaves that many records, or fails the case. */
bool expect_records(struct sampling_unit *unit, const struct sampling_setup *setup,
                    enum level level, uint32_t expected);

/* Runs on a counter of each event, or on all, and checks each record until one is wrong. */
void check_records(struct sampling_unit *unit, bool every_counter,
                   bool (*check)(const struct sampling_unit *unit, uint32_t number));
