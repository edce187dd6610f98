#include "cmd/tracy-capture-run/report/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

/*
 * tracy-csvexport quotes nothing, so quote only a cell that would otherwise
 * break its row, or that a spreadsheet would take for a formula.
 */
static void print_cell(FILE *out, const char *text)
{
	bool is_plain = !strspn(text, "=+-@ ");

	for (const char *c = text; *c && is_plain; c += utf8_length(c))
		is_plain = (uint8_t)*c >= ' ' && *c != ',' && *c != '"' &&
			   utf8_length(c);
	if (is_plain)
		fputs(text, out);
	else
		text_print_cell(out, text);
	putc(',', out);
}

/* As in Tracy, zones that last no time are not counted. */
static void print_row(FILE *out, const struct decoder *d,
		      const struct zone_stats *z)
{
	const struct source_location at = decoder_location(d, z->site);
	const uint64_t count = z->count - z->empty, mean = z->total / count;
	const int64_t span = decoder_end(d) - d->recording->from;
	const double squares = z->squares -
			       2 * (double)z->total * (double)mean +
			       (double)mean * (double)mean * (double)count;

	print_cell(out, at.name);
	print_cell(out, at.file ? at.file : "");
	fprintf(out,
		"%u,%" PRIu64 ",%f,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64
		",%f\n",
		at.line, z->total, 100 * (double)z->total / (double)span, count,
		mean, z->shortest, z->longest,
		count > 1 && squares > 0 ? sqrt(squares / (double)(count - 1))
					 : 0);
}

static void merge(struct zone_stats *sum, const struct zone_stats *z)
{
	sum->count += z->count;
	sum->empty += z->empty;
	sum->total += z->total;
	sum->squares += z->squares;
	if (z->longest > sum->longest)
		sum->longest = z->longest;
	if (z->shortest <= sum->shortest - 1)
		sum->shortest = z->shortest;
}

/* A row is a source location, whatever ZoneName() called its zones. */
int csv_write_zones(FILE *out, const struct tracy_stats *stats)
{
	ROWS(struct zone_stats) rows = { 0 };
	int status = 0;

	for (size_t i = 0; i < stats->zones.count; i++) {
		const struct zone_stats *z = &stats->zones.list[i];
		const uint32_t original =
			stats->decoder->sites.all.list[z->site].original;
		const uint32_t site = original ? original : z->site;

		if (!z->longest)
			continue;

		struct zone_stats *sum = rows_find(&rows, site);

		if (!sum) {
			status = fail_memory();
			break;
		}
		sum->site = site;
		merge(sum, z);
	}
	fputs("name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns\n",
	      out);
	for (size_t i = 0; i < rows.count; i++)
		print_row(out, stats->decoder, &rows.list[i]);
	rows_free(&rows);
	return status;
}
