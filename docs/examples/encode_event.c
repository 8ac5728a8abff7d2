/* usage: encode_event EVENT-FILE SPEC. Prints the selector of each event in SPEC. */
#include <inttypes.h>
#include <stdio.h>

#include <pmuevents/event_host.h>

static void print_match(void *context, const struct events_match *match)
{
    printf("%s on %s: 0x%" PRIx64 "\n", match->spec, match->pmu->name, match->ways[0].config);
}

static void print_warning(void *context, const char *text)
{
    fprintf(stderr, "warning: %s\n", text);
}

int main(int argc, char **argv)
{
    struct event_host host = {0};
    struct events_memory memory = event_host_memory(&host);
    struct events_files files = event_host_files(&host);
    struct events_catalog *catalog = events_create(&memory);
    struct events_machine any_machine = {.vendors = UINT32_MAX};
    struct events_listener listener = {print_match, print_warning, NULL};
    struct events_message error = {"usage: encode_event EVENT-FILE SPEC"};
    struct events_pmu pmus[8];
    bool done = argc == 3 && catalog &&
                events_load_path(catalog, &files, &any_machine, argv[1], &error) &&
                events_resolve(catalog, pmus, events_infer_pmus(catalog, pmus, 8), argv[2],
                               &listener, &error);

    if (!done)
        fprintf(stderr, "%s\n", error.text);
    event_host_release(&host);
    return !done;
}
