/* Recognises CPython in an executable or a libpython, and gives its version,
 * addresses and memory layout. A struct python owns nothing and is valid for a
 * forked child too. A zeroed one means that no Python was found.
 */
#ifndef GIL_PYTHON_H
#define GIL_PYTHON_H

#include "cmd/gil-trace/cpython/exports.h"

/* Offsets in CPython's structures, in a 64-bit build. */
struct layout {
	/* Up to 3.12, the part of _PyRuntime in which to search for the GIL. */
	uint32_t gil_from, gil_range;
	uint16_t thread_id, frame; /* in a thread state */
	uint16_t frame_code, frame_previous;
	uint16_t code_name, code_file, code_line;
	uint16_t str_length, str_state, str_ascii_size, str_compact_size;
	uint16_t object_type, type_cached_keys;
	uint8_t str_kind_shift;
	int8_t cframe_frame; /* -1 unless `frame` points to a _PyCFrame */
	uint16_t frame_instruction, frame_owner;
	uint16_t code_lines, code_bytecode, bytes_length;
	/* For the threads' own copies of the bytecode; 0 if there are none. */
	uint16_t frame_copy, code_copies;
};

/* From 3.13 on, CPython publishes the offsets that lead to the main GIL. */
struct gil_path {
	uint32_t interpreters_head, interpreter_next, gil, holder;
};

struct python {
	bool found;
	const char *unsupported; /* why it cannot be traced, or NULL */
	int minor;		 /* of version 3 */
	bool free_threaded;
	bool has_layout; /* if not, we must not interpret its memory */
	uint16_t machine;
	uint64_t runtime, runtime_size;
	uint64_t code_type, str_type, dict_type, module_type;
	struct layout layout;
	struct gil_path gil_path;
};

/* Fill in *python if this file, loaded with this bias, is a CPython. */
void python_identify(struct python *python, const struct elf *elf,
		     uint64_t bias);

#endif
