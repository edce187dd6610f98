/* Makes up a recording, record by record, and analyses it. */
#ifndef TEST_D8_PERF_RECORDS_H
#define TEST_D8_PERF_RECORDS_H

#include <time.h>

#include "cmd/d8-perf/read/perf-input.h"
#include "cmd/d8-perf/read/perffile.h"
#include "lib/profile/folded.h"
#include "tests/support/test.h"

#define WORD_LIST(...)                                                         \
	(const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define PAIR(low, high) key_of_pair(high, low)

static FILE *data, *dump;

static inline void put_record(uint32_t type, uint16_t misc,
			      const uint64_t *words, size_t size)
{
	fwrite(&(struct perf_event_header){ type, misc, (uint16_t)(size + 8) },
	       8, 1, data);
	fwrite(words, 1, size, data);
}

static inline uint64_t word_of(const char *text)
{
	uint64_t word = 0;

	memcpy(&word, text, strnlen(text, sizeof word));
	return word;
}

static inline void put_code(uint64_t time, uint64_t address, const char *name)
{
	fwrite((const uint64_t[]){ PAIR(0, 64), time, 0, address, address,
				   0x100, 0, word_of(name) },
	       64, 1, dump);
}

static inline void put_sample(uint32_t pid, uint64_t time, uint64_t leaf,
			      uint64_t caller)
{
	put_record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
		   WORD_LIST(PAIR(pid, pid), time, 100000, 3, PERF_CONTEXT_USER,
			     leaf, caller));
}

/* Process 7, with a dump, and its main function at 0x1000. */
static inline void begin_with(uint64_t rate, bool is_frequency)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		.sample_period = rate,
		.freq = is_frequency,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	const size_t size = sizeof attr + 16,
		     start = sizeof(struct perf_header);

	data = fopen("x.perf.data", "w+");
	dump = fopen("jit-7.dump", "w");
	fwrite(&(struct perf_header){ PERF_MAGIC,
				      start,
				      size,
				      { start, size },
				      { start + size } },
	       start, 1, data);
	fwrite(&attr, sizeof attr, 1, data);
	fwrite(&(struct perf_section){ 0 }, 16, 1, data);
	fwrite((const uint64_t[]){ PAIR(0x4a695444, 1), 40, 0, 0, 0 }, 40, 1,
	       dump);
	put_record(PERF_RECORD_MMAP, 0,
		   WORD_LIST(PAIR(7, 7), 0x9000, 0x1000, 0, word_of("/jit-7.d"),
			     word_of("ump"), PAIR(7, 7), 1));
	put_code(2, 0x1000, "JS:main");
}

static inline void begin(void)
{
	begin_with(10000, true);
}

static inline void end(void)
{
	const long size = ftell(data);
	struct perf_header header;

	rewind(data);
	ck_assert(fread(&header, sizeof header, 1, data));
	header.data.size = (uint64_t)size - header.data.offset;
	rewind(data);
	fwrite(&header, sizeof header, 1, data);
	fclose(data);
	fclose(dump);
}

static struct perf_summary summary;
static struct analysis analysis;
static struct totals totals;

/* Analyse the recording. Returns its folded stacks, or what is wrong with it.
 */
static inline const char *fold(void)
{
	static char text[4096];
	const struct perf_input input = { "x.perf.data", "x", ".", &summary };
	const char *fault = summary_read(input.data, &summary);

	totals_free(&totals);
	analysis_free(&analysis);
	if (summary.readable) {
		FILE *out = fmemopen(text, sizeof text, "w");

		*text = '\0';
		ck_assert(!perf_input_analyse(&analysis, &input, NULL) &&
			  !totals_compute(&totals, &analysis.profile) &&
			  !folded_write(out, &totals));
		fclose(out);
	}
	summary_free(&summary);
	return summary.readable ? text : fault;
}

#endif
