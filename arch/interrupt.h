/* The PMU's interrupts on the current CPU, and single-stepping. */
#pragma once

#include "arch/cpu.h"

enum route {
    ROUTE_IRQ,
    ROUTE_NMI
};

struct interruption {
    uint64_t pc;      /* the next instruction to run; a handler may change it */
    uint64_t loop;    /* the workloads' loop register */
    uint64_t counter; /* as the vector read it; see struct cpu's entry_reader */
    enum level level;
    enum route route;
    bool leave_masked; /* set by a handler: do not undo masking that delivery caused */
    bool stepping;     /* whether to trap after the next instruction; a handler may change it */
};

typedef void interrupt_handler(struct interruption *interruption, void *context);

/* Something that interrupts the CPU. Each has a handler of its own. */
struct interrupt_source {
    enum interrupt_slot slot;

    /* Why the route cannot be used here, or NULL. */
    const char *(*unavailable)(enum route route);

    /* Where the interrupt is expected, for messages. */
    struct phrase (*describe)(enum route route);

    /*
     * Makes ROUTE_IRQ pending, which may take a while, and at least until a gate next opens or
     * closes. False if it cannot.
     */
    bool (*raise)(void);

    /*
     * With ROUTE_NMI: interrupt_read_and_unmask() for an NMI that was raised `wait` instructions
     * earlier. The fourth reading is the vector's. False unless the NMI was pending by then.
     */
    bool (*read_and_take_nmi)(uint64_t reader, uint64_t wait, uint64_t readings[4]);

    /* For interrupt_connect() and interrupt_disconnect(). */
    void (*open)(enum route route, uint64_t reader);
    void (*close)(void);
};

/* The counters' overflow interrupt. */
extern const struct interrupt_source overflow_interrupt;

/* That of a sampling unit which has its own, as IBS and SPE do. Software cannot raise it. */
extern const struct interrupt_source sample_interrupt;

/*
 * The handler must clear the cause. One interrupt more than `allowed` is a storm: the source is
 * masked and the case fails. `reader` is a counter's, or READER_NONE.
 */
void interrupt_connect(const struct interrupt_source *source, enum route route,
                       interrupt_handler *handler, void *context, uint64_t reader,
                       uint64_t allowed);

/* Masks the source and discards what is pending. Harmless when it is not connected. */
void interrupt_disconnect(const struct interrupt_source *source);
void interrupts_disconnect_all(void);

#define READER_NONE UINT64_MAX

/* The CPU's own mask. The image runs masked except while it expects an interrupt. */
void interrupts_unmask(void);
void interrupts_mask(void);

/*
 * In assembly: reads a counter three times, then unmasks for a moment. As many instructions and
 * branches lie between the first two readings as between the third and a pending interrupt.
 */
void interrupt_read_and_unmask(uint64_t reader, uint64_t readings[3]);

/* The branch instructions between the vector and its counter read. */
extern const uint32_t interrupt_entry_branches;

/*
 * The handler runs after each instruction for as long as `stepping` stays set, starting when an
 * interrupt handler sets it. NULL disconnects.
 */
void step_connect(interrupt_handler *handler, void *context);

/* Why code at this level cannot be stepped, or NULL. */
const char *step_unavailable(enum level level);

/* Between arch/interrupt.c and the instruction sets. */
void step_enable(bool enable);

/* Runs the handler. False when the source has to be masked instead. */
static inline bool interrupt_dispatch(struct cpu *cpu, enum interrupt_slot slot,
                                      struct interruption *interruption)
{
    struct interrupt_connection *connection = &cpu->interrupts[slot];

    if (!connection->handler)
        return false;
    if (!connection->allowed) {
        cpu->storm = true;
        return false;
    }
    connection->allowed--;
    connection->handler(interruption, connection->context);
    return true;
}
