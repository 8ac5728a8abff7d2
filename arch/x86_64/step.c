#include "arch/interrupt.h"

const char *step_unavailable(enum level level)
{
    (void)level;
    return NULL;
}

void step_enable(bool enable)
{
    /* RFLAGS.TF in the interrupted frame is all that it takes. */
    (void)enable;
}
