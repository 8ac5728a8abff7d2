/* Decodes the packets that Arm's Statistical Profiling Extension writes. */
#pragma once

#include "lib/bits.h"

/* Bits of a record's events. */
#define SPE_EVENT_RETIRED BIT(1)
#define SPE_EVENT_L1D_ACCESS BIT(2)
#define SPE_EVENT_L1D_REFILL BIT(3)
#define SPE_EVENT_NOT_TAKEN BIT(6)
#define SPE_EVENT_MISPREDICTED BIT(7)

enum spe_class {
    SPE_OTHER,
    SPE_LOAD_OR_STORE,
    SPE_BRANCH
};

/* In the subclass of a load or store. */
#define SPE_SUBCLASS_STORE BIT(0)

enum spe_field {
    SPE_PC,
    SPE_TARGET,
    SPE_DATA_ADDRESS,
    SPE_PHYSICAL_ADDRESS,
    SPE_PREVIOUS_TARGET,
    SPE_TOTAL_LATENCY,
    SPE_ISSUE_LATENCY,
    SPE_TRANSLATION_LATENCY,
    SPE_EVENTS,
    SPE_CLASS,
    SPE_SUBCLASS,
    SPE_LEVEL, /* of the PC */
    SPE_CONTEXT,
    SPE_DATA_SOURCE,
    SPE_TIMESTAMP,
    SPE_FIELDS
};

/* An address has its low 56 bits. What the record lacks is zero. */
struct spe_record {
    uint64_t present; /* a bit for each field */
    uint64_t fields[SPE_FIELDS];
};

enum spe_outcome {
    SPE_RECORD,
    SPE_END,       /* nothing but padding was left */
    SPE_CUT_SHORT, /* the bytes end inside a record */
    SPE_BAD_PACKET,
};

/*
 * Decodes the record at `*offset` and moves past it, or to the packet that is wrong. A packet with
 * an index that is not known here is skipped.
 */
enum spe_outcome spe_decode(const uint8_t *bytes, size_t size, size_t *offset,
                            struct spe_record *record);
