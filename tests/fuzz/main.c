#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct {
	const char *name;
	fuzz_target *run;
} targets[] = {
	{ "perf-data", fuzz_perf_data },
	{ "jitdump", fuzz_jitdump },
	{ "cpuprofile", fuzz_cpuprofile },
	{ "tick-log", fuzz_tick_log },
	{ "tick-index", fuzz_tick_index },
	{ "websocket", fuzz_websocket },
	{ "inspector-message", fuzz_inspector_message },
	{ "inspector-file", fuzz_inspector_file },
	{ "inspector-session", fuzz_inspector_session },
	{ "uv-signals", fuzz_uv_signals },
	{ "node-options", fuzz_node_options },
	{ "proc-maps", fuzz_proc_maps },
	{ "shebang", fuzz_shebang },
	{ "control", fuzz_control },
	{ "folded", fuzz_folded },
	{ "source-map", fuzz_source_map },
	{ "saved-maps", fuzz_saved_maps },
	{ "perf-map", fuzz_perf_map },
	{ "symbols", fuzz_symbols },
	{ "elf", fuzz_elf },
	{ "python-memory", fuzz_python_memory },
	{ "gil-recording", fuzz_gil_recording },
	{ "demangler", fuzz_demangler },
	{ "lz4", fuzz_lz4 },
	{ "tracy-stream", fuzz_tracy_stream },
	{ "tracy-socket", fuzz_tracy_socket },
	{ "tracy-queries", fuzz_tracy_queries },
	{ "tracy-recording", fuzz_tracy_recording },
	{ "tracy-file", fuzz_tracy_file },
	{ "csv", fuzz_csv },
	{ "filter", fuzz_filter },
	{ "pattern", fuzz_pattern },
	{ "trace-list", fuzz_trace_list },
	{ "launcher", fuzz_launcher },
	{ "kernel-record", fuzz_kernel_record },
	{ "kernel-log", fuzz_kernel_log },
	{ "tool-output", fuzz_tool_output },
	{ "load-line", fuzz_load_line },
	{ "heap-profile", fuzz_heap_profile },
	{ "remote-frames", fuzz_remote_frames },
};

static int fd;

void refill(const void *bytes, size_t size)
{
	if (ftruncate(fd, 0) || pwrite(fd, bytes, size, 0) != (ssize_t)size)
		abort();
}

static fuzz_target *find_target(const char *name)
{
	for (size_t i = 0; name && i < LENGTH(targets); i++)
		if (!strcmp(name, targets[i].name))
			return targets[i].run;
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static fuzz_target *run;
	static char path[32];
	static FILE *sink;

	if (!run) {
		run = find_target(getenv("FUZZ_TARGET"));
		fd = memfd_create("input", 0);
		snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
		sink = fopen("/dev/null", "w");
	}

	const struct input in = { bytes, size, calloc(1, size + 1), path,
				  sink };

	memcpy(in.text, bytes, size);
	refill(bytes, size);
	run(&in);
	free(in.text);
	return 0;
}
