/* pmutool: finds the command that its first argument names. util/commands.h lists them. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/bits.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/status.h"

#define COMMAND_ROW(name, arguments, summary) {#name, arguments, summary, name##_main},

static const struct {
    const char *name, *arguments, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {FOR_EACH_COMMAND(COMMAND_ROW)};

static void print_usage(FILE *out)
{
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        fprintf(out, "%-6s pmutool %s %s\n", i ? "" : "usage:", commands[i].name,
                commands[i].arguments);
    fputs("       pmutool [COMMAND] --help | --version\n\n", out);
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        fprintf(out, "%-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nA LOG of '-' is standard input. Results go to standard output.\n"
          "Exit status, the first that applies: 2 wrong usage; 3 crash, ERROR, or a cut-off or\n"
          "damaged log; 1 a failure or regression; 4 no PMU, or every case skipped; 0 otherwise.\n",
          out);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        print_usage(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("pmutool " PMUTEST_VERSION);
    else
        return (int)complain("unknown command '%s'; pmutool --help lists them", argv[0]);
    return STATUS_PASS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    int status = run_command(argc - 1, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout))
        return (int)complain("cannot write the output: %s", strerror(errno));
    return status;
}
