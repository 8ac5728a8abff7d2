/* Prints the image's options as its `help` does, for the manual page. */
#include <stdio.h>

#include "boot/options/options.h"

int main(void)
{
    const char *usage;
    const char *meaning;

    puts("Options");
    for (uint32_t index = 0; options_help(index, &usage, &meaning); index++)
        printf("  %s  %s\n", usage, meaning);
    return fflush(stdout) != 0;
}
