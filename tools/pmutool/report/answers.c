#include "tools/pmutool/report/answers.h"

#include <stdlib.h>
#include <string.h>

#include "lib/answers.h"

static void add_answer(void *context, const char *topic, const char *subject, const char *text)
{
    answer_list *answers = context;

    LIST_APPEND(answers, (struct answer){topic, copy_text(subject), copy_text(text)});
}

static void add_measured(const struct whole_boot *whole, answer_list *answers)
{
    LIST_OF(struct named_value) all = {0};

    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct details *details = &whole->cases.items[i].details;

        for (size_t j = 0; j < details->measures.count; j++)
            LIST_APPEND(&all, (struct named_value){details->measures.items[j].name,
                                                   details->measures.items[j].value});
    }
    answers_from_measures(all.items, all.count, add_answer, answers);
    free(all.items);
}

static void add_conclusions(const struct whole_boot *whole, answer_list *answers)
{
    for (size_t i = 0; i < whole->cases.count; i++) {
        const struct log_case *result = &whole->cases.items[i];

        for (size_t j = 0; j < result->details.notes.count; j++) {
            const char *text = after_prefix(result->details.notes.items[j], LOG_ANSWER);

            if (text)
                LIST_APPEND(answers, (struct answer){"Conclusions", copy_text(result->name),
                                                     copy_text(text)});
        }
    }
}

answer_list answers_find(const struct whole_boot *whole)
{
    answer_list answers = {0};

    add_measured(whole, &answers);
    add_conclusions(whole, &answers);
    return answers;
}

void answers_free(answer_list *answers)
{
    for (size_t i = 0; i < answers->count; i++) {
        free(answers->items[i].subject);
        free(answers->items[i].text);
    }
    free(answers->items);
}

bool answers_include_tables(const struct log_case *result)
{
    return result->details.tables.count && answers_want_tables_of(result->name);
}

size_t skid_event_length(const char *name)
{
    const char *event = after_prefix(without_pmu(name), "skid.");
    const char *route = event ? strchr(event, '.') : NULL;

    return route ? (size_t)(route - name) : 0;
}
