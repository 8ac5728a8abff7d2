#include "arch/trace.h"

struct access_trace access_trace;
