/* The targets, and how each comes to be traced. */
#include "cmd/gil-trace/record/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "cmd/gil-trace/needs.h"
#include "lib/base/message.h"

/*
 * Seconds between ticks, each of which may take the target's processor for a
 * moment. None is a multiple of Python's 5 ms turns. Breakpoints have to be set
 * anew after an exec, well within the start-up of Python.
 */
static const double ticks[METHODS] = {
	[METHOD_UPROBE] = 0.009,
	[METHOD_BREAKPOINT] = 0.003,
	[METHOD_SAMPLE] = 0.002,
};

enum {
	WARNINGS_MAX = 5,
	LIBC_SEARCH_SHARE =
		10, /* we rest this many times as long as one took */
};

bool tracer_open(struct tracer *tracer, enum method method, bool names,
		 struct timeline *timeline, struct problem *problem)
{
	*tracer = (struct tracer){ .method = method, .names = names };
	ledger_open(&tracer->ledger, timeline, method == METHOD_SAMPLE,
		    clock_now());
	process_list(&tracer->seen);
	return method == METHOD_SAMPLE ||
	       probes_open(&tracer->probes, method) ||
	       explain_refusal(method, problem);
}

struct target *tracer_find(struct tracer *tracer, pid_t pid)
{
	struct target *target = tracer->targets;

	while (target && (target->pid != pid || target->gone))
		target = target->next;
	return target;
}

struct target *tracer_add(struct tracer *tracer, pid_t pid)
{
	struct target *target = calloc(1, sizeof *target);

	if (!target)
		return NULL;
	target->pid = pid;
	target->next = tracer->targets;
	tracer->targets = target;
	return target;
}

void target_begin(struct tracer *tracer, struct target *target, int64_t time)
{
	const struct python *python = &target->image.python;
	struct account *account =
		ledger_add_account(&tracer->ledger, target->pid, time);

	if (!account)
		return;
	account->minor = python->minor;
	account->free_threaded = python->free_threaded;
	account->unknown_layout = !python->has_layout;
	if (account->unknown_layout)
		target->peek = (struct peek){ python, target->pid, -1 };
	else
		account->blind =
			!peek_open(&target->peek, python, target->pid) &&
			errno == EACCES;
	if (!process_describe(target->pid, account->command,
			      sizeof account->command))
		snprintf(account->command, sizeof account->command, "%.127s",
			 target->image.program.path);
	target->account = account;
	target->cond_distance = image_cond_distance(&target->image);
	target->last_look = clock_now();
}

static bool explain_missing_libc(pid_t pid, struct problem *problem)
{
	return problem_set(
		problem, "try --method sample",
		"process %d has no pthread_cond_signal that we can find", pid);
}

static void count_missed(struct tracer *tracer, const struct problem *problem)
{
	if (tracer->missed++ < WARNINGS_MAX)
		problem_warn(problem);
}

/* Whether we looked for its C library to the end, and heard nothing of it. */
static bool never_found_libc(const struct target *target)
{
	return !target->gone && !target->settled && target->next_libc_search &&
	       !(target->account && target->account->threads);
}

void target_end(struct tracer *tracer, struct target *target, int64_t time,
		bool may_forget)
{
	struct problem problem;

	if (never_found_libc(target)) {
		explain_missing_libc(target->pid, &problem);
		count_missed(tracer, &problem);
	}
	/* A sample between a fork and its exec shows the parent's GIL. */
	if (target->account && tracer->ledger.sampled && !target->attached &&
	    !target->account->threads)
		target->account->gils[0].known = false;
	if (target->account)
		ledger_end_account(&tracer->ledger, target->account, time,
				   may_forget);
	target->account = NULL;
	target->gone = true;
	peek_close(&target->peek);
}

static bool place_probes(struct tracer *tracer, struct target *target,
			 struct problem *problem)
{
	const struct events *old = target->events;
	struct site site;

	if (!image_find_site(&target->image, target->pid, &site))
		return explain_missing_libc(target->pid, problem);

	const bool inherited =
		old && old->device == site.device && old->inode == site.inode;
	struct events *events =
		inherited ? NULL
			  : probes_attach(&tracer->probes, target->pid, &site);
	const bool placed =
		inherited || events || explain_refusal(tracer->method, problem);

	close(site.fd);
	if (events) {
		events_release(target->events);
		target->events = events;
		if (target->account && !target->account->events)
			target->account->started =
				target->account->gils[0].since = events->since;
	}
	return placed;
}

/* Get a Python traced. */
static bool settle(struct tracer *tracer, struct target *target,
		   struct problem *problem)
{
	const struct python *python = &target->image.python;

	target->settled = true;
	if (python->obstacle)
		return problem_set(
			problem, "it is left alone",
			"process %d is a Python that we cannot trace: %s",
			target->pid, python->obstacle);
	if (tracer->method == METHOD_SAMPLE && !python->has_layout)
		return problem_set(
			problem,
			"use --method uprobe or breakpoint, or a newer profbox",
			"cannot sample process %d: the memory layout of its Python 3.%d is unknown",
			target->pid, python->minor);
	if (tracer->method != METHOD_SAMPLE &&
	    !place_probes(tracer, target, problem))
		return false;
	if (!target->account)
		target_begin(tracer, target, clock_now());
	if (!target->account)
		return problem_set(problem, "free some", "out of memory");
	target->cond_distance = image_cond_distance(&target->image);
	errno = EACCES;
	return tracer->method != METHOD_SAMPLE || !target->account->blind ||
	       explain_refusal(METHOD_SAMPLE, problem);
}

