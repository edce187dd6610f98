/* Fuzzes gil-trace's readers of an ELF file, a process's memory and a
 * recording. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/remote-gil.h"
#include "cmd/gil-trace/cpython/remote-stack.h"
#include "cmd/gil-trace/cpython/remote-threads.h"
#include "cmd/gil-trace/report/results.h"
#include "lib/base/path.h"
#include "tests/fuzz/fuzz.h"

/* A made-up address space is a file whose offsets are the addresses. */
enum {
	MEMORY_START = 0x10000,
	MEMORY_SIZE = 0x20000,
	FIRST_MINOR = 7,
	LAST_MINOR = 15,
};

void fuzz_python(const struct input *in)
{
	const int fd = open_plain(in->path);
	struct python python = { 0 };
	struct elf elf;

	if (elf_open(&elf, fd) && elf.is_64_bit)
		python_identify(&python, &elf, elf_load_bias(&elf, 0x1000, 0));
	close(fd);
}

/* An input starts with this. The rest is the memory from MEMORY_START on. */
struct memory_header {
	uint8_t minor, free_threaded, is_arm, padding;
	struct layout layout;
	struct gil_path gil_path;
};

static void print_name(void *context, pid_t tid, const char *name)
{
	fprintf(context, "%d %s", tid, name);
}

static void read_stack(struct remote *remote, uint64_t state, FILE *sink)
{
	struct stack_cache cache = { 0 };
	struct stack_table table;
	const struct profile *profile = &table.profile;

	stack_table_init(&table);
	remote_list_states(remote, &cache, state);
	remote_cached_state(remote, &cache, remote_state_tid(remote, state));
	for (uint32_t at = remote_stack(remote, &cache, &table, state).index;
	     at; at = profile->stacks.list[at].caller)
		fputs(stack_table_describe(
			      &table,
			      profile->frames
				      .list[profile->stacks.list[at].frame])
			      .text,
		      sink);
	stack_cache_clear(&cache);
	stack_table_free(&table);
}

static void read_everything(struct remote *remote, FILE *sink)
{
	const uint64_t found = remote_find_gil(remote);
	const uint64_t cond =
		found ? found : MEMORY_START + sizeof(struct gil_state);
	struct gil_state state;
	char tiny[2];
	bool off;

	remote_is_gil(remote, cond);
	remote_gil_is_off(remote, &off);
	if (remote_string(remote, MEMORY_START, tiny, sizeof tiny))
		fputs(tiny, sink);
	if (!remote_read_gil(remote, cond, &state))
		return;
	read_stack(remote, state.holder, sink);
	remote_thread_names(remote, print_name, sink);
}

void fuzz_python_memory(const struct input *in)
{
	static uint8_t memory[MEMORY_START + MEMORY_SIZE];
	struct memory_header header;

	if (in->size < sizeof header || in->size > MEMORY_SIZE)
		return;
	memcpy(&header, in->bytes, sizeof header);
	memset(memory + MEMORY_START, 0, MEMORY_SIZE);
	memcpy(memory + MEMORY_START, in->bytes + sizeof header,
	       in->size - sizeof header);
	refill(memory, sizeof memory);

	struct python python = {
		.minor = FIRST_MINOR +
			 header.minor % (LAST_MINOR - FIRST_MINOR + 1),
		.free_threaded = header.free_threaded & 1,
		.machine = header.is_arm & 1 ? EM_AARCH64 : EM_X86_64,
		.runtime = MEMORY_START,
		.runtime_size = MEMORY_SIZE,
		.code_type = 'C',
		.str_type = 'S',
		.dict_type = 'D',
		.module_type = 'M',
		.layout = header.layout,
		.gil_path = header.gil_path,
	};
	/* No process has pid 0, so only the cached thread id is ever found. */
	struct remote remote = { &python, 0, open_plain(in->path),
				 .tids[1] = { 1, 1 } };

	/* These two fields never come from the target. */
	python.layout.gil_range %= 4096;
	python.layout.str_kind_shift %= 9;
	read_everything(&remote, in->sink);
	remote_close(&remote);
}

/* The recording is its own baseline, and gives every output. */
void fuzz_gil_recording(const struct input *in)
{
	/* With a command, the report goes to stderr, which the fuzzer closes.
	 */
	struct gil_settings settings = { .folded = "/dev/null",
					 .html = "/dev/null",
					 .verdict = { "/dev/null", NAN },
					 .command = STRINGS("python3") };
	struct replay replay = { 0 };
	struct results results = { 0 };
	struct json json = { .out = in->sink };

	strvec_add(&settings.baselines, "%s", in->path);
	if (!gil_results_open(&results, &settings, NULL) &&
	    !gil_replay_find(&replay, &settings.baselines) &&
	    !outfile_create(&replay.timeline.file, "/dev/null")) {
		timeline_begin(&replay.timeline);
		if (!gil_replay_run(&replay, NULL, true))
			gil_results_write(
				&results,
				&(struct results_subject){
					&replay.stats,
					{ &replay.stats, replay.header.method,
					  0, replay.end.event_cost },
					&(struct trace_summary){ .wall_s = 1 },
					&replay.pids },
				&json);
	}
	gil_results_close(&results);
	gil_replay_free(&replay);
	strvec_free(&settings.baselines);
}
