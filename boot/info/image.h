/* The image in memory. */
#pragma once

#include <stdint.h>

/* From linker/image.lds. */
extern uint8_t image_base[], text_start[], text_end[], image_end[];

/* Makes the pointers in the image's data right for where it was loaded. It comes before all else.
 */
void image_relocate(void);
