#pragma once

/* From entry.S, with a stack and a cleared .bss, and the image relocated. Does not return. */
void direct_main(const void *handover);
