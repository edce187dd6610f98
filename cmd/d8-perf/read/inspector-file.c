#include "cmd/d8-perf/read/inspector-file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/d8-perf/read/cpuprofile.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/format/json-reader.h"
#include "lib/format/json.h"

enum {
	FORMAT_VERSION = 1,
};

/* The members of the header, or of the line before a profile. */
struct description {
	int64_t version, pid, hertz, started, worker, lost;
	const char *name;
};

void inspector_file_write_header(FILE *out, struct inspector_header header)
{
	fprintf(out,
		INSPECTOR_MAGIC
		"%d,\"pid\":%u,\"rate_hz\":%u,\"started_s\":%" PRId64
		",\"name\":",
		FORMAT_VERSION, header.pid, header.hertz, header.started);
	json_print_string(out, header.title);
	fputs("}\n", out);
}

void inspector_file_write_piece(FILE *out, uint32_t worker, const char *name,
				const char *profile)
{
	fprintf(out, "{\"worker\":%u,\"name\":", worker);
	json_print_string(out, name);
	if (profile)
		fprintf(out, "}\n%s\n", profile);
	else
		fputs(",\"lost\":1}\n", out);
}

/* Returns the next line, or NULL if no whole one is left. */
static char *take_line(char **rest)
{
	char *line = *rest, *end = strchr(line, '\n');

	if (!end)
		return NULL;
	*end = '\0';
	*rest = end + 1;
	return line;
}

static bool describe(struct description *d, char *line)
{
	const char *key;

	*d = (struct description){ .name = "" };
	if (!line)
		return false;

	struct json_reader r = json_reader_open(line);

	json_read_open(&r, '{');
	while (json_read_member(&r, &key))
		if (!strcmp(key, "d8-perf.inspector"))
			d->version = json_read_integer(&r, 1, INT32_MAX);
		else if (!strcmp(key, "pid"))
			d->pid = json_read_integer(&r, 1, INT32_MAX);
		else if (!strcmp(key, "rate_hz"))
			d->hertz = json_read_integer(&r, 1, INT32_MAX);
		else if (!strcmp(key, "started_s"))
			d->started = json_read_integer(&r, 0, UINT32_MAX);
		else if (!strcmp(key, "worker"))
			d->worker = json_read_integer(&r, 0, INT32_MAX);
		else if (!strcmp(key, "lost"))
			d->lost = json_read_integer(&r, 0, 1);
		else if (!strcmp(key, "name"))
			d->name = json_read_string(&r);
		else
			json_read_skip(&r);
	return json_read_end(&r);
}

/* The inspector hides thread ids. Only the main thread's may equal the pid. */
static uint32_t make_tid(int64_t pid, int64_t worker)
{
	return (uint32_t)(!worker ? pid : worker == pid ? 0 : worker);
}

static int read_pieces(struct analysis *analysis, char *rest,
		       const struct description *header, const char *path)
{
	struct profile *profile = &analysis->profile;
	const uint32_t process = profile_add_process(
		profile, (uint32_t)header->pid, header->name);
	struct description d;
	size_t lost_workers = 0;
	bool is_whole = true;

	while (*rest && (is_whole = describe(&d, take_line(&rest)))) {
		if (d.lost && !d.worker)
			warning_partial(
				"the main thread's last samples, of up to 8 s, are missing: node was killed or did not answer");
		if (d.lost) {
			lost_workers += !!d.worker;
			continue;
		}

		char *text = take_line(&rest);

		if (!(is_whole = text))
			break;
		if (cpuprofile_read(analysis,
				    profile_intern_thread(
					    profile, process,
					    make_tid(header->pid, d.worker),
					    d.name),
				    text, path))
			return STATUS_FAILURE;
	}
	if (lost_workers)
		warning_partial(
			"workers whose last samples, of up to 8 s, are missing because they were terminated or did not answer: %zu",
			lost_workers);
	if (!is_whole)
		warning_partial(
			"%s is cut short or damaged; the report covers only the part that could be read",
			path);
	return profile_check(profile);
}

static int read_text(struct analysis *analysis, char *text, const char *path)
{
	struct description header;

	if (!describe(&header, take_line(&text)) || !header.version ||
	    !header.pid || !header.hertz)
		return fail("%s does not start as an .inspector file does",
			    path);
	if (header.version > FORMAT_VERSION)
		return fail("%s is of a later version; use a newer d8-perf",
			    path);
	if (analysis_begin_run(
		    analysis,
		    (struct run_description){ path, FORMAT_CPUPROFILE,
					      "wall-clock", UNIT_NANOSECONDS }))
		return STATUS_FAILURE;
	analysis->rate_hz = (double)header.hertz;
	analysis->date =
		earlier_of(analysis->date, header.started * NS_PER_SECOND);
	return read_pieces(analysis, text, &header, path);
}

int inspector_file_read(struct analysis *analysis, const char *path)
{
	size_t size;
	char *text =
		file_read_all(open_plain(path), CPUPROFILE_SIZE_MAX, &size);

	if (!text)
		return errno == EFBIG ? fail("%s is over 1 GiB", path)
				      : fail("cannot read %s: %m", path);

	const int status = read_text(analysis, text, path);

	free(text);
	analysis->counts =
		(struct sample_counts){ true, analysis->profile.samples.count };
	return status;
}
