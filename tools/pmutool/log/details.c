#include "tools/pmutool/log/details.h"
#include "lib/log_format.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIZE ((size_t)4 << 20)
/* These two lists are searched, so their lengths bound the time that a line can cost. */
#define MAX_MEASURES 8192
#define MAX_HISTOGRAMS 1024
#define MAX_RULES 256
#define BYTES_PER_ITEM 96
#define MAX_DIGITS 30

char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? (char *)text + length : NULL;
}

size_t before_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);

    if (length < suffix_length || strcmp(text + length - suffix_length, suffix) != 0)
        return 0;
    return length - suffix_length;
}

char *take_word(char **text)
{
    char *word = *text + strspn(*text, " ");
    char *end = word + strcspn(word, " ");

    *text = end + strspn(end, " ");
    *end = '\0';
    return word;
}

const char *without_pmu(const char *name)
{
    const char *slash = strchr(name, '/');

    return slash ? slash + 1 : name;
}

static bool is_decimal(const char *text)
{
    const char *digits = text + (*text == '-');
    const char *end = digits + strspn(digits, "0123456789");

    if (end == digits || strlen(text) > MAX_DIGITS)
        return false;
    if (*end == '.')
        end += 1 + strspn(end + 1, "0123456789");
    return *end == '\0';
}

static char *keep(struct details *details, const char *text)
{
    details->size += strlen(text) + BYTES_PER_ITEM / 2;
    return copy_text(text);
}

static bool add_measure(struct details *details, char *rest)
{
    const char *name = take_word(&rest), *value = take_word(&rest);

    details->malformed |= !is_decimal(value) || !*rest;
    if (!is_decimal(value) || details->measures.count >= MAX_MEASURES)
        return false;
    LIST_APPEND(&details->measures, (struct log_measure){keep(details, name), keep(details, value),
                                                         keep(details, rest)});
    return true;
}

static struct log_histogram *histogram_named(struct details *details, const char *name)
{
    for (size_t i = details->histograms.count; i-- > 0;) {
        if (strcmp(details->histograms.items[i].name, name) == 0)
            return &details->histograms.items[i];
    }
    if (details->histograms.count >= MAX_HISTOGRAMS)
        return NULL;
    details->size += BYTES_PER_ITEM;
    LIST_APPEND(&details->histograms, (struct log_histogram){.name = keep(details, name)});
    return &details->histograms.items[details->histograms.count - 1];
}

static bool add_histogram(struct details *details, char *rest)
{
    struct log_histogram *histogram = histogram_named(details, take_word(&rest));

    if (!histogram)
        return false;
    details->size -= histogram->bins.count * sizeof(struct distribution_bin);
    bool well_formed = log_histogram_add_bins(histogram, rest);

    details->size += histogram->bins.count * sizeof(struct distribution_bin);
    details->malformed |= !well_formed;
    return well_formed;
}

static bool add_rule(struct details *details, char *rest)
{
    const char *id = take_word(&rest);

    for (size_t i = 0; i < details->rules.count; i++) {
        if (strcmp(details->rules.items[i].id, id) == 0) {
            details->current_rule = i + 1;
            return true;
        }
    }
    details->current_rule = 0;
    if (details->rules.count >= MAX_RULES)
        return false;
    LIST_APPEND(&details->rules,
                (struct log_rule){keep(details, id), keep(details, rest), .known = true});
    details->current_rule = details->rules.count;
    return true;
}

static void add_message(struct details *details, const char *text, bool known)
{
    LIST_APPEND(&details->messages, keep(details, text));
    if (details->current_rule) {
        struct log_rule *rule = &details->rules.items[details->current_rule - 1];

        LIST_APPEND(&rule->messages, keep(details, text));
        rule->known &= known;
    }
}

static struct log_fact keep_fact(struct details *details, char *rest)
{
    const char *key = take_word(&rest);

    return (struct log_fact){keep(details, key), keep(details, rest)};
}

static char *after_word(char *line, const char *word)
{
    return (char *)log_after_word(line, word);
}

static bool add_line(struct details *details, char *line)
{
    char *rest;

    if ((rest = after_word(line, LOG_WORD_MEASURE)))
        return add_measure(details, rest);
    if ((rest = after_word(line, LOG_WORD_HISTOGRAM)))
        return add_histogram(details, rest);
    if ((rest = after_word(line, LOG_WORD_RULE)))
        return add_rule(details, rest);
    if ((rest = after_word(line, LOG_WORD_PLATFORM))) {
        LIST_APPEND(&details->facts, keep_fact(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_UNTESTED))) {
        LIST_APPEND(&details->untested, keep_fact(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_NOTE))) {
        LIST_APPEND(&details->notes, keep(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_ERROR))) {
        LIST_APPEND(&details->errors, keep(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_TEXT))) {
        LIST_APPEND(&details->tables, keep(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_RERUN))) {
        LIST_APPEND(&details->rerun, keep(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_CHECKED))) {
        while (*rest)
            LIST_APPEND(&details->checked, keep(details, take_word(&rest)));
    } else if (details->current_rule && (rest = after_word(line, LOG_WORD_SOURCE))) {
        LIST_APPEND(&details->rules.items[details->current_rule - 1].sources, keep(details, rest));
    } else if ((rest = after_word(line, LOG_WORD_KNOWN))) {
        add_message(details, rest, true);
    } else {
        rest = after_word(line, LOG_WORD_FAILED);
        add_message(details, rest ? rest : line, false);
    }
    return true;
}

