#include "cmd/d8-perf/record/recording.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/needs.h"
#include "cmd/d8-perf/read/perffile.h"
#include "cmd/d8-perf/record/perf-args.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

/* Set the folder and the stem from the name that the data file really got. */
static int take_names_from_data(struct recording *r)
{
	char path[PATH_MAX];

	memcpy(path, r->data.path, sizeof path);
	return path_format(r->stem, "%.*s",
			   (int)(strlen(path) - strlen(DATA_EXTENSION)),
			   path) ||
	       path_format(r->folder, "%s", dirname(path));
}

static int prepare(struct recording *r, const struct recording_plan *plan)
{
	struct control *control = &r->workload.control;

	if (outfile_create_new(&r->data, plan->stem, DATA_EXTENSION) ||
	    take_names_from_data(r) ||
	    dump_files_choose_folder(&r->dumps, r->folder, r->stem) ||
	    control_open(control))
		return STATUS_FAILURE;

	const struct engine_request request = {
		.settings = plan->engine_settings,
		.stem = r->stem,
		.dump_folder = r->dumps.folder,
		.is_scoped = plan->sampling->scoped,
		.command_fd = control->command[1],
		.ack_fd = control->ack[0],
	};

	if (engine_build_command(&r->command, plan->engine, &request))
		return STATUS_FAILURE;
	r->workload.argv = r->command.argv.list;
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

static int run_and_save(struct recording *r, const struct recording_plan *plan)
{
	const struct child *child = &r->workload.child;
	int status = backend_record(plan->backend, plan->sampling, &r->workload,
				    &r->data);

	if (!status && access(r->data.part, F_OK))
		status = save_outside_deleted_folder(r);
	dump_files_release_map(&r->dumps, child->pid);
	if (child->timed_out)
		note("%s %s", child->name, child_ending(child).text);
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
	return recording->is_saved ? collect_dumps(recording, plan)
				   : STATUS_FAILURE;
}

void recording_free(struct recording *recording)
{
	engine_command_free(&recording->command);
	outfile_discard(&recording->data);
	summary_free(&recording->summary);
	/* Remove STEM.jit if the run left it empty. */
	if (strcmp(recording->dumps.folder, recording->folder) != 0)
		rmdir(recording->dumps.folder);
}
