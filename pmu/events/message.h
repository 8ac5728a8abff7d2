/* Error messages, in which a control character of the user's shows as '?'. */
#pragma once

#include "lib/text.h"
#include "pmu/events/events.h"

void events_append(struct events_message *message, const char *pattern, ...) PRINTF_LIKE(2);

/* Replaces the message, and returns false. */
bool events_fail(struct events_message *message, const char *pattern, ...) PRINTF_LIKE(2);
