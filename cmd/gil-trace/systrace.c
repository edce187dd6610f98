#include "cmd/gil-trace/systrace.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/gil-trace/needs.h"
#include "lib/message.h"
#include "lib/text.h"

/* Seconds for a command that ought to return at once. */
#define PATIENCE 30

/* The tool exits with 0 whatever happens. These are the answers on stdout. */
struct reply {
	struct child tool;
	bool ok, refused, no_instances;
};

int systrace_open(struct systrace *systrace, struct gil_run *run)
{
	struct lack lack;

	*systrace = (struct systrace){ 0 };
	return is_root(&run->sv, &lack) && find_systrace(systrace->tool, &lack)
		       ? 0
		       : lack_fail(&lack);
}

/* A first stop request lets it finish, so that we know where we stand. */
static int ask(struct supervisor *sv, const char *const *argv,
	       struct reply *reply)
{
	const struct command command = {
		.argv = argv,
		/* Or the tool would itself become an instance to trace. */
		.env = WORDS("LD_PRELOAD"),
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
	output_print_tail(&reply->tool.output);
	return STATUS_FAILURE;
}

static void add_pid_list(struct words *argv, const struct pids *pids)
{
	char *list = calloc(pids->count, sizeof ",4194304"), *end = list;

	argv->failed |= !list;
	if (!list)
		return;
	for (size_t i = 0; i < pids->count; i++)
		end += sprintf(end, "%s%d", i ? "," : "", pids->list[i]);
	words_add(argv, "pid=%s", list);
	free(list);
}

int systrace_enable(struct systrace *systrace, struct gil_run *run)
{
	struct words argv = { 0 };
	struct reply reply;

	words_add_all(&argv, WORDS(systrace->tool, "enable", "GIL"));
	if (run->settings.duration > 0)
		words_add(&argv, "duration=%.0f", ceil(run->settings.duration));
	if (run->targets.count)
		add_pid_list(&argv, &run->targets);
	systrace->enabled_at = clock_date();

	int status = words_check(&argv) || ask(&run->sv, argv.list, &reply);

	words_free(&argv);
	if (status)
		return status;
	if (reply.no_instances && !reply.ok)
		return fail(
			"No active sysTrace instances; start the program with LD_PRELOAD=libsysTrace.so");
	/* One instance may have agreed where another refused. */
	systrace->may_be_on = true;
	systrace->acknowledged = reply.ok;
	return check_reply(&reply, "enable");
}

static void list_results(const struct systrace *systrace, struct words *files)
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
			words_add(files, SYSTRACE_FOLDER "/%s", entry->d_name);
	}
	closedir(folder);
}

int systrace_disable(struct systrace *systrace, struct gil_run *run)
{
	struct reply reply;

	if (!systrace->may_be_on)
		return 0;
	systrace->may_be_on = false;
	if (ask(&run->sv, WORDS(systrace->tool, "disable", "GIL"), &reply))
		return STATUS_FAILURE;
	list_results(systrace, &run->files);
	/* If nothing was on, or its programs are gone, a refusal is no news. */
	if (!systrace->acknowledged || reply.no_instances)
		return 0;
	return check_reply(&reply, "disable");
}
