#include "tools/pmutool/log/whole_boot.h"

#include <stdlib.h>
#include <string.h>

bool whole_boot_read(struct log_reader *reader, size_t budget, struct whole_boot *whole)
{
    size_t used[2] = {0, 0};
    enum log_event event;

    *whole = (struct whole_boot){0};
    while ((event = log_reader_next(reader)) == LOG_CASE) {
        struct log_case *result = &reader->result;
        size_t *share = &used[log_verdict_is_bad(result->verdict)];

        if (*share > budget) {
            whole->omitted_cases++;
            continue;
        }
        *share +=
            sizeof(*result) + strlen(result->name) + strlen(result->reason) + result->details.size;
        LIST_APPEND(&whole->cases, *result);
        *result = (struct log_case){0};
    }
    whole->boot = reader->boot;
    reader->boot = (struct log_boot){0};
    return event == LOG_BOOT_END;
}

void whole_boot_free(struct whole_boot *whole)
{
    for (size_t i = 0; i < whole->cases.count; i++)
        log_case_free(&whole->cases.items[i]);
    free(whole->cases.items);
    log_boot_free(&whole->boot);
    *whole = (struct whole_boot){0};
}
