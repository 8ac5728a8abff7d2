/*
 * A minimal guest on the current CPU. It shares the image's memory and page tables, runs one piece
 * of work and comes back. Interrupts and single steps exit to the host, whose handlers then see
 * the guest's PC and loop register.
 */
#pragma once

#include "arch/toggle.h"
#include "arch/window.h"

/* Called, and must not return, when an entry fails or the guest exits for no known reason. */
typedef void guest_failure(const char *reason);

/* Turns virtualisation on. Returns why it cannot be, or NULL. */
const char *guest_open(guest_failure *on_failure);
void guest_close(void);

/* "SVM", "VMX" or "EL2". */
const char *guest_mechanism(void);

/* The levels that a guest's work can run at. */
uint32_t guest_levels(void);

void guest_run(const struct work *work);

static inline struct work work_in_guest(enum level level, void (*entry)(uint64_t),
                                        uint64_t argument)
{
    return (struct work){guest_run, entry, argument, level};
}

/* What the guest runs around the work at LEVEL_KERNEL, the work's own return included. */
uint32_t guest_own_instructions(void);
bool guest_owns_code(uint64_t address);

enum guest_recording {
    GUEST_RECORDS_NOTHING,  /* nothing keeps the host out of the records */
    GUEST_RECORDS_BY_LEVEL, /* the recorder's level filter does */
    GUEST_RECORDS_BY_ENTRY, /* an entry starts the recorder, and an exit stops it */
    GUEST_RECORDS_APART,    /* the guest has a last-branch pair of its own */
};

/* Has the guest's branches recorded, given the write that starts and stops the recorder. */
enum guest_recording guest_record_branches(const struct toggle *toggle);

/* With GUEST_RECORDS_APART: the source and the target. */
void guest_last_branch(uint64_t addresses[2]);
