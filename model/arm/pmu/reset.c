#include "model/arm/pmu/reset.h"

#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/noise.h"

void cpu_reset(unsigned index)
{
    struct arm_cpu *cpu = &arm_cpus[index];

    cpu_find_registers();
    interrupt_power_down(cpu);
    *cpu = (struct arm_cpu){
        .block = &no_block,
        .attention = ATTEND_LEVEL,
        .index = index,
        .type_index = cpu_type_index(index),
        .type = &arm_features.types[cpu_type_index(index)],
        .has_el2 = cpu_has_el2(),
        .el = 1,
    };
    interrupt_reset(cpu);
    noise_reset(cpu);
    arm_features.pmu->reset(cpu);
    counters_refresh(cpu);
}
