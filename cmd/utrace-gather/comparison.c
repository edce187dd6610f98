#include "cmd/utrace-gather/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/utrace-gather/ks.h"
#include "lib/message.h"
#include "lib/stats.h"

/* Three against three gives exactly a tenth, which rounding must not undo. */
#define P_MAX (0.1 + 1e-12)
#define STATISTIC_MIN 0.8

double percent_between(const double times[2])
{
	return times[0] == times[1] ? 0
				    : 100 * (times[1] - times[0]) / times[0];
}

double comparison_net_percent(const struct comparison *c)
{
	double added = 0;

	for (enum effect effect = EFFECT_HELPED; effect < EFFECTS; effect++)
		added += c->by_effect[effect].times[1] -
			 c->by_effect[effect].times[0];
	return added == 0 ? 0 : 100 * added / c->all.times[0];
}

/* Most events of a workload have the same counts, and few gaps are likely. */
struct memo {
	size_t counts[2];
	uint64_t gap;
	double p;
};

enum {
	MEMOS = 1024,
	STOP_CHECK_INTERVAL = 1024, /* events, or measurements of one */
};

static double recall_p(struct memo *memos, uint64_t gap, const size_t counts[2])
{
	struct memo *memo = &memos[(gap * GOLDEN_RATIO >> 32) % MEMOS];

	if (memo->gap != gap || memo->counts[0] != counts[0] ||
	    memo->counts[1] != counts[1])
		*memo = (struct memo){ { counts[0], counts[1] },
				       gap,
				       ks_p(gap, counts[0], counts[1]) };
	return memo->p;
}

/* False if a side has no measurement of it. */
static bool test(struct comparison *c, struct change *change,
		 struct memo *memos)
{
	const struct side *sides = c->workloads.list[change->workload].sides;
	size_t counts[2];

	for (int i = 0; i < 2; i++) {
		counts[i] = side_measurements(&sides[i], change->event,
					      c->lengths[i]);
		if (!counts[i])
			return false;
		stats_sort(c->lengths[i], counts[i]);
		change->means[i] = stats_mean(c->lengths[i], counts[i]);
	}

	const uint64_t gap =
		ks_gap(c->lengths[0], counts[0], c->lengths[1], counts[1]);
	const double percent = percent_between(change->means);

	change->statistic =
		(double)gap / ((double)counts[0] * (double)counts[1]);
	change->p = recall_p(memos, gap, counts);
	if (change->p <= P_MAX && change->statistic > STATISTIC_MIN &&
	    fabs(percent) > 100 * SMALLEST_CHANGE)
		change->effect = percent < 0 ? EFFECT_HELPED : EFFECT_HURT;
	return true;
}

static void add_up(struct total *total, const struct change *change)
{
	total->count++;
	total->times[0] += change->means[0];
	total->times[1] += change->means[1];
}

static int test_workload(struct comparison *c, uint32_t number)
{
	struct workload *w = &c->workloads.list[number];
	const size_t a = w->sides[0].rounds, b = w->sides[1].rounds;
	struct memo memos[MEMOS] = { 0 };

	c->hopeless += a < 20 && b < 20 && ks_p(a * b, a, b) > P_MAX;
	for (uint32_t event = 0; event < w->sides[0].events; event++) {
		const int passes =
			selection_passes(c->selection, w->sides, 2, event);
		struct change change = { number, event };

		if (passes < 0 ||
		    ((event % STOP_CHECK_INTERVAL == 0 ||
		      a + b > STOP_CHECK_INTERVAL) &&
		     supervisor_stopping(&c->selection->source.sv)))
			return STATUS_FAILURE;
		if (!passes || !test(c, &change, memos))
			continue;
		if (!array_push(&c->changes, change))
			return fail_memory();
		add_up(&w->all, &change);
		add_up(&c->all, &change);
		add_up(&w->by_effect[change.effect], &change);
		add_up(&c->by_effect[change.effect], &change);
	}
	return 0;
}

