/* The backend that drives sysTrace_cli. */

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/gil-trace/needs.h"
#include "cmd/gil-trace/settings.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

#define SYSTRACE_FOLDER "/home/sysTrace/GIL"

/* Seconds for a command that ought to return at once. */
#define PATIENCE 30

/* The tool exits with 0 whatever happens. These are the answers on stdout. */
struct reply {
	struct child tool;
	bool ok, refused, no_instances;
};

struct systrace {
	char tool[PATH_MAX];
	bool may_be_on, acknowledged;
	time_t enabled_at;
};

/* A first stop request lets it finish, so that we know where we stand. */
static int ask(struct supervisor *sv, const char *const *argv,
	       struct reply *reply)
{
	const struct command command = {
		.argv = argv,
		/* Or the tool would itself become an instance to trace. */
		.env = STRINGS("LD_PRELOAD"),
		.tool = true,
		.timeout = PATIENCE,
	};

	*reply = (struct reply){ 0 };
	if (child_start(sv, &reply->tool, &command))
		return STATUS_FAILURE;
	while (reply->tool.running) {
		struct event ev = supervisor_next(sv, NO_DEADLINE);

		if (ev.repeated)
			child_kill(&reply->tool);
		if (ev.kind != EVENT_LINE)
			continue;
		reply->ok |= !!strstr(ev.line, "ACK_OK");
		reply->refused |= !!strstr(ev.line, "ACK_FAIL");
		reply->no_instances |=
			!!strstr(ev.line, "No active sysTrace instances");
	}
	return 0;
}

static int check_reply(const struct reply *reply, const char *verb)
{
	if (child_failed(&reply->tool))
		fail("cannot %s GIL tracing: sysTrace_cli %s", verb,
		     child_ending(&reply->tool).text);
	else if (reply->refused)
		fail("cannot %s GIL tracing: sysTrace answered ACK_FAIL", verb);
	else if (!reply->ok)
		fail("cannot %s GIL tracing: sysTrace_cli gave no acknowledgement",
		     verb);
	else
		return 0;
	child_output_print_tail(&reply->tool.output);
	return STATUS_FAILURE;
}

static void add_pid_list(struct strvec *argv, const struct pids *pids)
{
	char *list = calloc(pids->count, sizeof ",4194304"), *end = list;

	argv->failed |= !list;
	if (!list)
		return;
	for (size_t i = 0; i < pids->count; i++)
		end += sprintf(end, "%s%d", i ? "," : "", pids->list[i]);
	strvec_add(argv, "pid=%s", list);
	free(list);
}

static int enable(struct systrace *systrace, struct gil_run *run)
{
	struct strvec argv = { 0 };
	struct reply reply;

	strvec_add_all(&argv, STRINGS(systrace->tool, "enable", "GIL"));
	if (run->settings.duration > 0)
		strvec_add(&argv, "duration=%.0f",
			   ceil(run->settings.duration));
	if (run->targets.count)
		add_pid_list(&argv, &run->targets);
	systrace->enabled_at = clock_date();

	int status = strvec_check(&argv) || ask(&run->sv, argv.list, &reply);

	strvec_free(&argv);
	if (status)
		return status;
	if (reply.no_instances && !reply.ok)
		return SYSTRACE_HAS_NO_INSTANCES;
	/* One instance may have agreed where another refused. */
	systrace->may_be_on = true;
	systrace->acknowledged = reply.ok;
	return check_reply(&reply, "enable");
}

static void list_results(const struct systrace *systrace, struct strvec *files)
{
	DIR *folder = opendir(SYSTRACE_FOLDER);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		struct stat st;

		if (starts_with(entry->d_name, "GIL_") &&
		    !fstatat(dirfd(folder), entry->d_name, &st, 0) &&
		    /* Files are stamped by a coarser clock than ours. */
		    st.st_mtime >= systrace->enabled_at - 1)
			strvec_add(files, SYSTRACE_FOLDER "/%s", entry->d_name);
	}
	closedir(folder);
}

static int disable(struct systrace *systrace, struct gil_run *run)
{
	struct reply reply;

	if (!systrace->may_be_on)
		return 0;
	systrace->may_be_on = false;
	if (ask(&run->sv, STRINGS(systrace->tool, "disable", "GIL"), &reply))
		return STATUS_FAILURE;
	list_results(systrace, &run->files);
	/* If nothing was on, or its programs are gone, a refusal is no news. */
	if (!systrace->acknowledged || reply.no_instances)
		return 0;
	return check_reply(&reply, "disable");
}

/* The number of targets whose exit we will hear of: all of them, or none. */
static size_t follow_targets(struct gil_run *run, struct child *followed)
{
	const struct pids *targets = &run->targets;
	bool all_visible = true;

	/* sysTrace may know a process that our pid namespace does not. */
	for (size_t i = 0; i < targets->count; i++) {
		if (process_start_time(targets->list[i]) < 0) {
			warning("no process %d is visible from here",
				targets->list[i]);
			all_visible = false;
		}
	}
	for (size_t i = 0; all_visible && i < targets->count; i++)
		all_visible = !child_follow(&run->sv, &followed[i], "target",
					    targets->list[i]);
	return all_visible ? targets->count : 0;
}

static bool all_ended(const struct child *followed, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (followed[i].running)
			return false;
	return count;
}

static void wait_for_end(struct gil_run *run, const struct child *followed,
			 size_t count)
{
	const double duration = run->settings.duration;
	const int64_t start = clock_now();
	const int64_t deadline =
		duration > 0 ? deadline_in(duration) : NO_DEADLINE;
	const char *cause = NULL;

	if (duration > 0)
		note("tracing for %g s", duration);
	else
		note("tracing until Ctrl-C");
	while (!cause) {
		if (run->sv.stop_signal)
			cause = "signal";
		else if (all_ended(followed, count))
			cause = "exit";
		else if (supervisor_next(&run->sv, deadline).kind ==
			 EVENT_DEADLINE)
			cause = "duration";
	}
	run->stopped_by = cause;
	run->wall_s = seconds_between(start, clock_now());
}

static int trace(struct systrace *systrace, struct gil_run *run,
		 struct child *followed)
{
	FILE *out = json_report_stream(&run->json);
	int status = enable(systrace, run);

	if (status) {
		disable(systrace, run);
		return status;
	}
	note("backend: systrace (%s)", systrace->tool);
	wait_for_end(run, followed, follow_targets(run, followed));
	status = disable(systrace, run);
	if (!status)
		report(out,
		       "traced for %.1f s; sysTrace writes to " SYSTRACE_FOLDER,
		       run->wall_s);
	for (size_t i = 0; i < run->files.count; i++)
		report(out, "trace: %s", run->files.list[i]);
	run_begin_json(run, "systrace");
	return json_finish(&run->json, status);
}

int systrace_trace(struct gil_run *run)
{
	struct systrace systrace = { .may_be_on = false };
	struct problem problem;

	if (!is_root(&run->sv, &problem) ||
	    !find_systrace(systrace.tool, &problem))
		return problem_fail(&problem);

	struct child *followed =
		calloc(run->targets.count + 1, sizeof *followed);

	if (!followed)
		return fail_memory();

	int status = trace(&systrace, run, followed);

	for (size_t i = 0; i < run->targets.count; i++)
		child_unfollow(&run->sv, &followed[i]);
	free(followed);
	return status;
}
