/*
 * The other CPUs. Only one CPU works at a time: the boot CPU hands a function to another and
 * sleeps until it is done. The rest stay asleep, so they add nothing to anyone's counts.
 */
#pragma once

#include "arch/fault.h"

enum processor_status {
    PROCESSOR_UNWANTED,
    PROCESSOR_UNREACHABLE, /* this machine offers no way to start it */
    PROCESSOR_STARTING,
    PROCESSOR_RUNNING,
    PROCESSOR_RELEASED,
    PROCESSOR_REFUSED, /* by firmware */
    PROCESSOR_SILENT,  /* it did not start in time */
    PROCESSOR_HUNG,
};

/* Numbered as in Linux: the boot CPU is 0, and the rest follow in the order of the tables. */
struct processor {
    struct cpu *cpu;
    void *stack_top;
    enum processor_status status;
    struct phrase problem; /* why it is not running, if it was wanted */

    struct smp_request *request;
    uint64_t heartbeats;
};

/* One for each of machine.platform.cpus. */
extern struct processor *processors;

static inline bool processor_failed_to_start(const struct processor *processor)
{
    return processor->status == PROCESSOR_REFUSED || processor->status == PROCESSOR_SILENT;
}

/* With boot services alive, and the boot CPU first in the platform's list. False without memory. */
bool smp_prepare(bool (*wanted)(uint32_t number));

/* On the boot CPU, between cpu_enter() and cpu_leave(). */
void smp_start(void);
void smp_release(void);

/* Around a cpu_leave() and cpu_enter() in the middle of the run. The other CPUs sleep on. */
void smp_pause(void);
void smp_resume(void);

/* Whether some CPU may still be running our code, so that the image must stay in memory. */
bool smp_lost_a_cpu(void);

struct smp_request {
    void (*function)(void *);
    void *argument;
    enum guard_outcome outcome;
    struct fault crash;
};

/*
 * From the boot CPU: guard_call() on any running CPU. False when that CPU has hung, which is
 * when it goes that long without a heartbeat.
 */
bool smp_call(uint32_t number, struct smp_request *request, uint64_t patience_microseconds);

/* A sign of life. A CPU that was given up halts here, before it can disturb the run. */
void smp_heartbeat(void);

/* A started CPU's whole life. It comes on any stack, with memory mapped one to one. */
void smp_main(struct processor *processor);

/* Each instruction set implements the rest. */

/* Equal on CPUs of one design, which should have equal PMUs. */
uint64_t cpu_kind(void);

/* Before the take-over, so it may map memory. Why the CPU cannot be started, or NULL. */
const char *cpu_start_prepare(const struct platform_cpu *description);

/* Sends a CPU to smp_main(), and does not wait. False, with `problem` set, if that is refused. */
bool cpu_start(struct processor *processor);

/* Stops a silent or hung CPU, where there is a way. */
void cpu_abandon(const struct cpu *cpu);

/* Whether a CPU that returned from smp_main() is back with firmware. */
bool cpu_has_left(const struct cpu *cpu);

/* Makes this CPU ready for cpu_sleep() and cpu_wake(), and undoes that. */
void sleep_enter(void);
void sleep_leave(void);

/*
 * Until an interrupt or a cpu_wake(), which may have come earlier. It may return for no reason,
 * and with `timed` it does so within about a second.
 */
void cpu_sleep(bool timed);
void cpu_wake(const struct cpu *cpu);

/* False where this CPU waits for the others in a busy loop. */
bool cpu_sleep_is_idle(void);

/* The hint for a busy wait. */
void cpu_relax(void);
