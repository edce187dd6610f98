#include "cmd/d8-perf/attach/jit-files.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/attach/procfs.h"
#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/record/dump-files.h"
#include "cmd/d8-perf/record/sampler.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* Returns the pid in a path that ends in "/PREFIX" PID "SUFFIX", or 0. */
static uint32_t pid_in_name(const char *path, const char *prefix,
			    const char *suffix)
{
	const char *rest = path_base(path);
	uint64_t pid;

	if (!starts_with(rest, prefix))
		return 0;
	rest += strlen(prefix);
	/* " (deleted)" may follow. */
	return scan_number(&rest, PID_LIMIT, &pid) && starts_with(rest, suffix)
		       ? (uint32_t)pid
		       : 0;
}

/* NSpid lists a pid for each namespace, the innermost last. */
static uint32_t find_own_pid(pid_t pid)
{
	const struct status_value pids = proc_read_status(pid, "\nNSpid:");
	const char *last = strrchr(pids.text, '\t');
	const pid_t own = last ? pid_parse(last + 1) : 0;

	return (uint32_t)(own ? own : pid);
}

bool jit_files_open(struct jit_files *files, pid_t pid)
{
	const struct proc_path fds = proc_path(pid, "fd");
	DIR *folder = opendir(fds.text);
	struct descriptor d;
	char path[PATH_MAX];

	*files = (struct jit_files){ -1, -1, find_own_pid(pid) };
	while (proc_next_descriptor(folder, &d) &&
	       !path_format(path, "%s/%s", fds.text, d.number)) {
		/* A child may have inherited its parent's, so check the pid. */
		if (files->dump_fd < 0 &&
		    pid_in_name(d.link, "jit-", ".dump") == files->own_pid)
			files->dump_fd = open_plain(path);
		if (files->map_fd < 0 &&
		    pid_in_name(d.link, "perf-", ".map") == files->own_pid)
			files->map_fd = open_plain(path);
	}
	if (folder)
		closedir(folder);
	return files->dump_fd >= 0 || files->map_fd >= 0;
}

void jit_files_close(const struct jit_files *files)
{
	if (files->dump_fd >= 0)
		close(files->dump_fd);
	if (files->map_fd >= 0)
		close(files->map_fd);
}

/* Write a COMM or an MMAP record. Its time is 0, before every sample. */
static void write_record(FILE *out, uint32_t type, pid_t pid, pid_t tid,
			 const struct mapping *mapping, const char *name)
{
	static const char padding[sizeof(uint64_t)];
	const uint32_t ids[] = { (uint32_t)pid, (uint32_t)tid };
	const size_t length = strlen(name);
	const size_t padded = (length + sizeof padding) & -sizeof padding;
	const size_t place_size = mapping ? 3 * sizeof(uint64_t) : 0;
	const struct perf_event_header head = {
		type, PERF_RECORD_MISC_USER,
		(uint16_t)(sizeof head + 2 * sizeof ids + place_size + padded +
			   sizeof(uint64_t))
	};

	fwrite(&head, sizeof head, 1, out);
	fwrite(ids, sizeof ids, 1, out);
	if (mapping)
		fwrite((uint64_t[]){ mapping->start,
				     mapping->end - mapping->start,
				     mapping->offset },
		       place_size, 1, out);
	fputs(name, out);
	fwrite(padding, padded - length, 1, out);
	fwrite(ids, sizeof ids, 1, out);
	fwrite(&(uint64_t){ 0 }, sizeof(uint64_t), 1, out);
}

static bool describe_threads(FILE *out, pid_t pid, struct pids *threads)
{
	DIR *folder = opendir(proc_path(pid, "task").text);
	bool ok = folder;

	for (const struct dirent *entry; ok && (entry = readdir(folder));) {
		const pid_t tid = pid_parse(entry->d_name);
		char name[32] = "";

		if (!tid)
			continue;
		process_read(tid, "comm", name, sizeof name);
		name[strcspn(name, "\n")] = '\0';
		write_record(out, PERF_RECORD_COMM, pid, tid, NULL, name);
		ok = tid == pid || pids_add(threads, tid);
	}
	if (folder)
		closedir(folder);
	return ok;
}

/* A container's libraries are named by their paths through /proc/PID/root. */
static void describe_mappings(FILE *out, pid_t pid, const char *dump_copy)
{
	const struct proc_path root = proc_path(pid, "root");
	const bool is_contained = proc_has_own_root(pid);
	FILE *maps = fopen(proc_path(pid, "maps").text, "re");
	struct mapping m;
	char path[sizeof root.text + sizeof m.line];

	while (proc_next_mapping(maps, &m)) {
		if (!m.is_executable)
			continue;
		snprintf(path, sizeof path, "%s%s",
			 is_contained && *m.path == '/' ? root.text : "",
			 *m.path ? m.path : "//anon");
		write_record(out, PERF_RECORD_MMAP, pid, pid, &m,
			     pid_in_name(path, "jit-", ".dump") ? dump_copy
								: path);
	}
	if (maps)
		fclose(maps);
}

/* The kernel reports only what changes, so describe what is there already. */
static int sample(struct target *target, const struct d8_settings *settings,
		  struct outfile *data, const char *dump_copy)
{
	struct running_process process = { target->sv, &target->process,
					   settings->timeout };
	FILE *out = open_memstream(&process.records, &process.records_size);

	if (!out)
		return fail_memory();

	const bool is_listed =
		describe_threads(out, target->pid, &process.other_threads);

	describe_mappings(out, target->pid, dump_copy);

	const int status =
		fclose(out) || !is_listed
			? fail("cannot list the threads of process %d: %m",
			       target->pid)
			: sampler_attach(&settings->sampling, &process, data);

	free(process.records);
	pids_free(&process.other_threads);
	return status;
}

int jit_files_record(const struct jit_files *files, struct target *target,
		     const struct d8_settings *settings, struct outfile *data)
{
	const uint32_t pid =
		files->dump_fd >= 0 ? files->own_pid : (uint32_t)target->pid;
	char stem[PATH_MAX], folder[PATH_MAX], dump[PATH_MAX], map[PATH_MAX];

	recording_stem(stem, data->path);
	/* The map is copied last, so that it has all that the jitdump has. */
	return path_format(folder, "%s.jit", stem) ||
	       jitdump_format_path(dump, folder, pid) ||
	       jitdump_format_map_path(map, folder, pid) ||
	       sample(target, settings, data, dump) ||
	       folder_make(stem, folder) ||
	       (files->dump_fd >= 0 && dump_files_copy(files->dump_fd, dump)) ||
	       (files->map_fd >= 0 && dump_files_copy(files->map_fd, map));
}
