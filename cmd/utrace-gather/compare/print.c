#include "cmd/utrace-gather/compare/print.h"

#include <math.h>
#include <string.h>

#include "lib/base/message.h"

#define FASTER "\u0394"
#define SLOWER "\u2207"

enum {
	CHANGES_SHOWN = 5,
};

static void print_workload(FILE *out, const struct comparison *c,
			   const struct workload *w)
{
	const double *times = w->loop_total.test.means;
	char events[80], rounds[48];

	if (w->left_out[0] && !w->has_loop_total) {
		report(out, "%62s  %-12s  %s", "", "left out", w->name);
		return;
	}
	if (w->left_out[0])
		snprintf(events, sizeof events, "%4zu/%zu", w->series[0].events,
			 w->series[1].events);
	else
		snprintf(events, sizeof events, "%7zu %6zu %6zu", w->all.count,
			 w->by_effect[EFFECT_HELPED].count,
			 w->by_effect[EFFECT_HURT].count);
	snprintf(rounds, sizeof rounds, "%zu/%zu", w->series[0].rounds,
		 w->series[1].rounds);
	report(out, "%-21s %9s %10s %10s %+7.2f%%  %-12s  %s", events, rounds,
	       stamp_nanoseconds(times[0]).text,
	       stamp_nanoseconds(times[1]).text, percent_between(times),
	       w->left_out[0] ? "left out"
			      : change_verdict_name(
					comparison_verdict(c, &w->loop_total)),
	       w->name);
}

static void print_workloads(FILE *out, const struct comparison *c)
{
	const char *const *aliases = c->aliases;

	report(out, "%7s %6s %6s %9s %10.10s %10.10s %8s  %-12s  %s", "Events",
	       "Helped", "Hurt",
	       c->reader->pairing.loops_merged ? "Frames" : "Loops", aliases[0],
	       aliases[1], "Change", "Total", "Workload");
	for (size_t i = 0; i < c->workloads.count; i++)
		print_workload(out, c, &c->workloads.list[i]);
}

static int print_change(FILE *out, const struct comparison *c,
			const struct change *change, bool all)
{
	static const char effects[EFFECTS][10] = { "", ", helped", ", hurt" };
	struct change_detail detail;

	if (!comparison_load_detail(c, change, &detail))
		return STATUS_FAILURE;
	report(out, "[%s] %s [%u] %s to %s, %+.1f%% (D %.2f, p %.2g)%s",
	       detail.workload->name, c->reader->pairing.start, change->event,
	       stamp_nanoseconds(change->means[0]).text,
	       stamp_nanoseconds(change->means[1]).text,
	       percent_between(change->means), change->statistic, change->p,
	       all ? effects[change->effect] : "");
	if (all)
		params_print(out, "", detail.params[0], NULL);
	params_print(out, c->aliases[0], detail.params[0], detail.params[1]);
	params_print(out, c->aliases[1], detail.params[1], detail.params[0]);
	return 0;
}

static bool is_greater(const struct change *a, const struct change *b)
{
	const double first = fabs(a->means[1] - a->means[0]),
		     second = fabs(b->means[1] - b->means[0]);

	return first > second || (first == second && a < b);
}

/* The largest change below the last, which may be NULL; or NULL. */
static const struct change *next_greatest(const struct comparison *c,
					  enum effect effect,
					  const struct change *last)
{
	const struct change *best = NULL;

	for (const struct change *x = c->changes.list;
	     x < c->changes.list + c->changes.count; x++)
		if (x->effect == effect && (!last || is_greater(last, x)) &&
		    (!best || is_greater(x, best)))
			best = x;
	return best;
}

static int print_greatest(FILE *out, const struct comparison *c,
			  enum effect effect)
{
	const size_t count = c->by_effect[effect].count;
	const struct change *last = NULL;

	if (count)
		report(out, "Most %s, by time:",
		       effect == EFFECT_HELPED ? "helped" : "hurt");
	for (int i = 0;
	     i < CHANGES_SHOWN && (last = next_greatest(c, effect, last)); i++)
		if (print_change(out, c, last, false))
			return STATUS_FAILURE;
	if (count > CHANGES_SHOWN)
		report(out, "and %zu more, which --all lists",
		       count - CHANGES_SHOWN);
	if (count)
		report(out, "%s", "");
	return 0;
}

static int print_changes(FILE *out, const struct comparison *c, bool all)
{
	report(out, "%s", "");
	print_workloads(out, c);
	report(out, "%s", "");
	if (!all)
		return print_greatest(out, c, EFFECT_HELPED) ||
		       print_greatest(out, c, EFFECT_HURT);
	for (size_t i = 0; i < c->changes.count && !ferror(out); i++)
		if (print_change(out, c, &c->changes.list[i], true))
			return STATUS_FAILURE;
	report(out, "%s", "");
	return 0;
}

int print_comparison(FILE *out, const struct comparison *c,
		     enum print_level level)
{
	const char *a = c->aliases[0], *b = c->aliases[1];
	const struct total *helped = &c->by_effect[EFFECT_HELPED],
			   *hurt = &c->by_effect[EFFECT_HURT];
	const double percent = percent_between(c->all.times);

	if (level != PRINT_TOTALS && print_changes(out, c, level == PRINT_ALL))
		return STATUS_FAILURE;
	report(out, "TOTAL: %zu %s %.5f%%", c->all.count,
	       percent < 0 ? FASTER : SLOWER, percent);
	report(out,
	       "TOTAL HELPED: %zu " FASTER
	       " %.1f%% (where '%s' is faster than '%s')",
	       helped->count, percent_between(helped->times), b, a);
	report(out,
	       "TOTAL HURT: %zu " SLOWER
	       " %.1f%% (where '%s' is slower than '%s')",
	       hurt->count, percent_between(hurt->times), b, a);
	report(out, "FILTER: %s",
	       c->selection->filter ? c->selection->filter : "None");
	return 0;
}

void print_events_markdown(FILE *out, const struct comparison *c)
{
	size_t left = c->all.count - c->by_effect[EFFECT_NONE].count;

	if (left)
		figure_start_table(out, "Events that changed most");
	for (enum effect effect = EFFECT_HURT; effect != EFFECT_NONE;
	     effect--) {
		const struct change *x = NULL;

		for (int i = 0;
		     i < CHANGES_SHOWN && (x = next_greatest(c, effect, x));
		     i++, left--) {
			struct figure figure = { UNIT_NANOSECONDS,
						 effect_verdict(effect),
						 x->means[0], x->means[1] };

			snprintf(figure.name, sizeof figure.name,
				 "[%.160s] %.64s [%u]",
				 c->workloads.list[x->workload].name,
				 c->reader->pairing.start, x->event);
			figure_print_row(out, &figure);
		}
	}
	if (left)
		figure_print_rest(out, left);
}
