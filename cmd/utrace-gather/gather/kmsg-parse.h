/* One line of the kernel log, from /dev/kmsg or from klogctl. */
#ifndef UTRACE_KMSG_PARSE_H
#define UTRACE_KMSG_PARSE_H

/*
 * The message in a line, unescaped in place. NULL for a line that is no record,
 * and for one that a program wrote: only the kernel can write facility 0.
 */
const char *record_message(char *line);

#endif
