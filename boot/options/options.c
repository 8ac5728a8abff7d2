#include "boot/options/options.h"

#include "boot/options/words.h"
#include "lib/format.h"
#include "lib/glob.h"
#include "lib/string.h"
#include "lib/text.h"

enum option_type {
    FLAG,
    NUMBER,
    TEXT,
    AFTER,
    LIST,       /* split at commas; replaces an earlier one */
    ADDED_LIST, /* split at commas; adds up */
    ADDED_TEXT, /* kept whole; adds up */
};

struct option {
    const char *usage; /* starts with the name */
    enum option_type type;
    size_t offset;
    const char *meaning;
    uint64_t least, most;
};

#define AT(member) offsetof(struct options, member)

static const struct option table[] = {
    {"run=GLOB,...", LIST, AT(run), "run only these cases or suites", 0, 0},
    {"skip=GLOB,...", LIST, AT(skip), "leave these cases or suites out", 0, 0},
    {"require=GLOB,...", ADDED_LIST, AT(require), "a skip of these cases is a failure", 0, 0},
    {"order=SEED", NUMBER, AT(order), "shuffle the suites, and the cases in each", 0, INT64_MAX},
    {"case-timeout=SECONDS", NUMBER, AT(case_timeout), "end a case with no progress (120)", 1,
     1000000},
    {"list", FLAG, AT(list), "print the cases and run nothing", 0, 0},
    {"help", FLAG, AT(help), "print the options and run nothing", 0, 0},
    {"samples=N", NUMBER, AT(samples), "samples per skid measurement (500)", 1, UINT32_MAX},
    {"period=N", NUMBER, AT(period), "events from arming to overflow (1000)", 1, INT64_MAX},
    {"seed=N", NUMBER, AT(seed), "seed for varying the period (1)", 0, UINT64_MAX},
    {"repeat=N", NUMBER, AT(repeat), "run the cases N times, each with a new seed", 1, UINT32_MAX},
    {"duration=SECONDS", NUMBER, AT(duration), "the same, for that long", 1, UINT32_MAX},
    {"event=SPEC", ADDED_TEXT, AT(events), "an event, or a glob of names; repeatable", 0, 0},
    {"events=PATH", ADDED_TEXT, AT(event_files), "a JSON file or folder of event names", 0, 0},
    {"workloads=GLOB,...", LIST, AT(workloads), "what stat runs (mixed)", 0, 0},
    {"iterations=N", NUMBER, AT(iterations), "length of stat's workloads (10000)", 1, 10000000},
    {"multiplex", FLAG, AT(multiplex), "let stat rotate events and scale, not take passes", 0, 0},
    {"codes=LOW-HIGH,...", LIST, AT(codes), "event codes that identify tries (0-0xff)", 0, 0},
    {"umasks=LOW-HIGH,...", LIST, AT(umasks), "unit masks to try with each, on x86 (0)", 0, 0},
    {"json", FLAG, AT(json), "also print what identify finds as event JSON", 0, 0},
    {"steps=N", NUMBER, AT(steps), "length of explore (16000, or what fits in 10 s)", 1, INT64_MAX},
    {"script=PATH", TEXT, AT(script), "run this register script", 0, 0},
    {"prompt", FLAG, AT(prompt), "take a script's lines from the serial line or keyboard", 0, 0},
    {"cpus=first|types|all|LIST", LIST, AT(cpus), "CPUs to test (types: one of each kind)", 0, 0},
    {"known=CASES:RULES,...", ADDED_LIST, AT(known), "report these failures as known", 0, 0},
    {"strict", FLAG, AT(strict), "count known failures as failures", 0, 0},
    {"max-skid=N", NUMBER, AT(max_skid), "fail when a skid exceeds N, cycles aside", 0, INT64_MAX},
    {"margin=N", NUMBER, AT(margin), "events by which stop arms early (measured)", 0, UINT32_MAX},
    {"pause=SECONDS", NUMBER, AT(pause), "how long preserve waits for the host (30)", 1, 86400},
    {"risky", FLAG, AT(risky), "also run what can stop a machine beyond recovery", 0, 0},
    {"console=KIND[,ADDRESS]", TEXT, AT(console),
     "auto, none, com1 to com4, or a kind such as mmio32 or pl011 and an address", 0, 0},
    {"unpaced", FLAG, AT(unpaced), "never wait for the serial port; only for an emulated one", 0,
     0},
    {"save=PATH", TEXT, AT(save), "write the log to this file and return to firmware", 0, 0},
    {"after=poweroff|reboot|halt", AFTER, AT(after), "what to do at the end (halt)", 0, 0},
    {"label=TEXT", TEXT, AT(label), "a word about the machine, copied into the log", 0, 0},
    {"backend=TEXT", TEXT, AT(backend), "the runner's mark on modelled and emulated runs", 0, 0},
};

