#include "cmd/utrace-gather/compare/export.h"

#include <math.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	COLUMNS_MAX = 1024, /* of parameters */
};

/*
 * The parameter columns: all keys of alias a, and the keys whose values differ
 * under alias b.
 */
struct columns {
	struct names all, differing;
};

static bool differs(const struct change_detail *detail, const char *key)
{
	const char *a = params_get(detail->params[0], key),
		   *b = params_get(detail->params[1], key);

	return a && b ? strcmp(a, b) != 0 : a != b;
}

static int find_columns(const struct comparison *c, struct columns *columns)
{
	struct change_detail detail;

	for (size_t i = 0; i < c->changes.count; i++) {
		if (!comparison_load_detail(c, &c->changes.list[i], &detail))
			return STATUS_FAILURE;
		for (int side = 0; side < 2; side++) {
			for (size_t k = 0; k < detail.params[side]->count;
			     k++) {
				const char *key =
					detail.params[side]->list[k].key;

				if (!side &&
				    columns->all.texts.count < COLUMNS_MAX)
					names_add(&columns->all, key, SIZE_MAX);
				if (columns->differing.texts.count <
					    COLUMNS_MAX &&
				    differs(&detail, key))
					names_add(&columns->differing, key,
						  SIZE_MAX);
			}
		}
	}
	return columns->all.failed || columns->differing.failed ? fail_memory()
								: 0;
}

static void print_cell(FILE *out, const char *text)
{
	putc('\t', out);
	text_print_cell(out, text ? text : "");
}

static void print_alias_columns(FILE *out, const char *stem,
				const char *const aliases[2])
{
	for (int i = 0; i < 2; i++) {
		char name[PATH_MAX];

		snprintf(name, sizeof name, "%s_%s", stem, aliases[i]);
		print_cell(out, name);
	}
}

static void print_header(FILE *out, const struct columns *columns,
			 const char *const aliases[2])
{
	fputs("\"workload\"\t\"event_idx\"\t\"event_name\"", out);
	print_alias_columns(out, "mean", aliases);
	fputs("\t\"mean_diff\"\t\"ks_statistic\"\t\"pvalue\"", out);
	for (uint32_t i = 1; i <= columns->all.texts.count; i++)
		print_cell(out, names_get(&columns->all, i));
	for (uint32_t i = 1; i <= columns->differing.texts.count; i++)
		print_alias_columns(out, names_get(&columns->differing, i),
				    aliases);
	putc('\n', out);
}

static void print_fraction(FILE *out, double number)
{
	fprintf(out, number == floor(number) ? "\t\"%.1f\"" : "\t\"%.15g\"",
		number);
}

static int print_line(FILE *out, const struct comparison *c,
		      const struct columns *columns,
		      const struct change *change)
{
	struct change_detail detail;

	if (!comparison_load_detail(c, change, &detail))
		return STATUS_FAILURE;
	text_print_cell(out, detail.workload->name);
	fprintf(out, "\t\"%u\"", change->event);
	print_cell(out, c->reader->pairing.start);
	/* Adding 0 turns -0 into 0. */
	fprintf(out, "\t\"%.0f\"\t\"%.0f\"\t\"%.0f\"", trunc(change->means[0]),
		trunc(change->means[1]),
		trunc(change->means[1] - change->means[0]) + 0);
	print_fraction(out, change->statistic);
	print_fraction(out, floor(change->p * 1e4 + 0.5) / 1e4);
	for (uint32_t i = 1; i <= columns->all.texts.count; i++)
		print_cell(out, params_get(detail.params[0],
					   names_get(&columns->all, i)));
	for (uint32_t i = 1; i <= columns->differing.texts.count; i++) {
		const char *key = names_get(&columns->differing, i);

		for (int side = 0; side < 2; side++)
			print_cell(
				out,
				differs(&detail, key)
					? params_get(detail.params[side], key)
					: NULL);
	}
	putc('\n', out);
	return 0;
}

