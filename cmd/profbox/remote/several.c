#include "cmd/profbox/remote/several.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/profbox/install.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/proc/outcome.h"

struct job {
	const char *target;
	char name[NAME_MAX + 1], folder[PATH_MAX];
	struct child process; /* its output is stderr */
	struct child_output out;
};

static int name_jobs(struct job *jobs, const struct strvec *targets)
{
	for (size_t i = 0; i < targets->count; i++) {
		struct job *job = &jobs[i];

		job->target = targets->list[i];
		snprintf(job->name, sizeof job->name, "%s", job->target);
		for (char *c = job->name; *c; c++)
			if (!isalnum((uint8_t)*c) && !strchr("._@", *c))
				*c = '-';
		for (size_t j = 0; j < i; j++)
			if (!strcmp(job->name, jobs[j].name))
				return fail_usage(
					"%s and %s would share the folder %s",
					jobs[j].target, job->target, job->name);
	}
	return 0;
}

/*
 * "out/x" becomes "NAME/out/x", but "/tmp/x" becomes "/tmp/NAME/x". All jobs
 * share a device or a pipe, so its name must not depend on a job's folder.
 */
static int add_output(struct strvec *argv, const struct job *job,
		      const struct destination *output)
{
	const char *value = output->value, *name = path_base(output->path);
	char path[PATH_MAX];
	int status;

	if (output->is_special)
		status = path_format(path, "%s",
				     *value == '/' ? value : output->path);
	else if (*value == '/' || strstr(value, ".."))
		status = path_format(path, "%.*s%s/%s",
				     (int)(name - output->path), output->path,
				     job->name, name);
	else
		status = path_join(path, job->folder, value);
	if (status)
		return status;
	strvec_add(argv, "%.*s%s", (int)(value - *output->word), *output->word,
		   path);
	return 0;
}

static int build_command(struct strvec *argv, const struct job *job,
			 const struct remote_settings *settings,
			 const struct destinations *outputs,
			 const char *const *arguments)
{
	char self[PATH_MAX];

	if (install_find_self(self))
		return STATUS_FAILURE;
	strvec_add_all(argv, STRINGS(self, "--on", job->target, "--into",
				     job->folder));
	if (settings->chdir)
		strvec_add(argv, "--chdir=%s", settings->chdir);
	if (settings->remote_dir)
		strvec_add(argv, "--remote-dir=%s", settings->remote_dir);
	for (const char *const *word = arguments; *word; word++) {
		const struct destination *output =
			destinations_named_by(outputs, word);

		if (!output)
			strvec_add(argv, "%s", *word);
		else if (add_output(argv, job, output))
			return STATUS_FAILURE;
	}
	return strvec_check(argv);
}

static int start_job(struct supervisor *sv, struct job *job,
		     const char *const *argv)
{
	const struct command command = {
		.name = job->target,
		.argv = argv,
		.in = STREAM_EMPTY,
		.out = child_output_open(&job->out, false),
		.err = STREAM_PIPE,
	};

	if (command.out < 0)
		return fail("cannot create a pipe: %m");

	const int status = supervisor_watch(sv, job->out.fd) ||
			   child_start(sv, &job->process, &command);

	close(command.out);
	return status;
}

static void print_stdout(struct supervisor *sv, struct job *job)
{
	const int fd = job->out.fd;
	bool has_read;

	do {
		has_read = job->out.fd >= 0 && child_output_read(&job->out);
		for (const char *line;
		     (line = child_output_next_line(&job->out));)
			report(stdout, "[%s] %s", job->target, line);
	} while (has_read && !job->process.running);
	if (job->out.fd < 0)
		supervisor_unwatch(sv, fd);
}

/* Each process ends its own run in its own time, so none is ever killed. */
static void serve_event(struct supervisor *sv, struct job *job,
			const struct event *ev)
{
	if (ev->kind == EVENT_STOP_REQUEST && !ev->from_terminal)
		child_signal(&job->process, ev->signal);
	else if (ev->kind == EVENT_LINE && ev->child == &job->process)
		report(stderr, "[%s] %s", job->target, ev->line);
	else if (ev->kind == EVENT_READABLE ? ev->fd == job->out.fd
					    : ev->child == &job->process)
		print_stdout(sv, job);
}

static void wait_for_jobs(struct supervisor *sv, struct job *jobs, size_t count)
{
	for (size_t first = 0; first < count; first++)
		while (jobs[first].process.running) {
			const struct event ev =
				supervisor_next(sv, NO_DEADLINE);

			for (size_t i = 0; i < count; i++)
				serve_event(sv, &jobs[i], &ev);
		}
}

static int report_outcome(const struct supervisor *sv, struct job *jobs,
			  size_t count)
{
	int first = 0;

	for (struct job *job = jobs; job < jobs + count; job++) {
		const int outcome =
			outcome_of_workload(sv, &job->process, true);
		const bool has_folder = rmdir(job->folder) && errno != ENOENT;

		result("%s %s%s%s", job->target,
		       job->process.pid ? child_ending(&job->process).text
					: "was not started",
		       has_folder ? "; its folder is " : "",
		       has_folder ? job->folder : "");
		child_output_close(&job->out);
		first = first ? first : outcome;
	}
	return first;
}

int several_run(struct supervisor *sv, const struct remote_settings *settings,
		const struct destinations *outputs,
		const char *const *arguments)
{
	const size_t count = settings->targets.count;
	struct job *jobs = calloc(count, sizeof *jobs);

	if (!jobs)
		return fail_memory();
	if (name_jobs(jobs, &settings->targets)) {
		free(jobs);
		return STATUS_USAGE;
	}
	for (struct job *job = jobs; job < jobs + count; job++) {
		struct strvec argv = { 0 };

		job->out.fd = -1;
		if (!supervisor_stopping(sv) &&
		    !path_join(job->folder, outputs->base, job->name) &&
		    !build_command(&argv, job, settings, outputs, arguments))
			start_job(sv, job, argv.list);
		strvec_free(&argv);
	}
	wait_for_jobs(sv, jobs, count);

	const int outcome = report_outcome(sv, jobs, count);

	free(jobs);
	return outcome;
}
