/* Reads the events and parameters of the CSV files in a results folder. */
#ifndef UTRACE_READER_H
#define UTRACE_READER_H

#include "cmd/utrace-gather/compare/pairs.h"
#include "cmd/utrace-gather/compare/params.h"
#include "cmd/utrace-gather/compare/result-dir.h"
#include "lib/proc/supervisor.h"

struct reader {
	struct supervisor *sv; /* to notice stop requests */
	struct result_dir dir;
	struct pairing pairing;

	/* The files that reader_params() read last, one for each slot. */
	struct open_file {
		const struct csv_file *file;
		int fd;
		struct params params;
	} open_files[2];
};

/*
 * Read a file's pairs into reader->pairing. After a stop request, this fails
 * with no message.
 */
int reader_read(struct reader *reader, const struct csv_file *file,
		struct defects *defects);

/*
 * Load an event's parameters into slot 0 or 1, where they stay until the slot
 * is used again. Returns NULL after printing an error.
 */
const struct params *reader_params(struct reader *reader, int slot,
				   const struct csv_file *file,
				   const struct extent rows[2]);

/*
 * After all files are read: fail if the start or the end event never occurred,
 * and list the events that did. A NULL workload means all.
 */
int reader_check_events(struct reader *reader, const char *workload,
			const char *alias);

/* Completes "WORKLOAD has ..." for a workload without the event. */
const char *reader_explain_no_events(const struct reader *reader);

void reader_close(struct reader *reader);

#endif
