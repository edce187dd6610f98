/* What d8-perf reads. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/d8-perf/read/cpuprofile.h"
#include "cmd/d8-perf/read/inspector-file.h"
#include "cmd/d8-perf/read/perf-input.h"
#include "cmd/d8-perf/read/tick-input.h"
#include "cmd/d8-perf/read/tick-log.h"
#include "cmd/d8-perf/record/control.h"
#include "cmd/d8-perf/record/relocate.h"
#include "cmd/d8-perf/report/tables.h"
#include "cmd/d8-perf/sourcemap/apply.h"
#include "cmd/d8-perf/symbol/demangle.h"
#include "cmd/d8-perf/symbol/symfile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "cmd/d8-perf/v8/launch.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "lib/base/path.h"
#include "lib/profile/diff-report.h"
#include "lib/profile/folded.h"
#include "lib/profile/page.h"
#include "lib/profile/pprof.h"
#include "tests/fuzz/fuzz.h"

static struct analysis analysis;

/* Write every output of the analysis, unless reading failed; and free it. */
static void report_and_free(FILE *sink, int status)
{
	struct totals totals = { 0 };
	struct diff diff = { 0 };
	struct verdict verdict = { &(struct verdict_settings){ 0 },
				   .markdown.body = sink };
	stretch_list blocked = { 0 };

	if (!status && !source_maps_apply(&analysis, MAPS_IGNORE) &&
	    !totals_compute(&totals, &analysis.profile) &&
	    !blocked_find(&blocked, &analysis)) {
		tables_print(sink, &analysis, &totals, &blocked);
		pprof_write(sink, &totals);
		folded_write(sink, &totals);
		if (!diff_make(&diff, &totals, &totals)) {
			diff_add_whole(&verdict, &diff, "time");
			diff_print(sink, &diff, &verdict);
			diff_annotate(&diff, &analysis.profile);
		}
		page_write(sink, &(struct page){ "",
						 &(struct page_profile){
							 &analysis.profile },
						 1 });
	}
	free(blocked.list);
	free(verdict.figures.list);
	diff_free(&diff);
	totals_free(&totals);
	analysis_free(&analysis);
}

void fuzz_inspector_file(const struct input *in)
{
	report_and_free(in->sink, inspector_file_read(&analysis, in->path));
}

void fuzz_perf_data(const struct input *in)
{
	struct perf_summary summary;
	const struct perf_input input = { in->path, "/nowhere/x", "/nowhere",
					  &summary };

	summary_read(in->path, &summary);
	for (size_t i = 0; i < summary.dumps.count; i++)
		summary.dumps.list[i].moved = true;
	if (summary.readable && !summary.opaque) {
		relocate_copy(in->path, in->sink, &summary, "/elsewhere");
		report_and_free(in->sink,
				perf_input_analyse(&analysis, &input, NULL));
	}
	summary_free(&summary);
}

static uint32_t begin_run(enum input_format format, enum unit unit)
{
	struct profile *profile = &analysis.profile;

	analysis_begin_run(&analysis, (struct run_description){ "fuzz", format,
								"fuzz", unit });
	return profile_intern_thread(
		profile, profile_add_process(profile, 0, ""), 0, "");
}

void fuzz_cpuprofile(const struct input *in)
{
	const uint32_t thread = begin_run(FORMAT_CPUPROFILE, UNIT_NANOSECONDS);

	report_and_free(in->sink,
			cpuprofile_read(&analysis, thread, in->text, ""));
}

void fuzz_tick_log(const struct input *in)
{
	const struct tick_log log = { in->path,
				      begin_run(FORMAT_TICKS, UNIT_NANOSECONDS),
				      .split_tiers = in->size % 2 };

	report_and_free(in->sink, tick_log_read(&analysis, &log, NULL));
}

/* The input is both STEM.ticks and STEM.processes. ./run makes STEM.logs. */
void fuzz_tick_index(const struct input *in)
{
	static bool is_linked;

	if (!is_linked && (symlink(in->path, "in/x.ticks") ||
			   symlink(in->path, "in/x.processes")))
		abort();
	is_linked = true;
	report_and_free(in->sink, tick_input_analyse(&analysis, "in/x.ticks",
						     false, NULL));
}

static uint32_t name_label(void *profile, char *label)
{
	return function_of_label(profile, label);
}

void fuzz_folded(const struct input *in)
{
	struct profile *profile = &analysis.profile;
	const uint32_t thread = begin_run(FORMAT_FOLDED, UNIT_SAMPLES);
	FILE *file = fopen(in->path, "r");

	report_and_free(in->sink, folded_read(profile, thread, file, "",
					      name_label, profile));
	fclose(file);
}

