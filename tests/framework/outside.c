#include "tests/framework/outside.h"

extern file_loader *const file_loaders_start[], *const file_loaders_end[];

struct outside outside;

void file_loaders_run(void)
{
    for (file_loader *const *at = file_loaders_start; at < file_loaders_end; at++)
        (*at)();
}
