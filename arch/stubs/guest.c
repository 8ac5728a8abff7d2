/* For instruction sets that have no guest.c. Nothing follows a guest_open() that refuses. */
#include "arch/guest.h"

const char *guest_open(guest_failure *on_failure)
{
    (void)on_failure;
    return "pmutest has no guest for this instruction set";
}

void guest_close(void)
{
}

const char *guest_mechanism(void)
{
    return "none";
}

uint32_t guest_levels(void)
{
    return 0;
}

void guest_run(const struct work *work)
{
    (void)work;
}

uint32_t guest_own_instructions(void)
{
    return 0;
}

bool guest_owns_code(uint64_t address)
{
    (void)address;
    return false;
}

enum guest_recording guest_record_branches(const struct toggle *toggle)
{
    (void)toggle;
    return GUEST_RECORDS_NOTHING;
}

void guest_last_branch(uint64_t addresses[2])
{
    addresses[0] = addresses[1] = 0;
}
