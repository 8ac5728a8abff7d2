/* workload_masked, by priority. The DSB lets the GIC see the wider mask, as Linux's pmr_sync(). */
#include "arch/workloads/workload.inc"

WORKLOAD priority_masked
LOOP priority_masked
    STEP mov x2, #0xb0
    STEP msr ICC_PMR_EL1, x2
    .rept 200
    STEP add x1, x1, #1
    .endr
    STEP mov x2, #0xff
    STEP msr ICC_PMR_EL1, x2
    STEP dsb sy
    STEP sub x0, x0, #1
    BRANCH cbnz x0, .Lloop_priority_masked
END priority_masked
