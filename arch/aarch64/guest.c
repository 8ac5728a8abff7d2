/*
 * From EL2, EL1 and EL0 already are a guest: cpu_enter() has set HCR_EL2 to take their interrupts,
 * and their own vectors end in HVC.
 */
#include "arch/guest.h"

#include "arch/aarch64/state.h"

/* BLR, the work's RET, SVC, and HVC in EL1's vector. */
#define OWN_INSTRUCTIONS 4
#define LOWER_START_SIZE 8

const char *guest_open(guest_failure *on_failure)
{
    /* An ERET that is refused raises an exception like any other, whose ESR the case reports. */
    (void)on_failure;
    if (cpu_level() == LEVEL_HYP)
        return NULL;
    return el2_exists() ? "firmware started the image at EL1, and a guest needs EL2"
                        : "this CPU has no EL2";
}

const char *guest_mechanism(void)
{
    return "EL2";
}

uint32_t guest_levels(void)
{
    return level_bit(LEVEL_USER) | level_bit(LEVEL_KERNEL);
}

void guest_run(const struct work *work)
{
    (level_run)(work);
}

uint32_t guest_own_instructions(void)
{
    return OWN_INSTRUCTIONS;
}

bool guest_owns_code(uint64_t address)
{
    return address - (uintptr_t)lower_start <= LOWER_START_SIZE ||
           (address >= (uintptr_t)vectors_forwarding &&
            address <= (uintptr_t)vectors_forwarding_end);
}

enum guest_recording guest_record_branches(const struct toggle *toggle)
{
    (void)toggle;
    return GUEST_RECORDS_BY_LEVEL;
}

void guest_close(void)
{
}

void guest_last_branch(uint64_t addresses[2])
{
    addresses[0] = addresses[1] = 0;
}