static void find_fault(struct workload *w, const struct selection *s)
{
	const char *const *aliases = s->settings.aliases;
	const struct side *a = &w->sides[0], *b = &w->sides[1];

	if (!a->file || !b->file)
		snprintf(w->fault, sizeof w->fault, "it has no loops of '%s'",
			 aliases[!!a->file]);
	else if (a->events != b->events)
		snprintf(w->fault, sizeof w->fault,
			 "it has %zu events in '%s' and %zu in '%s'", a->events,
			 aliases[0], b->events, aliases[1]);
	else if (!a->events)
		snprintf(w->fault, sizeof w->fault, "it has %s",
			 source_explain_no_events(&s->source));
}

static int read_workload(struct comparison *c, const char *name)
{
	struct source *source = &c->selection->source;
	const char *const *aliases = c->selection->settings.aliases;
	const struct loops loops[2] = {
		shelf_find(&source->shelf, name, aliases[0]),
		shelf_find(&source->shelf, name, aliases[1])
	};

	if (!loops[0].count && !loops[1].count)
		return 0;
	if (!array_push(&c->workloads, (struct workload){ name }))
		return fail_memory();

	struct workload *w = &c->workloads.list[c->workloads.count - 1];

	for (int i = 0; i < 2; i++)
		if (loops[i].count && side_read(&w->sides[i], source, loops[i]))
			return STATUS_FAILURE;
	find_fault(w, c->selection);
	return 0;
}

static int test_all(struct comparison *c)
{
	size_t rounds = 1;

	for (size_t i = 0; i < c->workloads.count; i++) {
		const struct workload *w = &c->workloads.list[i];

		for (const struct side *side = w->sides; side < w->sides + 2;
		     side++) {
			side_warn(side, &c->selection->source);
			rounds = side->rounds > rounds ? side->rounds : rounds;
		}
		if (w->fault[0])
			warning("%s is left out: %s", w->name, w->fault);
	}
	c->lengths[0] = calloc(2 * rounds, sizeof(double));
	if (!c->lengths[0])
		return fail_memory();
	c->lengths[1] = c->lengths[0] + rounds;
	for (uint32_t i = 0; i < c->workloads.count; i++)
		if (!c->workloads.list[i].fault[0] && test_workload(c, i))
			return STATUS_FAILURE;
	return 0;
}

int comparison_make(struct comparison *c, struct selection *selection)
{
	struct source *source = &selection->source;
	const struct shelved *files = source->shelf.files.list;

	*c = (struct comparison){ selection };
	for (size_t i = 0; i < source->shelf.files.count; i++)
		if ((!i || files[i].workload != files[i - 1].workload) &&
		    read_workload(c, files[i].workload))
			return STATUS_FAILURE;
	if (source_check_events(source, NULL, selection->settings.aliases[0]) ||
	    test_all(c) || selection_check(selection, c->changes.count))
		return STATUS_FAILURE;
	return c->changes.count ? 0 : fail("there is nothing to compare");
}

void comparison_free(struct comparison *c)
{
	for (size_t i = 0; i < c->workloads.count; i++) {
		side_free(&c->workloads.list[i].sides[0]);
		side_free(&c->workloads.list[i].sides[1]);
	}
	free(c->workloads.list);
	free(c->changes.list);
	free(c->lengths[0]);
}

bool comparison_look_at(const struct comparison *c, const struct change *change,
			struct close_up *out)
{
	struct source *source = &c->selection->source;

	out->workload = &c->workloads.list[change->workload];
	if ((change - c->changes.list) % STOP_CHECK_INTERVAL == 0 &&
	    supervisor_stopping(&source->sv))
		return false;
	for (int i = 0; i < 2; i++) {
		const struct side *side = &out->workload->sides[i];

		out->lengths[i] = c->lengths[i];
		out->counts[i] =
			side_measurements(side, change->event, c->lengths[i]);
		out->params[i] = side_params(side, change->event, source, i);
		if (!out->params[i])
			return false;
	}
	return true;
}
