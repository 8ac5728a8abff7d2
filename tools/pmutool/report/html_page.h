/* What the parts of the HTML report share. */
#pragma once

#include "tools/pmutool/report/grid.h"

struct page {
    FILE *out;
    struct whole_boot boots[GRID_COLUMNS];
    size_t count;
};

/* html_cards.c */
void html_tag(FILE *out, const char *class, const char *text);
const char *html_status_class(enum status status);
void html_boot_name(FILE *out, const struct log_boot *boot);
void html_boot_cards(const struct page *page);
void html_failures(const struct page *page);
void html_changes(const struct page *page);
void html_text_tables(const struct page *page);
void html_known_failures(const struct page *page);
