/* Parses one line of the kernel log, from /dev/kmsg or from klogctl(). */
#ifndef UTRACE_KMSG_PARSE_H
#define UTRACE_KMSG_PARSE_H

/*
 * Returns the message in a line, unescaped in place. Returns NULL if the line
 * is not a record, or if a program wrote it: only the kernel can use facility
 * 0.
 */
const char *kmsg_parse_line(char *line);

#endif
