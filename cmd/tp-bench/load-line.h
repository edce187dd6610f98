/* The line in which the shell says that it has loaded the trace. */
#ifndef TP_LOADLINE_H
#define TP_LOADLINE_H

struct load {
	double megabytes; /* of 10^6 bytes */
	double seconds;
	char seconds_text[24]; /* as the shell printed it */
};

enum load_line {
	LOAD_LINE_NONE,
	LOAD_LINE_TIMED,
	LOAD_LINE_UNTIMED, /* from before v22, or in a form that we do not know
			    */
};

enum load_line load_line_parse(const char *line, struct load *load);

#endif