/* Where a word came from, for messages. */
struct origin {
    struct option_parser *parser;
    struct phrase place;
};

bool options_help(uint32_t index, const char **usage, const char **meaning)
{
    if (index >= ARRAY_SIZE(table))
        return false;
    *usage = table[index].usage;
    *meaning = table[index].meaning;
    return true;
}

static void set_defaults(struct options *options)
{
    memset(options, 0, sizeof(*options));
    options->samples = 500;
    options->period = 1000;
    options->seed = 1;
    options->iterations = 10000;
    options->max_skid = options->margin = options->order = OPTION_UNSET;
}

void options_begin(struct option_parser *parser, struct options *options)
{
    set_defaults(options);
    parser->options = options;
    parser->error_count = 0;
}

void options_error(struct option_parser *parser, const char *pattern, ...)
{
    va_list arguments;

    if (parser->error_count++ >= OPTION_ERRORS_KEPT)
        return;
    va_start(arguments, pattern);
    format_list(parser->errors[parser->error_count - 1], sizeof(parser->errors[0]), pattern,
                arguments);
    va_end(arguments);
}

static const struct option *nearest_option(const char *key, uint32_t *distance)
{
    const struct option *nearest = table;

    *distance = UINT32_MAX;
    for (const struct option *option = table; option < table + ARRAY_SIZE(table); option++) {
        struct phrase name = phrase("%s", option->usage);
        char *equals = strchr(name.text, '=');
        uint32_t apart;

        if (equals)
            *equals = '\0';
        apart = edit_distance(span_of(key), span_of(name.text));
        if (apart < *distance) {
            *distance = apart;
            nearest = option;
        }
    }
    return nearest;
}

static const char *add_item(struct option_list *list, const char *item)
{
    if (list->count == OPTION_LIST_CAPACITY)
        return "has more than 4096 entries";
    list->items[list->count++] = item;
    return NULL;
}

static const char *add_items(struct option_list *list, char *text)
{
    const char *problem = "names nothing";

    while (text) {
        char *comma = strchr(text, ',');

        if (comma)
            *comma++ = '\0';
        if (*text)
            problem = add_item(list, text);
        text = comma;
    }
    return problem;
}

static const char *set_after(enum after *after, const char *value)
{
    static const char *const names[] = {
        [AFTER_POWEROFF] = "poweroff", [AFTER_REBOOT] = "reboot", [AFTER_HALT] = "halt"};

    for (uint32_t choice = AFTER_POWEROFF; choice < ARRAY_SIZE(names); choice++) {
        if (glob_match(names[choice], value)) {
            *after = (enum after)choice;
            return NULL;
        }
    }
    return "is not one of the choices";
}

