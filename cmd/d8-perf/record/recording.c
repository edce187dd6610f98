#include "cmd/d8-perf/record/recording.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/read/process-names.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/read/tick-input.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "cmd/d8-perf/record/ticks.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Set the folder and the stem from the name that the data file really got. */
static int take_names_from_data(struct recording *r)
{
	char path[PATH_MAX];

	memcpy(path, r->data.path, sizeof path);
	recording_stem(r->stem, path);
	return path_format(r->folder, "%s", dirname(path));
}

/* The logs hold the text of every script, so their folder is private. */
static int make_log_folder(struct recording *r)
{
	char *folder = r->dumps.folder;

	return path_format(folder, "%s" LOGS_EXTENSION, r->stem) ||
	       (mkdir(folder, S_IRWXU) && fail("cannot create %s: %m", folder));
}

static int prepare(struct recording *r, const struct recording_plan *plan)
{
	struct control *control = &r->workload.control;
	const bool has_ticks = plan->backend->kind == BACKEND_ENGINE;

	if (outfile_create_new(&r->data, plan->stem,
			       has_ticks ? TICKS_EXTENSION : DATA_EXTENSION) ||
	    take_names_from_data(r) ||
	    (has_ticks ? make_log_folder(r)
		       : dump_files_choose_folder(&r->dumps, r->folder,
						  r->stem)) ||
	    control_open(control))
		return STATUS_FAILURE;

	const struct engine_request request = {
		.settings = plan->engine_settings,
		.stem = r->stem,
		.dump_folder = r->dumps.folder,
		.tick_interval_us =
			has_ticks ? ticks_interval(plan->sampling) : 0,
		.follows_children = !plan->sampling->no_inherit,
		.is_scoped = plan->sampling->scoped,
		.command_fd = control->command[1],
		.ack_fd = control->ack[0],
	};

	if (engine_build_command(&r->command, plan->engine, &request))
		return STATUS_FAILURE;
	r->workload.argv = r->command.argv.list;
	r->workload.env = r->command.preload.env.list;
	r->dumps.engine_dumps_to_cwd = r->command.dumps_to_cwd;
	r->dumps.engine_takes_map_path = r->command.has_map_path;
	return 0;
}

/*
 * The output folder was deleted during the run. Committing the data file saves
 * it elsewhere, and the other files then go beside it.
 */
static int save_outside_deleted_folder(struct recording *r)
{
	if (outfile_commit(&r->data))
		return STATUS_FAILURE;
	r->dumps.folder_was_deleted = true;
	return take_names_from_data(r) ||
	       dump_files_make_own_folder(&r->dumps, r->stem);
}

static int check_and_commit(struct recording *r)
{
	const bool is_committed = r->dumps.folder_was_deleted;
	const char *fault = summary_read(
		is_committed ? r->data.path : r->data.part, &r->summary);
	struct problem problem;

	if (!fault)
		return is_committed ? 0 : outfile_commit(&r->data);
	r->summary.readable = false;
	if (!may_sample(&problem))
		return problem_fail(&problem);
	return fail("the recording ended, but %s is %s", r->data.path, fault);
}

/* The folder of the logs can be removed only if V8 wrote none. */
static int save_ticks(struct recording *r, const struct backend *backend,
		      int status)
{
	const char *name = r->workload.child.name;
	const bool is_empty = !rmdir(r->dumps.folder);

	if (!is_empty && errno == ENOENT)
		return fail(
			"%s was deleted during the run, and the samples with it",
			r->dumps.folder);
	if (!is_empty && status)
		outfile_abandon(&r->data);
	if (!is_empty || status)
		return status || outfile_commit(&r->data);
	fail("%s ran no d8 or node, so V8 took no samples", name);
	return backend->refusal.remedy ? problem_fail(&backend->refusal)
				       : STATUS_FAILURE;
}

static int run_and_save(struct recording *r, const struct recording_plan *plan)
{
	const struct child *child = &r->workload.child;
	int status = backend_record(plan->backend, plan->sampling, &r->workload,
				    &r->data);

	if (child->timed_out)
		note("%s %s", child->name, child_ending(child).text);
	if (plan->backend->kind == BACKEND_ENGINE)
		return save_ticks(r, plan->backend, status);
	if (!status && access(r->data.part, F_OK))
		status = save_outside_deleted_folder(r);
	dump_files_release_map(&r->dumps, child->pid);
	if (!status && !check_and_commit(r))
		return 0;
	if (child->pid) {
		dump_files_collect_map(&r->dumps, child->pid);
		outfile_abandon(&r->data);
	}
	return STATUS_FAILURE;
}

static int collect_dumps(struct recording *r, const struct recording_plan *plan)
{
	const bool is_system_wide =
		perf_args_traits(plan->sampling->perf_args.list) &
		PERF_SEES_OTHERS;
	const int status =
		dump_files_collect(&r->dumps, r->workload.child.pid,
				   r->data.path, &r->summary, is_system_wide);

	if (!r->summary.opaque && !r->summary.dumps.count &&
	    plan->engine->has_dump)
		warning_partial(
			"%s wrote no jitdump, so only a perf map can name its JavaScript",
			r->workload.child.name);
	return status;
}

static int collect(struct recording *r, const struct recording_plan *plan)
{
	const bool has_dumps = plan->backend->kind != BACKEND_ENGINE;
	struct process_names nodes = { 0 };
	int status = has_dumps && collect_dumps(r, plan);

	process_names_read(&nodes, r->stem);
	r->has_node = nodes.pids.count;
	for (size_t i = 0; has_dumps && i < nodes.pids.count; i++)
		status |= dump_files_copy_map(&r->dumps,
					      (pid_t)nodes.pids.list[i]);
	process_names_free(&nodes);
	/* A native program may run no JavaScript, so its report is whole. */
	if (has_dumps && !r->has_node && !plan->engine->has_dump)
		(plan->engine->launch.is_script ? warning_partial : warning)(
			"%s is not d8 or node and was not seen to start a node, so no JavaScript is named",
			r->workload.child.name);
	return status;
}

int recording_make(struct recording *recording, struct supervisor *sv,
		   const struct recording_plan *plan)
{
	*recording = (struct recording){
		.workload = { sv, .timeout = plan->timeout,
			      .is_scoped = plan->sampling->scoped,
			      .takes_descriptors = plan->is_last_run,
			      .control = CONTROL_CLOSED,
			      .dumps = &recording->dumps },
		.dumps.map_fd = -1,
	};
	recording->is_saved =
		!prepare(recording, plan) && !run_and_save(recording, plan);
	control_close(&recording->workload.control);
	return recording->is_saved ? collect(recording, plan) : STATUS_FAILURE;
}

void recording_free(struct recording *recording)
{
	engine_command_free(&recording->command);
	outfile_discard(&recording->data);
	summary_free(&recording->summary);
	/* Remove STEM.jit or STEM.logs if the run left it empty. */
	if (strcmp(recording->dumps.folder, recording->folder) != 0)
		rmdir(recording->dumps.folder);
}
