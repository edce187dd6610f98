#include "cmd/gil-trace/systrace.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/gil-trace/needs.h"
#include "cmd/gil-trace/report/json.h"
#include "lib/base/message.h"
#include "lib/base/text.h"

#define SYSTRACE_FOLDER "/home/sysTrace/GIL"

/* Seconds allowed for sysTrace_cli, which normally returns at once. */
#define TOOL_TIMEOUT 30

/* sysTrace_cli exits with 0 whatever happens, and answers on stdout. */
struct reply {
	struct child tool;
	bool ok, refused, no_instances;
};

struct systrace {
	struct supervisor *sv;
	const struct gil_settings *settings;
	struct trace_summary summary;
	char tool[PATH_MAX];
	bool may_be_on, acknowledged;
	time_t enabled_at;
};

/* The tool outlasts a first stop request, so that we learn whether tracing is
 * on. */
static int run_tool(struct supervisor *sv, const char *const *argv,
		    struct reply *reply)
{
	const struct command command = {
		.argv = argv,
		/*
		 * With libsysTrace preloaded, the tool itself would be traced.
		 */
		.env = STRINGS("LD_PRELOAD"),
		.tool = true,
		.timeout = TOOL_TIMEOUT,
	};

	*reply = (struct reply){ 0 };
	if (child_start(sv, &reply->tool, &command))
		return STATUS_FAILURE;
	for (const char *line;
	     (line = child_next_line(sv, &reply->tool, true));) {
		reply->ok |= !!strstr(line, "ACK_OK");
		reply->refused |= !!strstr(line, "ACK_FAIL");
		reply->no_instances |=
			!!strstr(line, "No active sysTrace instances");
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

static int enable(struct systrace *systrace)
{
	const struct gil_settings *settings = systrace->settings;
	struct strvec argv = { 0 };
	struct reply reply;

	strvec_add_all(&argv, STRINGS(systrace->tool, "enable", "GIL"));
	if (settings->duration > 0)
		strvec_add(&argv, "duration=%.0f", ceil(settings->duration));
	if (settings->pids.count)
		add_pid_list(&argv, &settings->pids);
	systrace->enabled_at = clock_date();

	int status = strvec_check(&argv) ||
		     run_tool(systrace->sv, argv.list, &reply);

	strvec_free(&argv);
	if (status)
		return status;
	if (reply.no_instances && !reply.ok)
		return SYSTRACE_HAS_NO_INSTANCES;
	/* Even after a refusal, another sysTrace instance may have turned
	 * tracing on. */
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

static int disable(struct systrace *systrace)
{
	struct reply reply;

	if (!systrace->may_be_on)
		return 0;
	systrace->may_be_on = false;
	if (run_tool(systrace->sv, STRINGS(systrace->tool, "disable", "GIL"),
		     &reply))
		return STATUS_FAILURE;
	list_results(systrace, &systrace->summary.files);
	/*
	 * A refusal is expected if tracing was never on, or the programs ended.
	 */
	if (!systrace->acknowledged || reply.no_instances)
		return 0;
	return check_reply(&reply, "disable");
}

/*
 * Watch for the exits of all targets or of none. Returns how many are watched.
 */
static size_t follow_targets(struct supervisor *sv, const struct pids *targets,
			     struct child *followed)
{
	bool all_visible = true;

	/* sysTrace may know a process that our pid namespace does not. */
	for (size_t i = 0; i < targets->count; i++) {
		if (process_start_time(targets->list[i]) < 0) {
			warning("process %d is not visible from here, but is passed on to sysTrace",
				targets->list[i]);
			all_visible = false;
		}
	}
	for (size_t i = 0; all_visible && i < targets->count; i++)
		all_visible = !child_follow(sv, &followed[i], "target",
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

static void wait_for_end(struct systrace *systrace,
			 const struct child *followed, size_t count)
{
	const double duration = systrace->settings->duration;
	const int64_t start = clock_now();
	const int64_t deadline =
		duration > 0 ? deadline_in(duration) : NO_DEADLINE;
	const char *cause = NULL;

	if (duration > 0)
		note("tracing for %g s", duration);
	else
		note("tracing until Ctrl-C");
	while (!cause) {
		if (systrace->sv->stop_signal)
			cause = "signal";
		else if (all_ended(followed, count))
			cause = "exit";
		else if (supervisor_next(systrace->sv, deadline).kind ==
			 EVENT_DEADLINE)
			cause = "duration";
	}
	systrace->summary.stopped_by = cause;
	systrace->summary.wall_s = seconds_between(start, clock_now());
}

static int trace(struct systrace *systrace, struct child *followed,
		 struct json *json)
{
	const struct pids *pids = &systrace->settings->pids;
	const struct trace_summary *summary = &systrace->summary;
	FILE *out = json_report_stream(json);
	int status = enable(systrace);

	if (status) {
		disable(systrace);
		return status;
	}
	note("backend: systrace (%s)", systrace->tool);
	wait_for_end(systrace, followed,
		     follow_targets(systrace->sv, pids, followed));
	status = disable(systrace);
	if (!status)
		report(out,
		       "traced for %.1f s; sysTrace writes to " SYSTRACE_FOLDER,
		       summary->wall_s);
	for (size_t i = 0; i < summary->files.count; i++)
		report(out, "trace: %s", summary->files.list[i]);
	gil_json_begin(json, "systrace", pids, summary);
	return json_finish(json, status);
}

int systrace_trace(struct supervisor *sv, const struct gil_settings *settings,
		   struct json *json)
{
	struct systrace systrace = { .sv = sv, .settings = settings };
	struct problem problem;

	if (!is_root(sv, &problem) || !find_systrace(systrace.tool, &problem))
		return problem_fail(&problem);

	struct child *followed =
		calloc(settings->pids.count + 1, sizeof *followed);

	if (!followed)
		return fail_memory();

	int status = trace(&systrace, followed, json);

	for (size_t i = 0; i < settings->pids.count; i++)
		child_unfollow(sv, &followed[i]);
	free(followed);
	strvec_free(&systrace.summary.files);
	return status;
}
