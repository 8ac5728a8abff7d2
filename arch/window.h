/* Running known work, at any privilege level, between an enable and a disable. */
#pragma once

/* struct gate: what starts and stops a set of counters on this instruction set. */
#include ARCH_GATE_H

#define WORK_RUN_AT_LEVEL 0

#ifndef __ASSEMBLER__

#include "arch/cpu.h"

void gate_open(const struct gate *gate);
void gate_close(const struct gate *gate);

struct work {
    /* Gets to where the work runs and back: level_run(), or a guest's equivalent. */
    void (*run_at_level)(const struct work *work);
    void (*entry)(uint64_t argument);
    uint64_t argument;
    enum level level;
};

/* Calls the entry at the work's level. The way there and back costs the same every time. */
void level_run(const struct work *work);

static inline struct work work_at(enum level level, void (*entry)(uint64_t), uint64_t argument)
{
    return (struct work){level_run, entry, argument, level};
}

/* Open, work and close, in one assembly block. */
void window_run(const struct gate *gate, const struct work *work);

static inline void trace_work(const struct work *work)
{
    trace_add(TRACE_WORK, (uintptr_t)work->entry, work->argument);
    trace_add(TRACE_LEVEL, 0, work->level);
}

static inline void traced_gate_open(const struct gate *gate)
{
    gate_trace(gate, true);
    gate_open(gate);
}

static inline void traced_gate_close(const struct gate *gate)
{
    gate_close(gate);
    gate_trace(gate, false);
}

static inline void traced_level_run(const struct work *work)
{
    trace_work(work);
    level_run(work);
    trace_add(TRACE_LEVEL, 0, LEVEL_COUNT);
}

static inline void traced_window_run(const struct gate *gate, const struct work *work)
{
    gate_trace(gate, true);
    trace_work(work);
    window_run(gate, work);
    trace_add(TRACE_LEVEL, 0, LEVEL_COUNT);
    gate_trace(gate, false);
}

/* Every call is traced, unless the name is in parentheses, as it has to be inside a window. */
#define gate_open(gate) traced_gate_open(gate)
#define gate_close(gate) traced_gate_close(gate)
#define level_run(...) traced_level_run(__VA_ARGS__)
#define window_run(...) traced_window_run(__VA_ARGS__)

#endif