static void apply(const struct origin *origin, const struct option *option, struct word *word)
{
    void *target = (char *)origin->parser->options + option->offset;
    struct phrase as_given =
        phrase("%.30s%s%.60s", word->key, word->value ? "=" : "", word->value ? word->value : "");
    struct phrase range =
        phrase("needs a whole number from %lu to %lu", option->least, option->most);
    const char *rest = word->value;
    const char *problem = NULL;
    uint64_t number;

    if (word->unclosed_quote) {
        problem = "has no closing quote";
    } else if (word->hides_option) {
        problem = "ends in ';', which starts a comment and would hide the option after it";
    } else if (word->bare_semicolon && option->type != TEXT && option->type != ADDED_TEXT) {
        problem = "holds a ';', but items are separated by ',' and a comment needs a space";
    } else if (option->type == FLAG) {
        problem = word->value ? "takes no value" : NULL;
        *(bool *)target = !word->value;
    } else if (!word->value || !*word->value) {
        problem = "needs a value";
    } else if (option->type == NUMBER) {
        if (number_parse(&rest, &number) && !*rest && number >= option->least &&
            number <= option->most)
            *(uint64_t *)target = number;
        else
            problem = range.text;
    } else if (option->type == TEXT) {
        *(const char **)target = word->value;
    } else if (option->type == AFTER) {
        problem = set_after(target, word->value);
    } else if (option->type == ADDED_TEXT) {
        problem = add_item(target, word->value);
    } else {
        if (option->type == LIST)
            ((struct option_list *)target)->count = 0;
        problem = add_items(target, word->value);
    }
    if (problem)
        options_error(origin->parser, "%soption '%s' %s; the form is %s", origin->place.text,
                      as_given.text, problem, option->usage);
}

static void take_word(const struct origin *origin, struct word *word)
{
    uint32_t distance;
    const struct option *option = nearest_option(word->key, &distance);

    if (distance > 1 + strlen(word->key) / 3)
        options_error(origin->parser, "%sunknown option '%.60s'; the option help lists them",
                      origin->place.text, word->key);
    else if (distance)
        options_error(origin->parser, "%sunknown option '%.60s'; the nearest is %s",
                      origin->place.text, word->key, option->usage);
    else
        apply(origin, option, word);
}

/* So that "known=a, strict" keeps its flag. multiplex is also a suite, and stays in its list. */
static bool starts_with_flag(const char *text)
{
    size_t length = 0;
    uint32_t distance;

    while ((uint8_t)text[length] > ' ' && !strchr(",;#", text[length]))
        length++;

    const struct option *option = nearest_option(phrase("%.*s", (int)length, text).text, &distance);

    return !distance && option->type == FLAG && option->offset != AT(multiplex);
}

void options_parse_file(struct option_parser *parser, const uint8_t *bytes, size_t size,
                        char *storage)
{
    struct word_reader reader = {.next = storage, .starts_with_flag = starts_with_flag};
    struct word word;

    text_decode(bytes, size, storage);
    while (words_next(&reader, &word))
        take_word(&(struct origin){parser, phrase("pmutest.cfg line %u: ", word.line)}, &word);
}

/* The length of the UTF-16 command line, or 0 for the binary data of an automatic boot entry. */
static size_t command_line_size(const uint8_t *bytes, size_t size)
{
    size_t at = 0;

    for (; at + 1 < size && (bytes[at] || bytes[at + 1]); at += 2) {
        bool control = bytes[at] < ' ' && !strchr("\t\r\n", bytes[at]);

        /* Past its start, a stray character is a typing error and should be reported. */
        if (at < 8 && (bytes[at + 1] || control))
            return 0;
    }
    return at;
}

static bool is_linux_argument(const struct word *word)
{
    static const char *const keys[] = {
        "root*", "rw",      "ro",     "init*",  "rdinit",   "quiet",      "splash", "early*",
        "ip",    "nfsroot", "panic",  "mem",    "cma",      "loglevel",   "debug",  "nokaslr",
        "acpi",  "efi",     "single", "video",  "?*.?*",    "BOOT_IMAGE", "*_*_*",  "console?*",
        "pci",   "reboot",  "noapic", "noacpi", "nomodule", "swiotlb",
    };

    if (glob_match("console", word->key))
        return word->value && (glob_match("tty*", word->value) || glob_match("hvc*", word->value));
    for (size_t at = 0; at < ARRAY_SIZE(keys); at++) {
        if (glob_match(keys[at], word->key))
            return true;
    }
    return false;
}

