#include "cmd/gil-trace/record/children.h"

#include <unistd.h>

#include "cmd/gil-trace/record/lifecycle.h"
#include "cmd/gil-trace/record/setup.h"

enum {
	/* Each pass over /proc finds at least one more generation. */
	PASSES_MAX = 32,
};

/*
 * Add the processes whose parent is in the family, and return whether there
 * were any. We are left out ourselves, for --pid may name our own shell.
 */
static bool add_generation(struct pids *family)
{
	const size_t known = family->count;
	struct pids all = { 0 };

	process_list(&all);
	for (size_t i = 0; i < all.count; i++) {
		const pid_t pid = all.list[i];

		if (pid != getpid() && !pids_contain(family, pid) &&
		    pids_contain(family, process_parent(pid)))
			pids_add(family, pid);
	}
	pids_free(&all);
	return family->count > known;
}

static bool is_python(pid_t pid)
{
	struct image image;

	return image_read(&image, pid) && image.python.found;
}

bool children_include_python(pid_t pid)
{
	struct pids family = { 0 };
	size_t next = 1;
	bool found = false;

	pids_add(&family, pid);
	for (int pass = 0;
	     !found && pass < PASSES_MAX && add_generation(&family); pass++)
		while (!found && next < family.count)
			found = is_python(family.list[next++]);
	pids_free(&family);
	return found;
}

/* The processes that we started to follow in the last pass, and in this one. */
struct followed {
	struct pids before, now;
};

/*
 * A fork copies the events at its start, but is recorded at its end. So a child
 * that is known from that record may lack them, if its parent has only just got
 * them. Returns false for a Python that cannot be traced.
 */
static bool attach_child(struct targets *targets, struct probes *probes,
			 struct followed *followed, pid_t pid,
			 struct problem *problem)
{
	lifecycle_drain(targets, probes, clock_now());
	if (process_start_time(pid) < 0)
		return true;
	if (!targets_find(targets, pid))
		pids_add(&followed->now, pid);
	else if (!pids_contain(&followed->before, process_parent(pid)))
		return true;
	return setup_running(targets, probes, pid, false, problem) ||
	       !is_python(pid);
}

/* A process may fork until we follow it, so a pass that follows one repeats. */
bool children_attach(struct targets *targets, struct probes *probes,
		     struct problem *problem)
{
	struct pids family = { 0 };
	struct followed followed = { 0 };

	for (const struct target *t = targets->first; t; t = t->next) {
		pids_add(&family, t->pid);
		pids_add(&followed.before, t->pid);
	}

	size_t next = family.count;

	for (int pass = 0; pass < PASSES_MAX && followed.before.count &&
			   add_generation(&family);
	     pass++) {
		while (next < family.count)
			if (!attach_child(targets, probes, &followed,
					  family.list[next++], problem))
				targets_count_untraced(targets, problem);
		pids_free(&followed.before);
		followed = (struct followed){ .before = followed.now };
	}
	pids_free(&followed.before);
	pids_free(&family);
	return targets->stats->processes.rows.count || !targets->untraced;
}
