#include "cmd/utrace-gather/gather/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cmd/utrace-gather/csv.h"
#include "cmd/utrace-gather/gather/tracefile.h"
#include "lib/base/message.h"

#define IN_BACKGROUND                                                          \
	"the launcher left its work running in the background; make it wait until the replay ends"

enum {
	FREE_BYTES_MIN = 65536, /* with less, a disk counts as full */
};

PRINTF(2, 3)
static bool reject(struct loop *loop, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(loop->error, sizeof loop->error, format, args);
	va_end(args);
	return false;
}

static bool reject_lost_folder(struct loop *loop, const struct loopset *set)
{
	loop->lost_folder = true;
	return reject(loop,
		      "the files in %s were deleted or moved during the run",
		      set->folder);
}

static int start_launcher(const struct runner *runner, struct child *child,
			  const char *trace_path, const char *csv, int log)
{
	struct strvec argv = { 0 }, env = { 0 };

	strvec_add_all(&argv, runner->launcher->argv.list);
	if (trace_path)
		strvec_add(&argv, "%s", trace_path);
	strvec_add_all(&env, STRINGS("MESA_VK_ABORT_ON_DEVICE_LOSS=1",
				     "MESA_GPU_TRACES=print_csv"));
	strvec_add_all(&env, runner->launcher->env.list);
	strvec_add(&env, "MESA_GPU_TRACEFILE=%s", csv);

	const struct command command = {
		.name = "the command",
		.argv = argv.list,
		.env = env.list,
		.in = STREAM_EMPTY,
		.out = log,
		.err = log,
		.timeout = runner->timeout,
	};
	int status = strvec_check(&argv) || strvec_check(&env) ||
		     child_start(runner->sv, child, &command);

	strvec_free(&argv);
	strvec_free(&env);
	return status;
}

static void wait_for_launcher(const struct runner *runner, struct child *child)
{
	bool is_stopping = false;

	while (child->running) {
		struct event ev =
			monitor_next_event(runner->monitor, NO_DEADLINE);

		if (ev.kind == EVENT_STOP_REQUEST) {
			child_pass_on(child, &ev);
			/*
			 * This loop will be dropped, so kill the launcher after
			 * the grace period even for SIGINT.
			 */
			child_start_grace(child);
		} else if (runner->monitor->fault_time && !is_stopping) {
			/*
			 * After a GPU hang the launcher might never exit by
			 * itself.
			 */
			child_stop(child, SIGTERM);
			is_stopping = true;
		}
	}
}

/* The kernel grants no read lease on a file that is open for writing. */
static bool is_being_written(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return false;
	/*
	 * A writer that breaks the lease would kill us with SIGIO. SIGURG is
	 * ignored by default.
	 */
	fcntl(fd, F_SETSIG, SIGURG);

	bool busy = fcntl(fd, F_SETLEASE, F_RDLCK) && errno == EAGAIN;

	close(fd);
	return busy;
}

static bool is_disk_full(const char *path)
{
	struct statvfs st;

	return !statvfs(path, &st) && st.f_blocks &&
	       (uint64_t)st.f_bavail * st.f_frsize < FREE_BYTES_MIN;
}

static const char *explain_no_file(const struct loopset *set, size_t strays)
{
	struct csv_stats log;

	if (csv_scan(loopset_part(set, LOOP_LOG).text, &log) && log.has_header)
		return "Mesa wrote them to stdout, as it does when it cannot open MESA_GPU_TRACEFILE; is the program in a sandbox?";
	if (strays)
		return IN_BACKGROUND;
	return "the program used no Mesa driver that can write u_trace as CSV, or MESA_GPU_TRACES did not reach it";
}

/* Mesa does not report its write errors, so infer them from the CSV. */
static bool check_csv(struct loop *loop, const struct loopset *set,
		      size_t strays)
{
	const struct loop_path path = loopset_part(set, LOOP_CSV);
	struct csv_stats csv;
	bool exists = csv_scan(path.text, &csv);

	if (!exists && errno != ENOENT)
		return reject(loop, "cannot read %s: %m", path.text);
	if ((csv.is_cut || !csv.events) && is_disk_full(set->folder))
		return reject(loop, "the CSV was cut short: the disk is full");
	if (!exists)
		return reject(loop, "no events were written: %s",
			      explain_no_file(set, strays));
	if (!csv.bytes)
		return reject(
			loop,
			"no events were written: the CSV is empty; MESA_GPU_TRACES did not reach the program, or it skips Mesa's clean-up at exit");
	if (!csv.events && csv.unusable)
		return reject(
			loop,
			"no events were written: no line of the CSV is FRAME,BATCH,TIME,NAME; is MESA_GPU_TRACES still print_csv?");
	if (!csv.events)
		return reject(
			loop,
			"no events were written: the driver has no tracepoints (radeonsi has none), or no frame was finished");
	if (csv.has_nuls)
		warning_partial(
			"%s%zu: the CSV has NUL bytes; did two processes write it at once?",
			set->stem, set->count);
	else if (csv.is_cut)
		warning_partial(
			"%s%zu: the CSV ends inside a row, so its last frames are missing",
			set->stem, set->count);
	return true;
}

bool loop_run(struct loop *loop, const struct runner *runner,
	      const char *trace_path, const struct loopset *set)
{
	const struct loop_path log_path = loopset_part(set, LOOP_LOG);
	int log =
		open(log_path.text,
		     O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
	struct child child;

	*loop = (struct loop){ 0 };
	if (log < 0 && errno == ENOENT)
		return reject_lost_folder(loop, set);
	if (log < 0)
		return reject(loop, "cannot create %s: %m", log_path.text);

	struct tracefile csv;
	const int status =
		tracefile_open(&csv, loopset_part(set, LOOP_CSV).text) ||
		start_launcher(runner, &child, trace_path, csv.name, log);

	close(log);
	if (!status)
		wait_for_launcher(runner, &child);
	tracefile_close(&csv, loopset_part(set, LOOP_CSV).text);
	if (status)
		return reject(loop, "the command did not start");

	const bool interrupted = runner->sv->stop_signal;
	const bool unfinished =
		is_being_written(loopset_part(set, LOOP_CSV).text);
	const size_t strays = supervisor_end_strays(runner->sv);

	loop->ended = clock_now();
	monitor_read(runner->monitor, loop->ended);
	if (interrupted || runner->monitor->fault_time)
		return false;
	if (access(log_path.text, F_OK) && errno == ENOENT)
		return reject_lost_folder(loop, set);
	if (child_failed(&child))
		return reject(loop, "%s %s", child.name,
			      child_ending(&child).text);
	if (strays && unfinished)
		return reject(loop, "the CSV is unfinished: " IN_BACKGROUND);
	if (!check_csv(loop, set, strays))
		return false;
	if (strays)
		warning("%s%zu: ended what the launcher left running",
			set->stem, set->count);
	return true;
}
