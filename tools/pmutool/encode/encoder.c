#include "tools/pmutool/encode/encoder.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/pmutool/encode/event_host.h"

struct arguments {
    const char **paths;
    size_t path_count;
    struct encode_target target;
    bool all, help;
};

void encoder_print_word(const char *text)
{
    for (; *text; text++) {
        if ((uint8_t)*text <= ' ' || *text == '\x7f')
            printf("%%%02X", (uint8_t)*text);
        else
            putchar(*text);
    }
}

void encoder_warn(void *context, const char *text)
{
    (void)context;
    complain("warning: %s", text);
}

void encoder_each_name(const struct encoder *encoder,
                       void (*visit)(void *context, const char *name), void *context)
{
    for (enum events_generic generic = EVENTS_CYCLES; generic < EVENTS_GENERICS; generic++)
        visit(context, events_generic_name(generic));
    events_each_name(encoder->catalog, visit, context);
}

static bool parse_arguments(int argc, char **argv, const struct encoder_command *command,
                            struct arguments *arguments)
{
    static const struct option options[] = {
        {"events", required_argument, NULL, 'e'},
        {"pmu", required_argument, NULL, 'p'},
        {"all", no_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *pmu = NULL;
    int option;

    optind = 0;
    while ((option = getopt_long(argc, argv, ":h", options, NULL)) != -1) {
        if (option == '?' || option == ':' || (option == 'a' && !command->takes_all)) {
            complain(option == ':' ? "%s needs a value" : "unknown flag '%s'", argv[optind - 1]);
            return false;
        }
        if (option == 'e')
            arguments->paths[arguments->path_count++] = optarg;
        pmu = option == 'p' ? optarg : pmu;
        arguments->all |= option == 'a';
        arguments->help |= option == 'h';
    }
    if (!encode_target_parse(&arguments->target, pmu))
        complain("unknown --pmu '%s'", pmu);
    else if (arguments->all && !arguments->path_count)
        complain("--all needs --events");
    else if (command->needs && !arguments->all && !arguments->help && optind == argc)
        complain("no %s is given", command->needs);
    else
        return true;
    return false;
}

static bool load(struct encoder *encoder, struct event_host *host,
                 const struct arguments *arguments)
{
    struct events_memory memory = event_host_memory(host);
    struct events_files files = event_host_files(host);
    struct events_message error = {"out of memory"};
    bool is_loaded;

    encoder->catalog = events_create(&memory);
    is_loaded = encoder->catalog != NULL;
    for (size_t i = 0; i < arguments->path_count && is_loaded; i++)
        is_loaded = events_load_path(encoder->catalog, &files, &arguments->target.machine,
                                     arguments->paths[i], &error);
    if (!is_loaded) {
        complain("%s", error.text);
        return false;
    }
    if (events_load_note(encoder->catalog))
        encoder_warn(NULL, events_load_note(encoder->catalog));
    encoder->pmu_count = encode_target_pmus(&arguments->target, encoder->catalog, encoder->pmus);
    return true;
}

int encoder_main(int argc, char **argv, const struct encoder_command *command)
{
    struct arguments arguments = {.paths = calloc((size_t)argc, sizeof(const char *))};
    bool parsed = arguments.paths && parse_arguments(argc, argv, command, &arguments);
    enum status status = parsed && arguments.help ? STATUS_PASS : STATUS_USAGE;
    struct encoder encoder = {.all = arguments.all};
    struct event_host host = {0};

    if (!parsed || arguments.help)
        (void)fputs(command->usage, parsed ? stdout : stderr);
    else if (load(&encoder, &host, &arguments))
        status = command->run(&encoder, argv + optind);
    event_host_release(&host);
    free(arguments.paths);
    return (int)status;
}
