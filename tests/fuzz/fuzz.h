/* One program for libFuzzer, with a target for each parser. See ./run. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdio.h>

#include "lib/base/base.h"

struct input {
	const uint8_t *bytes;
	size_t size;
	char *text;	  /* a copy, with a NUL after it */
	const char *path; /* of a file with the same bytes */
	FILE *sink;	  /* for output that no one reads */
};

/* Replace what the input's file holds. */
void refill(const void *bytes, size_t size);

typedef void fuzz_target(const struct input *in);

fuzz_target fuzz_perf_data, fuzz_jitdump, fuzz_cpuprofile, fuzz_folded,
	fuzz_source_map, fuzz_saved_maps, fuzz_perf_map, fuzz_symbols, fuzz_elf,
	fuzz_demangler;
fuzz_target fuzz_python, fuzz_python_memory, fuzz_gil_recording;
fuzz_target fuzz_tick_log, fuzz_tick_index;
fuzz_target fuzz_websocket, fuzz_inspector_message, fuzz_inspector_file,
	fuzz_inspector_session, fuzz_uv_signals, fuzz_node_options,
	fuzz_proc_maps;
fuzz_target fuzz_shebang, fuzz_control, fuzz_tool_output;
fuzz_target fuzz_tracy_socket, fuzz_tracy_queries;
fuzz_target fuzz_lz4, fuzz_tracy_stream, fuzz_tracy_recording, fuzz_tracy_file;
fuzz_target fuzz_csv, fuzz_filter, fuzz_pattern, fuzz_trace_list, fuzz_launcher,
	fuzz_kernel_record, fuzz_kernel_log;
fuzz_target fuzz_load_line, fuzz_heap_profile;
fuzz_target fuzz_remote_frames;

#endif
