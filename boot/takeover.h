/* Taking the CPUs from firmware: for good, or on loan when machine.borrowed is set. */
#pragma once

/*
 * Runs the function on the boot CPU, on our own stack, vectors and page tables. A borrowed boot CPU
 * goes back to firmware for a moment as each case begins. Returns a problem, or NULL.
 */
const char *takeover_run(void (*function)(void));
