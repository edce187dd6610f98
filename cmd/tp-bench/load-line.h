/* Parses the "Trace loaded" line that trace_processor_shell prints. */
#ifndef TP_LOAD_LINE_H
#define TP_LOAD_LINE_H

struct load {
	double megabytes; /* in units of 10^6 bytes */
	double seconds;
	char seconds_text[24]; /* exactly as the shell printed it */
};

enum load_line {
	LOAD_LINE_NONE, /* some other line */
	LOAD_LINE_TIMED,
	LOAD_LINE_UNTIMED, /* from before v22, or in an unknown form */
};

enum load_line load_line_parse(const char *line, struct load *load);

#endif