static bool is_image_path(const struct word *word)
{
    return !word->value &&
           (glob_match("*.efi", word->key) || glob_match("*pmutest", word->key) ||
            glob_match("*boot*64", word->key) || strchr(word->key, '\\') || strchr(word->key, '/'));
}

/* Meant for Linux: some word is one of its arguments, and none is ours. */
static bool is_for_linux(char *text)
{
    struct word_reader reader = {.next = text};
    bool linux_seen = false;
    struct word word;
    uint32_t distance;

    while (words_next(&reader, &word)) {
        nearest_option(word.key, &distance);
        if (is_image_path(&word))
            continue;
        if (is_linux_argument(&word) && (word.value || !strchr(word.key, '.')))
            linux_seen = true;
        else if (!distance)
            return false;
    }
    return linux_seen;
}

void options_parse_load_options(struct option_parser *parser, const uint8_t *bytes, size_t size,
                                char *storage)
{
    struct word_reader reader = {.next = storage, .starts_with_flag = starts_with_flag};
    struct origin origin = {.parser = parser};
    struct word word;

    size = command_line_size(bytes, size);
    text_decode(bytes, size, storage);
    if (is_for_linux(storage))
        return;
    text_decode(bytes, size, storage);
    for (bool first = true; words_next(&reader, &word); first = false) {
        if (!first || !is_image_path(&word))
            take_word(&origin, &word);
    }
}

static bool shapes_verdicts(const struct option *option)
{
    static const char *const others[] = {"run=*",      "skip=*",    "known=*", "console=*",
                                         "save=*",     "after=*",   "label=*", "repeat=*",
                                         "duration=*", "backend=*", "unpaced"};

    for (size_t at = 0; at < ARRAY_SIZE(others); at++) {
        if (glob_match(others[at], option->usage))
            return false;
    }
    return true;
}

/* With `joined`, it goes on with the list before it. */
static void format_value(const struct option *option, const char *value, bool joined, char *text,
                         size_t size)
{
    const char *quote = strchr(value, ' ') || strchr(value, '#') || strchr(value, ';') ? "\"" : "";
    int name_length = (int)(strchr(option->usage, '=') + 1 - option->usage);

    format_append(text, size, "%s%.*s%s%s%s", joined ? "," : " ", joined ? 0 : name_length,
                  option->usage, quote, value, quote);
}

void options_format(const struct options *options, bool for_rerun, char *text, size_t size)
{
    static struct options defaults;

    set_defaults(&defaults);
    for (const struct option *option = table; option < table + ARRAY_SIZE(table); option++) {
        const void *value = (const char *)options + option->offset;
        const void *usual = (const char *)&defaults + option->offset;
        const struct option_list *list = value;
        bool is_list = option->type == LIST || option->type == ADDED_TEXT;

        if (for_rerun && !shapes_verdicts(option))
            continue;
        if (option->type == FLAG && *(const bool *)value)
            format_append(text, size, " %s", option->usage);
        if (option->type == NUMBER && *(const uint64_t *)value != *(const uint64_t *)usual)
            format_value(option, phrase("%lu", *(const uint64_t *)value).text, false, text, size);
        if (option->type == TEXT && *(const char *const *)value)
            format_value(option, *(const char *const *)value, false, text, size);
        for (uint32_t at = 0; is_list && at < list->count; at++)
            format_value(option, list->items[at], at && option->type == LIST, text, size);
    }
}

void options_parse_kernel_command_line(struct option_parser *parser, const uint8_t *bytes,
                                       size_t size, char *storage)
{
    struct word_reader reader = {.next = storage};
    struct word word;

    text_decode(bytes, size, storage);
    while (words_next(&reader, &word)) {
        if (!is_linux_argument(&word) || (!word.value && strchr(word.key, '.')))
            take_word(&(struct origin){.parser = parser}, &word);
    }
}
