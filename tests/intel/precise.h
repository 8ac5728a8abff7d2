/* What the PEBS cases share. */
#pragma once

#include "pmu/intel/pebs.h"
#include "tests/support/counting.h"

/*
 * An overflow only arms PEBS, and a few more events may pass before the record. Each run lasts
 * half a period longer than its records need, which leaves 64 events for each of them.
 */
#define PRECISE_PERIOD 1024
#define PRECISE_RECORDS 8

/* Opens PEBS until the case ends. Skips the case without it, and ends it if its registers fault. */
struct pebs *need_pebs(struct pmu *pmu);

/* Branches where they are precise, otherwise instructions. */
const struct pmu_event *need_precise_event(const struct pebs *pebs);

/* On the event's first counter at every level, with the registers, and no interrupt. */
struct pebs_setup precise_setup(const struct pmu_event *event);

/* Runs the plain workload for about that many events, under the last pebs_program(). */
void precise_run(const struct pebs *pebs, enum level level, uint64_t events);

/* Repeats a run of PRECISE_RECORDS periods until it leaves that many records, or fails the case. */
bool expect_records(struct pebs *pebs, const struct pebs_setup *setup, enum level level,
                    uint32_t expected);
