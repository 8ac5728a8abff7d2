#include "tests/explore/reference/topic.h"

_Static_assert(TOPIC_COUNT < 63, "topics and UNDEFINED share a mask");

RULE(controls_hold_value,
     "A control register reads back what was last written, whatever else has been accessed since.",
     "A hypervisor rebuilds the register from state that another access has changed.",
     INTEL_SDM("18.2.2"), LINUX(AMD, "arch/x86/kvm/pmu.c, kvm_pmu_get_msr()"),
     ARM_PSEUDOCODE("__get_PMCR_EL0"), APPLE_DRIVER("__m1_pmu_configure_event_filter()"),
     RISCV_ISA("Counter-Enable (scounteren) Register"));

#define DECLARE_RULE(name, id) extern const struct rule rule_##id;
TOPICS(DECLARE_RULE)

const struct rule *topic_rule(enum topic topic, const struct rule *const *own)
{
#define RULE_POINTER(name, id) &rule_##id,
    static const struct rule *const rules[] = {TOPICS(RULE_POINTER)};

    if (topic < TOPIC_FIRST_OWN)
        return rules[topic];
    return own[topic - TOPIC_FIRST_OWN];
}
