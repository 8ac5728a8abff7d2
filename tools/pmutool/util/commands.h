/* pmutool's commands. A line here adds one: NAME_main() gets the arguments from its name on. */
#pragma once

/* clang-format off */
#define FOR_EACH_COMMAND(COMMAND) \
    COMMAND(report, "[--json|--junit|--html] [FLAG...] LOG...", "Judge serial captures: for a terminal, or as JSON, JUnit XML or one HTML page") \
    COMMAND(diff, "[FLAG...] OLD NEW", "List what changed between two logs, and mark regressions with '!'") \
    COMMAND(capture, "[--baud RATE] [--log FILE] [FLAG...] DEVICE", "Follow a live serial line to the end of a boot, and judge it") \
    COMMAND(known, "[--known FILE]... [--fact KEY=VALUE]...", "Print the known failures that apply") \
    COMMAND(encode, "[--events PATH]... [--pmu NAME] SPEC...", "Print the selector of each event") \
    COMMAND(decode, "[--events PATH]... [--pmu NAME] SELECTOR...", "Print the fields of a raw selector, and the events that have it") \
    COMMAND(events, "[--events PATH]... [--pmu NAME] [WORD|GLOB]...", "List and search the names of events") \
    COMMAND(explain, "[RULE|CASE]...", "Print a promise, its sources and what usually breaks it; or list the rules") \
    COMMAND(platform, "FILE...", "Print what the image would find in a device tree or a folder of ACPI tables") \
    COMMAND(spe, "FILE", "Print the records in the raw bytes of an Arm SPE buffer") \
    /* the end of the list */
/* clang-format on */

#define DECLARE_COMMAND(name, arguments, summary) int name##_main(int argc, char **argv);
FOR_EACH_COMMAND(DECLARE_COMMAND)