int export_comparison_csv(FILE *out, const struct comparison *c)
{
	struct columns columns = { 0 };
	int status = find_columns(c, &columns);

	if (!status)
		print_header(out, &columns, c->aliases);
	for (size_t i = 0; i < c->changes.count && !status; i++)
		status = print_line(out, c, &columns, &c->changes.list[i]);
	names_free(&columns.all);
	names_free(&columns.differing);
	return status;
}

static void write_total(struct json *json, const char *key,
			const struct total *total)
{
	json_object(json, key);
	json_integer(json, "events", (int64_t)total->count);
	json_number(json, "a_ns", total->times[0]);
	json_number(json, "b_ns", total->times[1]);
	json_number(json, "change_percent", percent_between(total->times));
	json_end(json);
}

static void write_totals(struct json *json, const struct total *all,
			 const struct total by_effect[EFFECTS])
{
	write_total(json, "total", all);
	write_total(json, "helped", &by_effect[EFFECT_HELPED]);
	write_total(json, "hurt", &by_effect[EFFECT_HURT]);
}

static void write_loop_total(struct json *json, const struct comparison *c,
			     const struct loop_total *total, bool is_judged)
{
	json_object(json, "loop_total");
	json_number(json, "a_ns", total->test.means[0]);
	json_number(json, "b_ns", total->test.means[1]);
	json_number(json, "change_percent", percent_between(total->test.means));
	json_number(json, "median_change_percent",
		    percent_between(total->medians));
	json_number(json, "pvalue", total->p);
	json_string(json, "verdict",
		    is_judged
			    ? change_verdict_name(comparison_verdict(c, total))
			    : NULL);
	json_end(json);
}

static int write_change(struct json *json, const struct comparison *c,
			const struct change *change)
{
	struct change_detail detail;

	if (!comparison_load_detail(c, change, &detail))
		return STATUS_FAILURE;
	json_object(json, NULL);
	json_string(json, "workload", detail.workload->name);
	json_integer(json, "index", change->event);
	json_string(json, "verdict", effect_name(change->effect));
	json_number(json, "change_percent", percent_between(change->means));
	json_number(json, "ks_statistic", change->statistic);
	json_number(json, "pvalue", change->p);
	for (int i = 0; i < 2; i++) {
		json_object(json, i ? "b" : "a");
		json_number(json, "mean_ns", change->means[i]);
		json_numbers(json, "measurements_ns", detail.durations[i],
			     detail.counts[i]);
		params_write_json(json, "params", detail.params[i]);
		json_end(json);
	}
	json_end(json);
	return 0;
}

/* The JSON inside a page lists only the helped and hurt events. */
int export_comparison_json(struct json *json, const struct comparison *c)
{
	int status = 0;

	selection_write_json(json, c->selection, c->reader);
	json_string(json, "alias_a", c->aliases[0]);
	json_string(json, "alias_b", c->aliases[1]);
	write_totals(json, &c->all, c->by_effect);
	if (c->tested)
		write_loop_total(json, c, &c->loop_total, true);
	json_number(json, "significant_change_percent",
		    comparison_net_percent(c));
	json_integer(json, "workloads_with_too_few_loops",
		     (int64_t)c->with_too_few_loops);
	json_array(json, "workloads");
	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		json_object(json, NULL);
		json_string(json, "name", w->name);
		json_string(json, "left_out",
			    w->left_out[0] ? w->left_out : NULL);
		write_totals(json, &w->all, w->by_effect);
		if (w->has_loop_total)
			write_loop_total(json, c, &w->loop_total,
					 !w->left_out[0]);
		series_write_json(json, "a", &w->series[0]);
		series_write_json(json, "b", &w->series[1]);
		json_end(json);
	}
	json_end(json);
	json_array(json, "events");
	for (size_t i = 0; i < c->changes.count && json->out && !status; i++)
		if (!json->in_page || c->changes.list[i].effect)
			status = write_change(json, c, &c->changes.list[i]);
	json_end(json);
	return status;
}