/* Report on a few functions of the script fuzz.js, on a few of their lines. */
static void report_on_script(FILE *sink, enum map_use use)
{
	struct profile *profile = &analysis.profile;
	const uint32_t thread = begin_run(FORMAT_CPUPROFILE, UNIT_NANOSECONDS);
	uint32_t stack = 0;

	for (uint32_t i = 0; i < 12; i++) {
		const struct call_frame frame = { "a", "fuzz.js", 1 + i % 3,
						  1 + i };
		const uint32_t function =
			function_of_call_frame(profile, frame);
		const struct position position = {
			profile->functions.list[function].file, 1 + i % 4, i / 2
		};

		stack = profile_intern_stack(
			profile, stack,
			analysis_add_frame(&analysis, function, position));
		profile_append_sample(profile, (struct profile_sample){
						       i, 1, thread, stack });
	}
	report_and_free(sink, source_maps_apply(&analysis, use));
}

static void save(const char *path, const void *bytes, size_t size)
{
	/* Truncating a file, unlike replacing it, waits for the disk. */
	unlink(path);

	FILE *file = fopen(path, "w");

	fwrite(bytes, 1, size, file);
	fclose(file);
}

/* The input is a script, and after its first form feed the map beside it. */
void fuzz_source_map(const struct input *in)
{
	const size_t script = strcspn(in->text, "\f");
	const size_t map = script + (script < in->size);

	save("fuzz.js", in->text, script);
	save("fuzz.js.map", in->text + map, in->size - map);
	unlink("fuzz" MAPS_EXTENSION);
	report_on_script(in->sink, in->size % 16 ? MAPS_READ : MAPS_SAVE);
}

void fuzz_saved_maps(const struct input *in)
{
	save("fuzz" MAPS_EXTENSION, in->text, in->size);
	report_on_script(in->sink, MAPS_READ);
}

static bool name_code(void *dump_fd, const struct code *code)
{
	line_table table = { 0 };
	struct names scripts = { 0 };

	function_of_code(&analysis.profile, code->name, code->address % 2);
	line_table_read(
		&table, *(int *)dump_fd, code->lines, &analysis.profile,
		(struct table_scripts){ &scripts,
					script_of_code(&scripts, code->name) });
	line_table_find(&table, code->size / 2);
	free(table.list);
	names_free(&scripts);
	return true;
}

static void read_code(const char *dump, const char *map)
{
	int fd = open_plain(dump);
	uint64_t recovered = 0;

	begin_run(FORMAT_PERF_DATA, UNIT_EVENTS);
	jitdump_read(dump, map, &(struct dump){ 0 }, name_code, &fd,
		     &recovered);
	jitdump_read_date(dump);
	analysis_free(&analysis);
	if (fd >= 0)
		close(fd);
}

void fuzz_jitdump(const struct input *in)
{
	uint64_t recovered = 0;

	read_code(in->path, "");
	jitdump_repair(in->path, "", &(struct dump){ 0 }, &recovered);
}

void fuzz_perf_map(const struct input *in)
{
	/* A header and the start of a record, which the map is to make up for.
	 */
	static const uint32_t cut_dump[11] = { 0x4a695444, 1, 40 };
	FILE *dump = fopen("cut.dump", "w");
	uint64_t recovered = 0;

	fwrite(cut_dump, sizeof cut_dump, 1, dump);
	fclose(dump);
	read_code("", in->path);
	jitdump_repair("cut.dump", in->path, &(struct dump){ 0 }, &recovered);
}

static void look_up(struct object *object)
{
	begin_run(FORMAT_PERF_DATA, UNIT_EVENTS);
	for (uint64_t offset = 0; offset < 1 << 14; offset += 256) {
		const struct symbol *symbol =
			symbols_find(object, offset, "/nowhere", NULL);

		function_of_symbol(&analysis.profile,
				   symbol ? symbol->name : NULL, object->path);
	}
	analysis_free(&analysis);
}

void fuzz_symbols(const struct input *in)
{
	struct addrmap map = { "/nowhere" };

	symfile_read(&map, in->path);
	for (size_t i = 0; i < map.objects.count; i++) {
		map.objects.list[i].path = "[not here]";
		look_up(&map.objects.list[i]);
	}
	addrmap_free(&map);
}

void fuzz_elf(const struct input *in)
{
	struct object object = { in->path };

	look_up(&object);
	object_free(&object);
	fuzz_python(in);
}

void fuzz_demangler(const struct input *in)
{
	const size_t size = in->size % 2 ? 1024 : 1 + in->size % 64;
	char *name = malloc(size);

	demangle(in->text, name, size);
	free(name);
}

/* The input is the script that the user named. Nothing is run. */
void fuzz_shebang(const struct input *in)
{
	struct launch launch;

	launch_resolve(&launch, STRINGS(in->path));
	launch_free(&launch);
}

/* The input is what a program writes to the pipe of --scope-to-mark-measure. */
void fuzz_control(const struct input *in)
{
	const struct control control = { { open_plain(in->path) } };

	if (control_read(&control).count > in->size / strlen("able"))
		abort();
	close(control.command[0]);
}
