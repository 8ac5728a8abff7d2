/* The log= file: what the model really did, for comparison with what a guest measured. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct delivery {
    unsigned cpu;
    unsigned counter;  /* its bit in the overflow status register */
    uint64_t event;    /* its selector, without enable, interrupt and privilege bits */
    const char *route; /* irq, nmi or fiq */
    uint64_t skid;     /* instructions retired after the one that overflowed */
    uint64_t pc;       /* of the next instruction */
    uint64_t retired;  /* instructions since the CPU first used its PMU */
};

bool delivery_log_open(const char *path);
/* Does nothing unless a log is open. */
void delivery_log_write(const struct delivery *delivery);
