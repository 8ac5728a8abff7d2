/* AMD's HostOnly and GuestOnly. */
#include "model/x86/pmu/svm.h"

MODEL_DEFECT(host_only_ignored, "amd-host-only-ignored", "amd-*", "HostOnly counts in a guest too");
MODEL_DEFECT(guest_only_ignored, "amd-guest-only-ignored", "amd-*",
             "GuestOnly counts in the host too");
MODEL_DEFECT(sides_swapped, "amd-host-guest-swapped", "amd-*",
             "HostOnly and GuestOnly are swapped");

bool svm_lets_count(const struct cpu *cpu, uint64_t select)
{
    bool guest = cpu->svm.in_guest != sides_swapped.active;

    if (x86.vendor != VENDOR_AMD || !(select & (PERF_CTL_GUEST_ONLY | PERF_CTL_HOST_ONLY)))
        return true;
    /* With SVM off there is neither host nor guest, and either bit stops the counter. */
    if (!cpu->svm.enabled)
        return false;
    if (guest)
        return (select & PERF_CTL_GUEST_ONLY) || host_only_ignored.active;
    return (select & PERF_CTL_HOST_ONLY) || guest_only_ignored.active;
}
