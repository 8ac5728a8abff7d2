/*
 * An Arm System register's number is part of the instruction, so a script can reach only those
 * that the image has instructions for: every CRm and op2 under these values of op0, op1 and CRn.
 */
#pragma once

#define SYSREG_BANK(op0, op1, crn) (((op0) << 7) + ((op1) << 4) + (crn))

/* The PMU and SPE, EL2's controls, the ID registers, BRBE, and Apple's PMU. */
#define SYSREG_BANKS                                                                               \
    SYSREG_BANK(3, 3, 9), SYSREG_BANK(3, 3, 14), SYSREG_BANK(3, 0, 9), SYSREG_BANK(3, 4, 9),       \
        SYSREG_BANK(3, 4, 1), SYSREG_BANK(3, 4, 3), SYSREG_BANK(3, 0, 0), SYSREG_BANK(2, 1, 8),    \
        SYSREG_BANK(2, 1, 9), SYSREG_BANK(2, 4, 9), SYSREG_BANK(2, 5, 9), SYSREG_BANK(3, 1, 15),   \
        SYSREG_BANK(3, 2, 15), SYSREG_BANK(3, 5, 9)
