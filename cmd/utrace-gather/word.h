/* The characters of event and parameter names: ASCII letters, digits and _. */
#ifndef UTRACE_WORD_H
#define UTRACE_WORD_H

#include <stdbool.h>

static inline bool is_word_character(char c)
{
	return (unsigned)((c | ' ') - 'a') < 26 || (unsigned)(c - '0') < 10 ||
	       c == '_';
}

#endif