void details_add_line(struct details *details, char *line)
{
    if (details->size > MAX_SIZE || !add_line(details, line))
        details->omitted_lines++;
}

void details_finish(struct details *details)
{
    for (size_t i = 0; i < details->histograms.count; i++)
        log_histogram_sort(&details->histograms.items[i]);
}

#define MOVE_LIST(to, from)                                                                        \
    do {                                                                                           \
        for (size_t i = 0; i < (from).count; i++)                                                  \
            LIST_APPEND(&(to), (from).items[i]);                                                   \
        (from).count = 0;                                                                          \
    } while (0)

static void move_texts(text_list *to, text_list *from)
{
    MOVE_LIST(*to, *from);
}

static size_t count_items(const struct details *details)
{
    return details->messages.count + details->notes.count + details->errors.count +
           details->tables.count + details->facts.count + details->measures.count +
           details->histograms.count + details->untested.count;
}

void details_move(struct details *to, struct details *from)
{
    if (to->size <= MAX_SIZE && to->measures.count + from->measures.count <= MAX_MEASURES &&
        to->histograms.count + from->histograms.count <= MAX_HISTOGRAMS) {
        move_texts(&to->messages, &from->messages);
        move_texts(&to->notes, &from->notes);
        move_texts(&to->errors, &from->errors);
        move_texts(&to->tables, &from->tables);
        MOVE_LIST(to->facts, from->facts);
        MOVE_LIST(to->untested, from->untested);
        MOVE_LIST(to->measures, from->measures);
        MOVE_LIST(to->histograms, from->histograms);
        to->size += from->size;
    }
    to->malformed |= from->malformed;
    to->omitted_lines += from->omitted_lines + count_items(from);
    details_free(from);
}

void texts_free(text_list *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
    *texts = (text_list){0};
}

static void free_facts(struct log_fact *facts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(facts[i].key);
        free(facts[i].text);
    }
    free(facts);
}

static void free_rule(struct log_rule *rule)
{
    free(rule->id);
    free(rule->promise);
    free(rule->known_reason);
    texts_free(&rule->sources);
    texts_free(&rule->messages);
}

void details_free(struct details *details)
{
    texts_free(&details->messages);
    texts_free(&details->notes);
    texts_free(&details->errors);
    texts_free(&details->tables);
    texts_free(&details->checked);
    texts_free(&details->rerun);
    for (size_t i = 0; i < details->rules.count; i++)
        free_rule(&details->rules.items[i]);
    free(details->rules.items);
    free_facts(details->facts.items, details->facts.count);
    free_facts(details->untested.items, details->untested.count);
    for (size_t i = 0; i < details->measures.count; i++) {
        free(details->measures.items[i].name);
        free(details->measures.items[i].value);
        free(details->measures.items[i].unit);
    }
    free(details->measures.items);
    for (size_t i = 0; i < details->histograms.count; i++) {
        free(details->histograms.items[i].name);
        free(details->histograms.items[i].bins.items);
    }
    free(details->histograms.items);
    *details = (struct details){0};
}

const struct log_measure *details_find_measure(const struct details *details, const char *stem,
                                               size_t stem_length, const char *suffix)
{
    for (size_t i = 0; i < details->measures.count; i++) {
        const struct log_measure *measure = &details->measures.items[i];

        if (strncmp(measure->name, stem, stem_length) == 0 &&
            strcmp(measure->name + stem_length, suffix) == 0)
            return measure;
    }
    return NULL;
}

const char *details_find_fact(const struct details *details, const char *key)
{
    for (size_t i = 0; i < details->facts.count; i++) {
        if (strcmp(details->facts.items[i].key, key) == 0)
            return details->facts.items[i].text;
    }
    return NULL;
}

const struct log_measure *details_expected_filter(const struct details *details,
                                                  const struct log_measure *counted)
{
    size_t stem = before_suffix(counted->name, ".counted");

    if (!stem || !after_prefix(without_pmu(counted->name), "filter."))
        return NULL;
    return details_find_measure(details, counted->name, stem, ".expected");
}
