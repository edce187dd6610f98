#include "lib/profile/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/message.h"
#include "lib/base/text.h"

enum {
	ROWS_MAX = 8,
	NAME_WIDTH = 60,
};

bool thread_is_main(const struct profile *profile, size_t thread)
{
	const struct profile_thread *t = &profile->threads.list[thread];

	return t->tid == profile->processes.list[t->process].pid;
}

/* The threads that share a name and a program, over all processes and runs. */
struct group {
	uint32_t program, name;
	bool is_main;
	uint32_t tid, threads; /* the tid is that of its first thread */
	uint64_t weight;
};

typedef ARRAY(struct group) group_list;

static int by_weight(const void *first, const void *second)
{
	const struct group *a = first, *b = second;

	return a->weight != b->weight ? ORDER(b->weight, a->weight)
				      : ORDER(a->tid, b->tid);
}

static int list_groups(group_list *groups, const struct totals *totals)
{
	const struct profile *profile = totals->profile;
	struct hash index = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < profile->threads.count; i++) {
		const struct profile_thread *t = &profile->threads.list[i];
		const struct group group = {
			profile->processes.list[t->process].name, t->name,
			thread_is_main(profile, i), t->tid
		};
		const uint64_t key = key_of_pair(
			group.program, group.is_main ? 0 : group.name + 1);

		if (!totals->threads[i].samples)
			continue;

		size_t place = hash_get(&index, key);

		if (!place || !groups->list) {
			place = groups->count + 1;
			ok = array_push(groups, group) &&
			     hash_set(&index, key, (uint32_t)place);
		}
		if (ok) {
			groups->list[place - 1].threads++;
			groups->list[place - 1].weight +=
				totals->threads[i].weight;
		}
	}
	hash_free(&index);
	array_sort(groups, by_weight);
	return ok ? 0 : fail_memory();
}

static const char *name_of(const struct profile *profile, const struct group *g)
{
	return g->is_main ? "main"
	       : g->name  ? profile_string(profile, g->name)
			  : "(unnamed)";
}

static void print_group(FILE *out, const struct totals *totals,
			const struct group *g)
{
	const struct profile *profile = totals->profile;
	const uint32_t per_run = (g->threads - 1) / profile->runs + 1;
	char detail[32] = "";

	if (per_run > 1)
		snprintf(detail, sizeof detail, " (%u threads)", per_run);
	else if (g->threads == 1 && g->tid)
		snprintf(detail, sizeof detail, " (tid %u)", g->tid);
	report(out, "%6.2f%%  %.*s%s%s%.*s",
	       100 * totals_share(totals,
				  (struct tally){ .weight = g->weight }),
	       NAME_WIDTH, name_of(profile, g), detail,
	       g->program ? " of " : "", NAME_WIDTH,
	       profile_string(profile, g->program));
}

int threads_print(FILE *out, const struct totals *totals)
{
	group_list groups = { 0 };
	struct tally rest = { 0 };
	const int status = list_groups(&groups, totals);

	if (!status)
		report(out, "%7s  %s", "Share", "Threads");
	for (size_t i = 0; !status && i < groups.count; i++)
		if (i < ROWS_MAX)
			print_group(out, totals, &groups.list[i]);
		else
			rest.weight += groups.list[i].weight;
	if (rest.weight)
		report(out, "%6.2f%%  all other threads",
		       100 * totals_share(totals, rest));
	report(out, "%s", "");
	free(groups.list);
	return status;
}

static bool is_chosen(const struct profile *profile, size_t thread,
		      const char *choice)
{
	const struct profile_thread *t = &profile->threads.list[thread];
	const char *rest = choice;
	uint64_t tid;

	if (!strcmp(choice, "main") && thread_is_main(profile, thread))
		return true;
	if (scan_number(&rest, UINT32_MAX, &tid) && !*rest && tid == t->tid)
		return true;
	return !strcmp(choice, profile_string(profile, t->name));
}

static int refuse_choice(const struct totals *totals, const char *choice)
{
	fail("--thread %s matches no thread that has samples; these have:",
	     choice);
	threads_print(stderr, totals);
	return STATUS_FAILURE;
}

static int mark_chosen(bool *chosen, const struct totals *totals,
		       const char *const *choices)
{
	for (; *choices; choices++) {
		bool found = false;

		for (size_t i = 0; i < totals->profile->threads.count; i++)
			if (totals->threads[i].samples &&
			    is_chosen(totals->profile, i, *choices))
				found = chosen[i] = true;
		if (!found)
			return refuse_choice(totals, *choices);
	}
	return 0;
}

static void keep_chosen(struct profile *profile, const bool *chosen)
{
	size_t kept = 0;

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct profile_sample sample = profile->samples.list[i];

		if (chosen[sample.thread])
			profile->samples.list[kept++] = sample;
		else
			profile->weight -= sample.weight;
	}
	profile->samples.count = kept;
}

int threads_select(struct profile *profile, const char *const *choices)
{
	struct totals totals;

	if (!choices)
		return 0;

	bool *chosen = calloc(profile->threads.count + 1, sizeof *chosen);

	if (!chosen)
		return fail_memory();

	const int status = totals_compute(&totals, profile) ||
			   mark_chosen(chosen, &totals, choices);

	if (!status)
		keep_chosen(profile, chosen);
	totals_free(&totals);
	free(chosen);
	return status;
}

void threads_write_json(struct json *json, const struct totals *totals)
{
	const struct profile *profile = totals->profile;

	json_array(json, "threads");
	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct profile_thread *t = &profile->threads.list[i];
		const struct profile_process *process =
			&profile->processes.list[t->process];
		const struct tally tally = totals->threads[i];

		if (!tally.samples)
			continue;
		json_object(json, NULL);
		json_string(json, "name", profile_string(profile, t->name));
		json_integer(json, "tid", t->tid);
		json_integer(json, "pid", process->pid);
		json_string(json, "process",
			    profile_string(profile, process->name));
		json_bool(json, "main", thread_is_main(profile, i));
		json_integer(json, "run", process->run + 1);
		json_integer(json, "samples", (int64_t)tally.samples);
		json_number(json, "share", totals_share(totals, tally));
		json_number(json, "time_s",
			    profile->unit == UNIT_NANOSECONDS
				    ? (double)tally.weight / 1e9
				    : NAN);
		json_end(json);
	}
	json_end(json);
}
