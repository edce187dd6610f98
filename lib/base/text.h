/* String helpers: UTF-8, prefixes, parsing numbers, and printing untrusted text
 * with its unsafe bytes escaped.
 */
#ifndef TEXT_H
#define TEXT_H

#include <stdio.h>

#include "lib/base/base.h"

/* The length of the well-formed UTF-8 character at text, or 0. */
size_t utf8_length(const char *text);

/* Write a character of up to four bytes, and return its end. */
char *utf8_put(char *out, uint32_t code);

/* Print text, with \xNN for control characters and for what is not UTF-8. */
void text_print(FILE *out, const char *text);

/* Print a quoted CSV cell that no spreadsheet will take for a formula. */
void text_print_cell(FILE *out, const char *text);

/* The text after the UTF-8 byte order mark that some editors put first. */
char *skip_byte_order_mark(char *text);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/*
 * Read the decimal digits at *text and step past them. False if there are
 * none, or if they make more than max.
 */
bool scan_number(const char **text, uint64_t max, uint64_t *number);

/* The same for up to 16 hexadecimal digits, with or without 0x. */
bool scan_hex(const char **text, uint64_t *number);

/* Write the decimal digits and return their end; much faster than printf. */
char *put_number(char *out, uint64_t number);

#endif
