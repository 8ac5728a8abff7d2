/*
 * The reference machine: what the architecture promises after each statement. It never looks at
 * the PMU, so its predictions make a script that any correct machine passes.
 *
 * It knows a count as a range, because only the workloads are counted exactly and the code between
 * statements is merely bounded. A flag or an interrupt is then certain, possible or impossible:
 *
 *        value        value + spread
 *          |----------------|      |              no overflow yet
 *                   |--------------|-|            it straddles: the flag is possible
 *                                  | |------|     the flag is certain, and shows after a lag
 *                              overflow
 *
 * This file has what all PMUs share. A family decodes its registers into calls of it.
 */
#pragma once

#include "tests/explore/reference/topic.h"
#include "tests/script/session.h"

#define MAX_HELD 4

enum source {
    SOURCE_UNKNOWN, /* anything up to a few a cycle */
    SOURCE_NOTHING,
    SOURCE_INSTRUCTIONS,
    SOURCE_BRANCHES,
    SOURCE_CYCLES,
    SOURCE_STARTS,   /* at most one each time that counting resumes */
    SOURCE_SOFTWARE, /* by reference_increment() */
    SOURCE_CHAIN,    /* by reference_add() */
};

/* What the control registers tell one counter. */
struct controls {
    uint8_t source;
    uint8_t levels, maybe_levels; /* where it has to count, and where else it may */
    bool enabled, interrupts;
    uint8_t overflow_width;
    uint64_t event; /* any value that changes when the choice of event does */
};

struct range {
    uint64_t low, spread;
};

struct reference_counter {
    struct controls controls;
    uint64_t mask;
    struct range value, gain; /* the gain is since the last read */
    bool was_read;
    uint64_t age;                 /* instructions since it last may have overflowed */
    uint64_t topics, gain_topics; /* of the value, and of the gain */
};

/* Counters that stop while a flag is set. */
struct freeze {
    uint64_t members;
    uint64_t flags, maybe_flags;   /* those that stop them, and those that may */
    uint64_t causes, maybe_causes; /* counters whose overflow sets such a flag, or may */
};

enum overflow {
    OVERFLOW_POSSIBLE, /* the count still straddles the edge */
    OVERFLOW_UNDATED,  /* it has happened, but perhaps before something that matters */
    OVERFLOW_CERTAIN,
};

/* A control register that only has to hold its value: `base`, with any of `bits` changed. */
struct held {
    uint64_t id, base, bits;
};

/* What is found out once, before the first step. */
struct subject {
    struct pmu *pmu;
    const struct family *family;
    enum level top;
    bool has_interrupt;
    uint64_t settle; /* instructions; a flag or an interrupt takes at most half as many */

    bool loses_user_counts;        /* so a count in user mode has no lower bound */
    uint64_t broken;               /* the topics of the findings so far */
    uint32_t extra_events_divisor; /* a count may be too high by its share of this */

    /* The family's probe() fills in the rest. */
    uint64_t counters, in_play; /* all are compared; these are also worked on */
    uint64_t shortest_period;
    uint64_t firmware_cost; /* instructions that a statement may spend above the top level */
    bool flag_needs_next_event;
    bool writes_need_barrier; /* until then, each field of a control may be the old or the new */
    struct held held[MAX_HELD];
    uint32_t held_count;
};

struct reference {
    const struct subject *subject;
    bool unsettled;
    enum level level; /* of the statement at hand */
    uint64_t enabled;
    uint64_t flags, maybe_flags; /* certain, and possible or certain */
    uint64_t young;              /* a flag or interrupt may still be on its way */
    uint64_t unseen;             /* certain flags that need not show yet */
    uint64_t undated;            /* straddling since before something that matters */
    uint64_t due;                /* may have wrapped, with the flag waiting for one more event */
    uint64_t flag_topics;
    struct freeze freezes[2];
    uint64_t held[MAX_HELD], held_known;
    struct reference_counter counters[PMU_MAX_COUNTERS];
};

