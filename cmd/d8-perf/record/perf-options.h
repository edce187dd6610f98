/* Builds the command line of perf record. */
#ifndef D8_PERF_OPTIONS_H
#define D8_PERF_OPTIONS_H

#include "cmd/d8-perf/record/control.h"
#include "cmd/d8-perf/settings.h"

struct perf_request {
	const char *perf; /* the path of the program */
	const struct sampling_settings *sampling;
	const char *output;
};

/* Add "perf record" and its options. is_old means a perf before 5.9. */
void perf_options_add_record(struct strvec *argv,
			     const struct perf_request *request, bool is_old);

/* Make perf start with sampling off, and obey the control pipes. */
void perf_options_add_control(struct strvec *argv,
			      const struct control *control);

#endif
