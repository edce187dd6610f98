#include "cmd/d8-perf/read/thread-names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	ANCESTORS_MAX = 64,
};

static struct thread_name *find(const struct thread_names *names, uint32_t tid)
{
	const uint32_t place = hash_get(&names->places, tid);

	return place ? &names->all.list[place - 1] : NULL;
}

/* Returns NULL if memory runs out. */
static struct thread_name *find_or_add(struct thread_names *names, uint32_t tid)
{
	if (!hash_get(&names->places, tid) &&
	    !(array_push(&names->all, (struct thread_name){ 0 }) &&
	      hash_set(&names->places, tid, (uint32_t)names->all.count)))
		return NULL;
	return find(names, tid);
}

static void keep_latest(struct timed_name *name,
			const struct perf_record *record)
{
	if (record->time < name->time)
		return;
	name->time = record->time;
	snprintf(name->text, sizeof name->text, "%s", record->comm.name);
}

bool thread_names_add(struct thread_names *names,
		      const struct perf_record *record)
{
	const bool is_fork = record->type == PERF_RECORD_FORK &&
			     record->pid != record->parent;

	if (!is_fork && record->type != PERF_RECORD_COMM)
		return true;

	struct thread_name *name = find_or_add(names, record->tid);

	if (!name)
		return false;
	if (is_fork) {
		name->parent = record->parent;
		return true;
	}
	keep_latest(&name->thread, record);
	/* node renames its main thread, but the program is still node. */
	if (record->comm.is_exec)
		keep_latest(&name->program, record);
	return true;
}

const char *thread_names_process(const struct thread_names *names, uint32_t pid)
{
	const struct thread_name *name = find(names, pid);

	for (int i = 0; name && !*name->program.text && i < ANCESTORS_MAX; i++)
		name = find(names, name->parent);
	if (name && *name->program.text)
		return name->program.text;
	/* It was running before the recording began. */
	name = find(names, pid);
	return name ? name->thread.text : "";
}

const char *thread_names_thread(const struct thread_names *names, uint32_t tid)
{
	const struct thread_name *name = find(names, tid);

	return name && *name->thread.text ? name->thread.text : NULL;
}

const char *thread_names_guess(const struct profile *profile, uint32_t stack)
{
	static const struct {
		const char *function, *thread;
	} starts[] = {
		{ "node::(anonymous namespace)::PlatformWorkerThread",
		  "V8Worker" },
		{ "node::worker::Worker::Run", "WorkerThread" },
		{ "worker", "libuv-worker" },
	};

	for (; stack; stack = profile->stacks.list[stack].caller) {
		const struct profile_function *f =
			&profile->functions
				 .list[profile_leaf_function(profile, stack)];

		for (size_t i = 0; !f->line && i < LENGTH(starts); i++)
			if (!strcmp(profile_string(profile, f->name),
				    starts[i].function))
				return starts[i].thread;
	}
	return NULL;
}

void thread_names_free(struct thread_names *names)
{
	free(names->all.list);
	hash_free(&names->places);
}
