/* Text from files and paths must not command a terminal or break XML. */
#pragma once

/* Replaces control characters and whatever is not UTF-8 or not allowed in XML by '?'. */
void make_printable(char *text);
