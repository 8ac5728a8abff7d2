/* Sscofpmf's local counter-overflow interrupt, which needs no controller. */
#include "arch/interrupt.h"

#include "arch/riscv64/state.h"

/* An interrupt that mideleg keeps for M-mode has a read-only zero in sie. */
bool overflow_interrupt_is_delegated(void)
{
    uint64_t enabled = csr_read(sie) & INTERRUPT_LCOFI;
    bool writable;

    csr_set(sie, INTERRUPT_LCOFI);
    writable = csr_read(sie) & INTERRUPT_LCOFI;
    csr_clear(sie, INTERRUPT_LCOFI & ~enabled);
    return writable;
}

static const char *overflow_unavailable(enum route route)
{
    if (route == ROUTE_NMI)
        return "the PMU interrupt has no NMI route on RISC-V";
    if (machine.platform.sscofpmf)
        return overflow_interrupt_is_delegated()
                   ? NULL
                   : "sie.LCOFIE cannot be set, which firmware.interrupt reports";
    if (sbi_base(SBI_GET_MVENDORID) == MVENDORID_THEAD)
        return "this core lacks Sscofpmf, and T-Head's own overflow interrupt is not supported";
    return "firmware's tables do not list Sscofpmf for every hart";
}

static struct phrase overflow_describe(enum route route)
{
    (void)route;
    return phrase("LCOFI, local interrupt 13, from %s", machine.platform.source);
}

static void overflow_open(enum route route, uint64_t reader)
{
    (void)route;
    cpu_current()->entry_reader = reader == READER_NONE ? (uintptr_t)reader_none : reader;
    csr_clear(sip, INTERRUPT_LCOFI);
    csr_set(sie, INTERRUPT_LCOFI);
}

static void overflow_close(void)
{
    cpu_current()->entry_reader = (uintptr_t)reader_none;
    csr_clear(sie, INTERRUPT_LCOFI);
    csr_clear(sip, INTERRUPT_LCOFI);
}

static bool overflow_raise(void)
{
    csr_set(sip, INTERRUPT_LCOFI);
    return csr_read(sip) & INTERRUPT_LCOFI;
}

const struct interrupt_source overflow_interrupt = {
    .slot = INTERRUPT_OVERFLOW,
    .unavailable = overflow_unavailable,
    .describe = overflow_describe,
    .raise = overflow_raise,
    .open = overflow_open,
    .close = overflow_close,
};

const char *step_unavailable(enum level level)
{
    (void)level;
    return "RISC-V gives S-mode no single-step trap";
}

void step_enable(bool enable)
{
    (void)enable;
}
