/* What starting the other CPUs needs from boot services. Most architectures need nothing. */
#pragma once

#include <stdbool.h>

/* Where only firmware knows cpu_hardware_id(), asks it. Returns a problem, or NULL. */
const char *processors_find_boot_cpu(void);

/* Ahead of smp_prepare(), and only when other CPUs are wanted. */
void processors_reserve(void);

/* On a borrowed machine: ahead of the take-over, and after it. False if a CPU is not back. */
void processors_borrow(void);
bool processors_return(void);
