#include "pmu/events/message.h"

#include "lib/format.h"

static void append(struct events_message *message, char *text)
{
    for (char *at = text; *at; at++) {
        if ((uint8_t)*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    format_append(message->text, sizeof(message->text), "%s", text);
}

void events_append(struct events_message *message, const char *pattern, ...)
{
    char text[sizeof(message->text)];

    FORMAT_ARGUMENTS(text, pattern);
    append(message, text);
}

bool events_fail(struct events_message *message, const char *pattern, ...)
{
    char text[sizeof(message->text)];

    FORMAT_ARGUMENTS(text, pattern);
    message->text[0] = '\0';
    append(message, text);
    return false;
}
