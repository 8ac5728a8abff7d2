/* Software step, through MDSCR_EL1. */
#include "arch/aarch64/state.h"
#include "arch/interrupt.h"

#define MDSCR_SS BIT(0)
#define MDSCR_KDE BIT(13)
#define OSLSR_OSLK BIT(1)

void set_stepping(struct cpu_state *state, bool stepping)
{
    state->stepping = stepping;
    sysreg_update(MDSCR_EL1, MDSCR_SS | MDSCR_KDE, stepping ? MDSCR_SS | MDSCR_KDE : 0);
}

const char *step_unavailable(enum level level)
{
    (void)level;
    return NULL;
}

void step_enable(bool enable)
{
    struct cpu_state *state = cpu_current()->state;

    /* The OS lock is set at reset, and holds back every debug exception. */
    if (enable)
        state->os_lock = sysreg_read(OSLSR_EL1) & OSLSR_OSLK;
    sysreg_write(OSLAR_EL1, !enable && state->os_lock);
    if (cpu_level() == LEVEL_HYP)
        sysreg_update(MDCR_EL2, MDCR_EL2_TDE, enable ? MDCR_EL2_TDE : 0);
    set_stepping(state, false);
}
