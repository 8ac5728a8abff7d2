/*
 * The last accesses to the PMU, for the report of a failure. An entry costs a few instructions and
 * no branch, always the same. Gates and windows make theirs before they open and after they close.
 * All CPUs share the ring, since only one runs a case at a time.
 */
#pragma once

#include "lib/script/register_id.h"

#define TRACE_ENTRIES 256
#define TRACE_KIND_SHIFT 56

/* The comment says what the subject and the value are. */
enum trace_kind {
    TRACE_READ,       /* a register's id; what was read */
    TRACE_WRITE,      /* the same; what was written */
    TRACE_NAMED_READ, /* the same two, with the address of the register's name */
    TRACE_NAMED_WRITE,
    TRACE_FAULT,    /* nothing; the level that took the fault of the entry before */
    TRACE_CALL,     /* a function's id; the error. Its arguments follow */
    TRACE_ARGUMENT, /* its position; the argument */
    TRACE_WORK,     /* the address of a work's entry; its argument. TRACE_LEVEL follows */
    TRACE_LEVEL,    /* nothing; the level from here on */
};

struct trace_entry {
    uint64_t kind_and_subject, value;
};

extern struct access_trace {
    uint64_t count;
    struct trace_entry entries[TRACE_ENTRIES];
} access_trace;

/* A read makes its entry first, so that a fault comes after it, and fills in the value later. */
static inline __attribute__((always_inline)) struct trace_entry *
trace_add(enum trace_kind kind, uint64_t subject, uint64_t value)
{
    struct trace_entry *entry = &access_trace.entries[access_trace.count++ % TRACE_ENTRIES];

    *entry = (struct trace_entry){(uint64_t)kind << TRACE_KIND_SHIFT | subject, value};
    return entry;
}

/* For an accessor in assembly, which a macro of the same name wraps in one of these. */
#define trace_read(id, read)                                                                       \
    ({                                                                                             \
        struct trace_entry *read_entry = trace_add(TRACE_READ, id, 0);                             \
        read_entry->value = (read);                                                                \
    })
#define trace_write(id_of, write, counter, value)                                                  \
    ({                                                                                             \
        uint64_t written_value = (value);                                                          \
        trace_add(TRACE_WRITE, id_of(counter), written_value);                                     \
        write(counter, written_value);                                                             \
    })
