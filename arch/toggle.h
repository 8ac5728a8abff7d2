/* A register that switches something on and off, for assembly code to write at the right moment. */
#pragma once

#define TOGGLE_NUMBER 0
#define TOGGLE_OPEN 8
#define TOGGLE_CLOSE 16
#define TOGGLE_SIZE 24

#ifndef __ASSEMBLER__

#include <stdint.h>

struct toggle {
    uint64_t selector; /* the register's number, where registers have numbers */
    uint64_t open, close;
};

#endif
