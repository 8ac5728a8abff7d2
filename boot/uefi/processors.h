/* What starting the other CPUs needs from boot services. Most architectures need nothing. */
#pragma once

#include <stdbool.h>

/* Ahead of smp_prepare(), and only when other CPUs are wanted. */
void processors_reserve(void);

/* On a borrowed machine: ahead of the take-over, and after it. False if a CPU is not back. */
void processors_borrow(void);
bool processors_return(void);