bool tracer_attach(struct tracer *tracer, pid_t pid, struct problem *problem)
{
	struct target *target = tracer_add(tracer, pid);

	if (!target)
		return problem_set(problem, "free some", "out of memory");
	target->attached = true;
	/* Listen first, or an exec in between would go unnoticed. */
	if ((tracer->method == METHOD_SAMPLE ||
	     probes_follow(&tracer->probes, pid) ||
	     explain_refusal(tracer->method, problem)) &&
	    examine_process(pid, &target->image, problem) &&
	    settle(tracer, target, problem))
		return true;
	target_end(tracer, target, 0, true);
	return false;
}

bool tracer_adopt(struct tracer *tracer, pid_t pid, struct problem *problem)
{
	struct target *target = tracer_add(tracer, pid);
	struct site site;

	if (!target)
		return problem_set(problem, "free some", "out of memory");
	if (tracer->method == METHOD_SAMPLE)
		return true;
	if (!probes_follow(&tracer->probes, pid))
		return explain_refusal(tracer->method, problem);
	if (tracer->method == METHOD_BREAKPOINT || !image_guess_site(&site))
		return true;
	target->events = probes_attach(&tracer->probes, pid, &site);

	const bool placed =
		target->events || explain_refusal(tracer->method, problem);

	close(site.fd);
	return placed;
}

/* The loader maps libc before anything can take a GIL, however slow it is. */
static bool has_mapped_libc(struct target *target)
{
	if (clock_now() < target->next_libc_search)
		return false;

	const int64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID);
	struct site site;

	if (image_find_site(&target->image, target->pid, &site)) {
		close(site.fd);
		return true;
	}
	target->next_libc_search =
		clock_now() +
		LIBC_SEARCH_SHARE *
			(clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
	return false;
}

static bool is_ripe(const struct tracer *tracer, struct target *target)
{
	const struct image *image = &target->image;

	return !target->gone && !target->settled && image->python.found &&
	       (image->python.obstacle || image->is_static ||
		tracer->method == METHOD_SAMPLE || has_mapped_libc(target));
}

static void settle_newcomers(struct tracer *tracer)
{
	for (struct target *target = tracer->targets; target;
	     target = target->next) {
		struct problem problem;

		if (!is_ripe(tracer, target) ||
		    settle(tracer, target, &problem))
			continue;
		if (target->account && !target->account->events) {
			ledger_end_account(&tracer->ledger, target->account, 0,
					   true);
			target->account = NULL;
		}
		if (process_start_time(target->pid) >= 0)
			count_missed(tracer, &problem);
	}
}

static void free_the_gone(struct tracer *tracer)
{
	for (struct target **link = &tracer->targets, *target;
	     (target = *link);) {
		if (target->gone) {
			*link = target->next;
			events_release(target->events);
			free(target);
		} else {
			link = &target->next;
		}
	}
}

int64_t tracer_tick(struct tracer *tracer)
{
	const int64_t start = clock_now();

	for (struct target *target = tracer->targets; target;
	     target = target->next)
		if (target->account)
			target_look(tracer, target);

	/* With many targets, looks must not take over; nor may the rings fill.
	 */
	const int64_t pause =
		earlier_of(10 * (clock_now() - start), NS_PER_SECOND / 100);

	if (tracer->method == METHOD_SAMPLE)
		tracer_scan(tracer);
	else
		tracer_drain(tracer, clock_now());
	tracer_call_roll(tracer);
	settle_newcomers(tracer);
	free_the_gone(tracer);
	return deadline_in(ticks[tracer->method]) + pause;
}

bool tracer_is_idle(const struct tracer *tracer)
{
	const struct target *target = tracer->targets;

	/* A daemon that a Python has left behind is nothing to wait for. */
	while (target && !target->attached && !target->image.python.found)
		target = target->next;
	return !target;
}

void tracer_finish(struct tracer *tracer)
{
	for (struct target *target = tracer->targets; target;
	     target = target->next)
		if (target->account)
			target_name_threads(target);

	const int64_t now = clock_now();

	tracer_drain(tracer, now);
	if (rings_hide_loss(&tracer->probes.rings))
		ledger_lose(&tracer->ledger, 1);
	for (struct target *target = tracer->targets; target;
	     target = target->next)
		target_end(tracer, target,
			   tracer->ledger.sampled ? target->last_look : now,
			   !target->attached);
	free_the_gone(tracer);
}

void tracer_close(struct tracer *tracer)
{
	for (struct target *target = tracer->targets; target;
	     target = target->next) {
		target->gone = true;
		peek_close(&target->peek);
	}
	free_the_gone(tracer);
	probes_close(&tracer->probes);
	ledger_free(&tracer->ledger);
	pids_free(&tracer->seen);
}
