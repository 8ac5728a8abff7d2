/*
 * The one policy for noise. An SMI, a VM exit or a change of clock speed can spoil any single
 * observation, so a wrong one is repeated, and fails only if every attempt is wrong. A defect that
 * is itself rare cannot be found that way: count.long and the series of samples look for those,
 * and they repeat nothing.
 */
#pragma once

#include "tests/framework/case.h"

/* For an attempt that is one or two short windows. */
#define ATTEMPTS_AT_MOST 40

/* For one that is long, that grows each time, or that has attempts of its own inside. */
#define LONG_ATTEMPTS_AT_MOST 8

/* The first attempt doubles as the warm-up, so two results are compared at the earliest. */
#define ATTEMPTS_AT_LEAST 2

/* Where nothing tells a right result from a spoilt one, the least of this many is kept. */
#define ATTEMPTS_FOR_LEAST 5

/* A series of samples or trials ends after this many have gone wrong. */
#define LOSSES_AT_MOST 3

/* These loop for as long as the condition holds. `attempt` counts from 0. */
#define retry_up_to(limit, attempt, condition)                                                     \
    for (uint32_t attempt = 0; case_keep_alive(), (attempt) < (limit) && (condition); (attempt)++)
#define retry_while(attempt, wrong) retry_up_to(ATTEMPTS_AT_MOST, attempt, wrong)
#define retry_long_while(attempt, wrong) retry_up_to(LONG_ATTEMPTS_AT_MOST, attempt, wrong)

/* For a body that leaves by `break` or `return` once it is content. */
#define for_each_attempt(attempt) retry_while(attempt, true)
#define for_each_long_attempt(attempt) retry_long_while(attempt, true)

/* For a body that keeps the least of its results. */
#define for_least(attempt) retry_up_to(ATTEMPTS_FOR_LEAST, attempt, true)
