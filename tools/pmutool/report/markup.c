#include "tools/pmutool/report/markup.h"

#include <stdarg.h>
#include <string.h>

void markup_escape(FILE *out, const char *text, size_t length)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;",
    };

    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];

        if (byte < sizeof(entities) / sizeof(*entities) && entities[byte])
            fputs(entities[byte], out);
        else
            putc_unlocked(byte, out);
    }
}

void markup_print(FILE *out, const char *template, ...)
{
    va_list arguments;
    const char *slot;

    va_start(arguments, template);
    while ((slot = strstr(template, "%s"))) {
        const char *text = va_arg(arguments, const char *);

        fwrite(template, 1, (size_t)(slot - template), out);
        markup_escape(out, text, strlen(text));
        template = slot + strlen("%s");
    }
    va_end(arguments);
    fputs(template, out);
}

void markup_lines(FILE *out, const char *prefix, const text_list *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        markup_print(out, "%s%s\n", prefix, texts->items[i]);
}

void markup_failures(FILE *out, const struct details *details)
{
    if (!details->rules.count)
        markup_lines(out, "", &details->messages);
    for (size_t i = 0; i < details->rules.count; i++) {
        const struct log_rule *rule = &details->rules.items[i];

        markup_print(out, "rule %s: %s\n", rule->id, rule->promise);
        markup_lines(out, "source: ", &rule->sources);
        if (rule->known_reason)
            markup_print(out, "known: %s\n", rule->known_reason);
        markup_lines(out, "", &rule->messages);
    }
    markup_lines(out, "rerun: ", &details->rerun);
}
