#include "cmd/d8-perf/sourcemap/apply.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cmd/d8-perf/read/recordings.h"
#include "cmd/d8-perf/read/target-file.h"
#include "cmd/d8-perf/sourcemap/rewrite.h"
#include "cmd/d8-perf/sourcemap/script.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"

enum {
	SAVED_SIZE_MAX = 1 << 30,
	WARNINGS_MAX = 5,
};

struct work {
	struct origins origins;
	/*
	 * When the recording ended, in ns since 1970. Its start would not do as
	 * the limit for a script's date, because npm start may build the
	 * script.
	 */
	int64_t end;
	struct hash sources; /* the original files that were looked for */
	size_t unusable;     /* the scripts whose map cannot be used */
};

/* The runs of one series share a file. */
static int name_saved(char path[PATH_MAX], const char *recording)
{
	char series[PATH_MAX];

	recording_series(series, recording);
	return path_format(path, "%s" MAPS_EXTENSION, series);
}

static void read_saved(struct origins *origins, const char *path)
{
	const struct target_file file =
		target_file_read(0, path, SAVED_SIZE_MAX);
	const char *fault = file.text	      ? origins_read(origins, file.text)
			    : errno == ENOENT ? NULL
					      : strerror(errno);

	if (fault)
		warning_partial(
			"cannot read all of %s: %s; some positions may be those of generated code",
			path, fault);
	free(file.text);
}

static void read_all_saved(struct origins *origins)
{
	char path[PATH_MAX], last[PATH_MAX] = "";

	for (const char *const *run = origins->analysis->paths.list; *run;
	     run++)
		if (!name_saved(path, *run) && strcmp(path, last) != 0)
			read_saved(origins, memcpy(last, path, sizeof last));
}

static int save(const struct origins *origins, const char *recording)
{
	char path[PATH_MAX];
	struct outfile file;

	if (name_saved(path, recording) || outfile_create(&file, path))
		return STATUS_FAILURE;
	origins_write(origins, file.stream);
	return outfile_commit(&file);
}

/* Returns the source's path, as a string of the profile, and keeps its text. */
static uint32_t add_source(struct work *w, const struct script *script,
			   const struct map_source *source)
{
	struct analysis *analysis = w->origins.analysis;
	char path[PATH_MAX];

	script_source_path(script, source, path);

	const uint32_t file = profile_intern_string(&analysis->profile, path);

	if (hash_get(&w->sources, file))
		return file;
	analysis->profile.failed |= !hash_set(&w->sources, file, true);
	if (*source->content) {
		analysis_add_original(analysis, file, source->content);
		return file;
	}

	const struct target_file read =
		target_file_read(analysis->root, path, SOURCE_SIZE_MAX);

	if (read.text && read.modified <= w->end)
		analysis_add_original(analysis, file, read.text);
	free(read.text);
	return file;
}

static void look_up(struct work *w, const struct script *script,
		    struct origin *origin)
{
	/* The top level of a script belongs to its source if it has only one.
	 */
	static const struct segment top_level = { 1, 1, 1, 1, 1 };
	struct profile *profile = &w->origins.analysis->profile;
	const struct position at = origin->generated;
	const struct segment *segment = script_find(script, at.line, at.column);

	if (at.line == 1 && at.column == 1)
		segment = script->map.sources.count == 1 ? &top_level : NULL;
	if (!segment || !*script->map.sources.list[segment->source - 1].url)
		return;

	const char *name =
		script_find_name(script, at.line, at.column,
				 last_identifier(profile_string(
					 profile, origin->generated_name)));

	origin->name = profile_intern_string(profile, name ? name : "");
	origin->original = (struct position){
		add_source(w, script,
			   &script->map.sources.list[segment->source - 1]),
		segment->source_line, segment->source_column
	};
}

static void warn_of_unusable(struct work *w, const struct script *script,
			     const char *path)
{
	const bool is_inline = !strcmp(script->map_path, path);

	/* Packages are often published without the maps that they refer to. */
	if ((script->is_map_missing && strstr(path, "/node_modules/")) ||
	    ++w->unusable > WARNINGS_MAX)
		return;
	warning_partial(
		"cannot use the source map %s%s: %s; %s is shown as it ran",
		is_inline ? "in " : "", script->map_path, script->fault,
		path_base(path));
}

/* Look up the origins from first to end, which are those of one script. */
static void read_script(struct work *w, struct origin *first,
			const struct origin *end)
{
	struct analysis *analysis = w->origins.analysis;
	const uint32_t file = first->generated.file;
	const char *path = profile_string(&analysis->profile, file);
	struct script script;

	if (script_open(&script, analysis->root, path) &&
	    script.modified > w->end)
		script.fault = "the script was modified after the recording";
	if (script.fault) {
		warn_of_unusable(w, &script, path);
	} else if (script.map_text) {
		analysis->profile.failed |=
			!hash_set(&w->origins.scripts, file, true);
		for (; first < end; first++)
			look_up(w, &script, first);
	}
	script_close(&script);
}

static void read_scripts(struct work *w)
{
	struct origin *list = w->origins.all.list;
	const size_t count = w->origins.all.count;

	for (size_t first = 0, end = 0; first < count; first = end) {
		const uint32_t file = list[first].generated.file;

		while (end < count && list[end].generated.file == file)
			end++;
		if (!hash_get(&w->origins.scripts, file))
			read_script(w, list + first, list + end);
	}
	if (w->unusable > WARNINGS_MAX)
		warning_partial(
			"cannot use the source maps of %zu more scripts",
			w->unusable - WARNINGS_MAX);
}

int source_maps_apply(struct analysis *analysis, enum map_use use)
{
	const char *latest = analysis->paths.list[analysis->paths.count - 1];
	struct work w = { { analysis }, INT64_MAX };
	struct stat st;

	if (!stat(latest, &st))
		w.end = modification_time(&st);
	if (use != MAPS_IGNORE)
		origins_collect(&w.origins);
	if (use == MAPS_READ)
		read_all_saved(&w.origins);
	read_scripts(&w);

	const int status = (use == MAPS_SAVE && w.origins.scripts.count &&
			    save(&w.origins, latest)) ||
			   rewrite_profile(&w.origins);

	origins_free(&w.origins);
	hash_free(&w.sources);
	return status;
}
