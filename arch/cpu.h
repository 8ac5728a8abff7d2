/* A CPU, its privilege levels, and taking it over from firmware. Each arch/ folder implements it.
 */
#pragma once

#define CPU_SELF 0
#define CPU_ENTRY_READER 8
#define CPU_LEVEL_STACK 16

#ifndef __ASSEMBLER__

#include "lib/format.h"
#include "lib/platform.h"
#include "lib/pool.h"

/* Ring 3 and ring 0; EL0, EL1 and EL2; U-mode and S-mode. */
enum level {
    LEVEL_USER,
    LEVEL_KERNEL,
    LEVEL_HYP,
    LEVEL_COUNT
};

#define ALL_LEVELS UINT32_C(7)

static inline uint32_t level_bit(enum level level)
{
    return UINT32_C(1) << level;
}

struct fault {
    uint64_t pc;
    uint64_t cause;  /* the vector, or ESR */
    uint64_t detail; /* the register's number for an access, otherwise the faulting address */
    bool is_access;  /* by an instruction that reads or writes a system register */
    enum level from, taken_to;
};

/* One for each struct interrupt_source. */
enum interrupt_slot {
    INTERRUPT_OVERFLOW,
    INTERRUPT_SAMPLE,
    INTERRUPT_SLOTS
};

struct interruption;
struct guard;

struct cpu {
    /* Assembly reads these three. */
    struct cpu *self;
    uint64_t entry_reader; /* the counter that the interrupt vector reads first */
    uintptr_t level_stack; /* where a return from a lower level resumes */

    uint32_t index;
    const struct platform_cpu *description;
    struct cpu_state *state; /* private to the instruction set */

    struct guard *guard;
    struct fault access_fault; /* the first since access_faulted() */
    uint32_t access_faults;

    struct interrupt_connection {
        void (*handler)(struct interruption *interruption, void *context);
        void *context;
        uint64_t allowed;
        const struct interrupt_source *source;
    } interrupts[INTERRUPT_SLOTS];
    void (*step_handler)(struct interruption *interruption, void *context);
    void *step_context;
    uint32_t stray_interrupts; /* from another source */
    uint32_t stale_interrupts; /* from a line that was still on its way down */
    bool storm;
};

struct machine {
    struct platform platform;
    struct pool pool;
    uint64_t clock_hz;
    uint64_t user_code, user_code_size; /* whole pages that a script has loaded, to be run */
    bool borrowed; /* boot services are alive, and firmware gets the machine back */
};

extern struct machine machine;

enum mapping {
    MAP_MEMORY,
    MAP_CODE,
    MAP_DEVICE,
    MAP_FRAMEBUFFER
};

/* Adds a range to our identity map, replacing what was there. False when out of memory. */
bool paging_map(uint64_t base, uint64_t size, enum mapping mapping);

/* Once, with memory mapped and boot services alive. Returns a problem, or NULL. */
const char *machine_prepare(void);

/* Stacks and tables for one CPU; NULL when out of memory. */
struct cpu *cpu_create(uint32_t index, const struct platform_cpu *description);

/* Installs our vectors, page tables and interrupt set-up on this CPU; cpu_leave() undoes it. */
void cpu_enter(struct cpu *cpu);
void cpu_leave(void);

/* Between cpu_enter() and cpu_leave(). */
struct cpu *cpu_current(void);

uint64_t cpu_hardware_id(void);
struct phrase cpu_identity(void);

/* What picks this CPU's event file. */
struct cpu_model {
    char id[64]; /* as in mapfiles: GenuineIntel-6-5E-3, a MIDR, or MVENDORID-MARCHID-MIMPID */
    uint32_t hybrid_id; /* CPUID.1AH:EAX, or 0 */
};

struct cpu_model cpu_model(void);

/* The level that the image runs at. It can also run work at every lower one. */
enum level cpu_level(void);

static inline uint32_t cpu_levels(void)
{
    return level_bit(cpu_level()) * 2 - 1;
}

/* As the manual has it: "ring 3", "EL2". */
const char *level_name(enum level level);

__attribute__((noreturn)) void cpu_halt(void);

/* For when firmware's ResetSystem returns. Returns if the architecture has no other way. */
void machine_reset(bool power_off);

uint64_t clock_now(void);

/* 0 where the architecture does not say, and it has to be measured. */
uint64_t clock_nominal_hz(void);

/* A bound for a wait: `while (!done() && clock_now() < deadline)`. */
static inline uint64_t clock_after(uint64_t microseconds)
{
    return clock_now() + machine.clock_hz / 1000 * microseconds / 1000 + 1;
}

#endif
