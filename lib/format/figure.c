#include "lib/format/figure.h"

#include <math.h>

#include "lib/format/markdown.h"

struct stamp format_amount(enum unit unit, double amount)
{
	static const char prefixes[][3] = { "", " k", " M", " G", " T" };
	struct stamp out;
	size_t prefix = 0;

	if (unit == UNIT_NANOSECONDS && amount > 0)
		return stamp_nanoseconds(amount);
	for (; amount >= 999.5 && prefix < LENGTH(prefixes) - 1; prefix++)
		amount /= 1000;
	snprintf(out.text, sizeof out.text, "%.3g%s%s", amount,
		 prefixes[prefix], unit == UNIT_BYTES ? "B" : "");
	return out;
}

struct stamp figure_format(const struct figure *figure, double value)
{
	struct stamp out = format_amount(figure->unit, value);

	if (figure->unit == UNIT_BYTES)
		snprintf(out.text, sizeof out.text, "%.1f MiB",
			 value / (1 << 20));
	return out;
}

double figure_percent(const struct figure *figure)
{
	return figure->new == figure->old
		       ? 0
		       : 100 * (figure->new - figure->old) / figure->old;
}

const char *change_verdict_name(enum change_verdict verdict)
{
	static const char names[][13] = {
		[CHANGE_INCONCLUSIVE] = "inconclusive",
		[CHANGE_SAME] = "same",
		[CHANGE_SLOWER] = "slower",
		[CHANGE_FASTER] = "faster",
	};

	return names[verdict];
}

static void write_value(struct json *json, const char *stem, enum unit unit,
			double value)
{
	char key[32];

	snprintf(key, sizeof key, "%s_%s", stem,
		 unit == UNIT_NANOSECONDS ? "s"
		 : unit == UNIT_BYTES	  ? "bytes"
					  : "count");
	json_number(json, key, unit == UNIT_NANOSECONDS ? value / 1e9 : value);
}

void figure_write_json(struct json *json, const struct figure *figure)
{
	json_string(json, "verdict", change_verdict_name(figure->verdict));
	write_value(json, "old", figure->unit, figure->old);
	write_value(json, "new", figure->unit, figure->new);
	write_value(json, "standard_error", figure->unit, figure->noise);
	json_number(json, "change_percent", figure_percent(figure));
}

void figure_start_table(FILE *out, const char *title)
{
	fprintf(out,
		"\n| Verdict | Change | Old | New | %s |\n|---|--:|--:|--:|---|\n",
		title);
}

void figure_print_row(FILE *out, const struct figure *figure)
{
	const double percent = figure_percent(figure);

	fprintf(out, isinf(percent) ? "| %s | new | " : "| %s | %+.1f%% | ",
		change_verdict_name(figure->verdict), percent);
	fprintf(out, "%s | %s | ", figure_format(figure, figure->old).text,
		figure_format(figure, figure->new).text);
	markdown_print_cell(out, figure->name);
	fputs(" |\n", out);
}

void figure_print_rest(FILE *out, size_t count)
{
	fprintf(out, "\nand %zu more, which the JSON lists\n", count);
}
