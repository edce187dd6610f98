/* Lists of symbols in text: the kernel's, V8's and our own. */
#ifndef D8_TEXTFILE_H
#define D8_TEXTFILE_H

#include "lib/base/base.h"

/* All of a file, which may be one of /proc that tells no size. For you to free;
 * or NULL. */
char *read_text(const char *path);

/* Read up to 16 hexadecimal digits, with or without 0x, and step past them. */
bool scan_hex(const char **text, uint64_t *number);

#endif
