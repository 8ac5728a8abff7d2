/* Works out what an event counts from its counts over loops of known make-up. */
#pragma once

#include "lib/format.h"

/* Every instruction of such a loop is of exactly one kind. arch/workloads/mix.inc has the same
 * order. */
enum kind {
    KIND_ALU,
    KIND_TAKEN, /* a conditional branch, as is the next */
    KIND_NOT_TAKEN,
    KIND_JUMP,
    KIND_INDIRECT_JUMP,
    KIND_CALL,
    KIND_INDIRECT_CALL,
    KIND_RETURN,
    KIND_LOAD,
    KIND_STORE,
    KIND_MULTIPLY,
    KIND_DIVIDE,
    KINDS
};

/* Mix K adds instructions of kind K, and of no later kind, to the bare loop. */
enum {
    MIX_LOOP = KINDS,
    MIX_ALL,
    MIXES
};

#define KINDS_ALL (BIT(KINDS) - 1)
#define KINDS_BRANCH (BIT(KIND_LOAD) - BIT(KIND_TAKEN))

struct composition {
    uint32_t of[KINDS]; /* per iteration */
};

struct evidence {
    const struct composition *compositions[MIXES];
    uint32_t iterations;
    int64_t counts[MIXES];
    int64_t cycles[MIXES]; /* from a dedicated counter; all 0 without one */
};

enum relation {
    RELATION_SILENT,
    RELATION_EQUALS,
    RELATION_FOLLOWS,
    RELATION_UNEXPLAINED
};

struct inference {
    enum relation relation;
    struct phrase what;  /* "taken branches", "2 x loads + stores", or empty */
    bool is_plain;       /* it equals one named quantity, once */
    bool also_cycles;    /* it equals instructions, and so did the cycle counter */
    uint64_t hundredths; /* when it follows: events for each one of `what` */
};

const char *kind_name(enum kind kind);

/* Instructions per iteration that are of any kind in the mask. */
uint32_t composition_total(const struct composition *composition, uint64_t kinds);

struct inference infer_event(const struct evidence *evidence);
