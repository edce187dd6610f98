/* What the names of events and parameters are made of, in any locale. */
#ifndef UTRACE_WORD_H
#define UTRACE_WORD_H

#include <stdbool.h>

static inline bool is_word_character(char c)
{
	return (unsigned)((c | ' ') - 'a') < 26 || (unsigned)(c - '0') < 10 ||
	       c == '_';
}

#endif
