/* Any bytes as pmutest.cfg and as LoadOptions, in storage of exactly the promised size. */
#include <stdlib.h>

#include "boot/options/console_option.h"
#include "boot/options/options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct options options;
    struct option_parser parser;
    struct uart_description uart;
    char *file = malloc(size + 2);
    char *line = malloc(size + 2);

    options_begin(&parser, &options);
    options_parse_file(&parser, data, size, file);
    options_parse_load_options(&parser, data, size, line);
    if (options.console)
        console_option_parse(options.console, &uart);
    if (!options.samples || !options.period)
        abort();
    free(file);
    free(line);
    return 0;
}
