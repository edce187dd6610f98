/* How the parts of a report show times, zones, threads and call stacks. */
#ifndef TRACY_FORMAT_H
#define TRACY_FORMAT_H

#include "cmd/tracy-capture-run/read/decoder.h"
#include "lib/base/clock.h"
#include "lib/format/json.h"

struct label {
	char text[256];
};

struct stamp time_text(uint64_t ns);
struct stamp bytes_text(uint64_t bytes);

/* "NAME  FILE:LINE" */
struct label label_site(const struct decoder *decoder, uint32_t site);

/* "NAME (tid N)", "NAME (fiber)", or a GPU context's name. */
struct label label_track(const struct decoder *decoder, uint32_t number);

const char *pool_name(const struct decoder *decoder, uint64_t pointer);

/* Start a table: an empty line, and then its heading. */
void print_heading(FILE *out, const char *heading);

/* End a table that has count rows, of which only so many were shown. */
void print_rest(FILE *out, size_t count, size_t shown);

/* Print the innermost frames of a stack, leaving out Tracy's own. */
void print_callstack(FILE *out, const struct decoder *decoder,
		     uint32_t callstack, size_t limit);

void write_time(struct json *json, const char *key, uint64_t ns);
void write_count(struct json *json, const char *key, uint64_t count);

/* Add name, site_name, function, file and line to an object. */
void write_site(struct json *json, const struct decoder *decoder,
		uint32_t site);

/* Add "thread" and, unless the track is a fiber, "tid" to an object. */
void write_track(struct json *json, const struct decoder *decoder,
		 uint32_t number);

/* Add the array "stack", innermost first. */
void write_callstack(struct json *json, const struct decoder *decoder,
		     uint32_t callstack);

#endif
