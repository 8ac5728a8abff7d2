/* Dozing on the SBI's timer. WFI ends on a pending interrupt even while interrupts are masked. */
#include "arch/riscv64/state.h"
#include "arch/workloads/mix.h"

#define PROOF_MICROSECONDS 10000

static bool timer_fires_at(uint64_t time, bool pending)
{
    uint64_t deadline = clock_after(PROOF_MICROSECONDS);

    sbi_set_timer(time);
    while (!!(csr_read(sip) & INTERRUPT_STI) != pending) {
        if (clock_now() >= deadline)
            return false;
    }
    return true;
}

bool doze_begin(void)
{
    return timer_fires_at(UINT64_MAX, false) && timer_fires_at(clock_now(), true);
}

void doze(uint64_t microseconds)
{
    sbi_set_timer(clock_after(microseconds));
    csr_set(sie, INTERRUPT_STI);
    __asm__ volatile("wfi");
    csr_clear(sie, INTERRUPT_STI);
}

void doze_end(void)
{
    sbi_set_timer(UINT64_MAX);
}
