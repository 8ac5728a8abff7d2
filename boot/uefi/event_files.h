/* The files that events= names. */
#pragma once

/* Needs boot services. Calls run_refuse() for a path that cannot be used. */
void event_files_load(void);
