#pragma once

/* A Markdown table of every erratum, with its CPUs and what pmutest does about it. */
void print_errata(void);
