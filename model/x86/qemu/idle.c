#include "model/x86/qemu/idle.h"

#include "model/x86/pmu/counters.h"

/* Instructions with no register access. */
#define LONG_IDLE 50000

MODEL_DEFECT(loses_count, "x86-idle-loses-count", EVERY_X86,
             "Counter 1 is zeroed when the PMU has been left alone for a while");
MODEL_DEFECT(loses_selector, "x86-idle-loses-selector", EVERY_X86,
             "Counter 1 loses its selector when the PMU has been left alone for a while");
MODEL_DEFECT(loses_flags, "x86-idle-loses-flags", "intel-* amd-zen4",
             "The overflow flags are cleared when the PMU has been left alone for a while");
MODEL_DEFECT_WITH(loses_records, "x86-idle-loses-records", "intel-* amd-zen4",
                  "+run=preserve +pause=1",
                  "The branch records are zeroed when the PMU has been left alone for a while");

void idle_note_access(struct cpu *cpu)
{
    bool was_idle = cpu->clock - cpu->last_access_clock > LONG_IDLE;

    cpu->last_access_clock = cpu->clock;
    if (!was_idle)
        return;
    if (loses_count.active)
        cpu->general[1].value = 0;
    if (loses_selector.active) {
        cpu->general[1].select = 0;
        counters_reconsider(cpu);
    }
    if (loses_flags.active)
        cpu->global_status = 0;
    for (unsigned i = 0; loses_records.active && i < MAX_LBR_DEPTH; i++)
        cpu->lbr.entries[i] = (struct lbr_entry){0};
}
