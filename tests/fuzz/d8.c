/* What d8-perf reads. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/d8-perf/read/analysis.h"
#include "cmd/d8-perf/record/relocate.h"
#include "cmd/d8-perf/report/exports.h"
#include "cmd/d8-perf/report/tables.h"
#include "cmd/d8-perf/symbol/demangle.h"
#include "cmd/d8-perf/symbol/symfile.h"
#include "cmd/d8-perf/v8/jitdump.h"
#include "cmd/d8-perf/v8/v8-names.h"
#include "tests/fuzz/fuzz.h"

static struct analysis analysis;

void fuzz_perf_data(const struct input *in)
{
	struct perf_summary summary;
	const struct analysis_input input = { in->path, "/nowhere/x",
					      "/nowhere", &summary };

	summary_read(in->path, &summary);
	for (size_t i = 0; i < summary.dumps.count; i++)
		summary.dumps.list[i].moved = true;
	if (summary.readable && !summary.opaque) {
		relocate_copy(in->path, in->sink, &summary, "/elsewhere");
		if (!analyse(&analysis, &input, NULL)) {
			tables_print(in->sink, &analysis.profile, &summary);
			write_flame_graph(in->sink, &analysis.profile, "");
			write_pprof(in->sink, &analysis.profile);
			write_folded(in->sink, &analysis.profile);
		}
		analysis_free(&analysis);
	}
	summary_free(&summary);
}

static bool name_code(void *names, const struct code *code)
{
	function_of_code(names, code->name, code->address % 2);
	return true;
}

static void read_code(const char *dump, const char *map)
{
	struct names names = { 0 };
	uint64_t recovered = 0;

	jitdump_read(dump, map, &(struct dump){ 0 }, name_code, &names,
		     &recovered);
	names_free(&names);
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
	struct names names = { 0 };

	for (uint64_t offset = 0; offset < 1 << 14; offset += 256) {
		const struct symbol *symbol =
			symbols_find(object, offset, "/nowhere", NULL);

		function_of_symbol(&names, symbol ? symbol->name : NULL,
				   object->path);
	}
	names_free(&names);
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