/* What the reference says about a statement, besides what it should give. */
struct prediction {
    uint64_t action_topics; /* of doing it at all */
    uint64_t check_topics;  /* of its expectation */
    uint64_t cause_topics;  /* of a fault's cause alone */
    uint64_t plain_target;  /* the register's first name, if the statement uses another */
    uint64_t plain_value;   /* of a control, or a call's flags: the one with no topic of its own */
};

struct interrupt_bounds {
    uint64_t least, most, topics;
};

struct draw;

/* One kind of step. `make` is false when it has nothing to offer for this counter. */
struct move {
    bool (*make)(struct draw *draw, struct statement *statement);
    uint8_t weight;
    uint8_t opening; /* in how many episodes of 8 each counter in focus starts with it */
};

struct family {
    /* May use the PMU, to learn which optional controls it takes. */
    void (*probe)(struct subject *subject);

    /* As session_reset() leaves the PMU. */
    void (*reset)(struct reference *reference);

    /* For a read, write or call, with no effect: its action_topics, or UNDEFINED. */
    uint64_t (*classify)(const struct reference *reference, const struct statement *statement);

    /* Carries it out, and fills in what it has to give. */
    void (*apply)(struct reference *reference, struct statement *statement,
                  struct prediction *prediction);

    void (*overflow)(struct reference *reference, uint32_t counter, enum overflow overflow);

    /* How many would be counted if interrupts were unmasked now. */
    struct interrupt_bounds (*interrupts)(const struct reference *reference);

    /* They were unmasked. `counted` is NULL when a later statement is left to count them. */
    void (*unmasked)(struct reference *reference, const struct interrupt_bounds *counted);

    /* Those counters' own registers, counts first, and all that are shared. Returns how many. */
    uint32_t (*visible)(const struct reference *reference, uint64_t counters, uint64_t *ids);

    const struct move *moves;
    uint32_t move_count;

    const struct rule *own_rules[TOPIC_COUNT - TOPIC_FIRST_OWN];
};

#define MAX_VISIBLE (2 * PMU_MAX_COUNTERS + 16)

/* From the instruction set's folder. */
const struct family *family_of(const struct pmu *pmu);

void reference_reset(struct reference *reference, const struct subject *subject);
uint64_t reference_classify(const struct reference *reference, const struct statement *statement);

/* For a statement that is not UNDEFINED. Replaces its expectation. */
void reference_apply(struct reference *reference, struct statement *statement,
                     struct prediction *prediction);

/* The events from the lowest value that a counter can have to its overflow; 0 for 2 to the 64th. */
uint64_t reference_distance(const struct reference *reference, uint32_t index);

/* The rest is for families. */
void reference_configure(struct reference *reference, uint32_t index, struct controls controls);
void reference_write(struct reference *reference, uint32_t index, uint64_t value);
void reference_forget(struct reference *reference, uint32_t index);
void reference_add(struct reference *reference, uint32_t counter, uint64_t least, uint64_t most);
void reference_increment(struct reference *reference, enum level level, uint64_t counters,
                         uint64_t times);
void reference_set_flags(struct reference *reference, uint64_t flags, bool certain);
void reference_clear_flags(struct reference *reference, uint64_t flags);

/* Something changed that an overflow has to come before or after, to say what it does. */
void reference_undate(struct reference *reference, uint64_t counters);

/* The source of a selector's event, by the PMU's own list. */
enum source reference_source(const struct pmu *pmu, uint32_t counter, uint64_t config);

/* Each sets a statement's expectation. */
void predict_count(struct reference *reference, uint32_t index, struct statement *statement,
                   struct prediction *prediction);
void predict_bits(struct statement *statement, uint64_t value, uint64_t mask);
void predict_flags(const struct reference *reference, struct statement *statement, uint64_t mask,
                   struct prediction *prediction);
void predict_fault(struct statement *statement, enum level taken_to);

static inline enum level level_of(const struct reference *reference,
                                  const struct statement *statement)
{
    return statement->level == LEVEL_UNSTATED ? reference->subject->top
                                              : (enum level)statement->level;
}
