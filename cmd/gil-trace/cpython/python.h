/*
 * A CPython as its executable or libpython describes it. This is plain data,
 * and holds for a forked child too. A zeroed one is no Python.
 */
#ifndef GIL_PYTHON_H
#define GIL_PYTHON_H

#include "cmd/gil-trace/cpython/exports.h"

/* Offsets in CPython's structures, in a 64-bit build. */
struct layout {
	uint32_t gil_from,
		gil_range;	   /* where in _PyRuntime to search, to 3.12 */
	uint16_t thread_id, frame; /* in a thread state */
	uint16_t frame_code, frame_previous;
	uint16_t code_name, code_file, code_line;
	uint16_t str_length, str_state, str_ascii_size, str_compact_size;
	uint16_t object_type, type_cached_keys;
	uint8_t str_kind_shift;
	int8_t cframe_frame; /* if frame leads to a cframe first; or -1 */
};

/* From 3.13 on, the way to the GIL is published too. */
struct gil_path {
	uint32_t interpreters_head, interpreter_next, gil, holder;
};

struct python {
	bool found;
	const char *obstacle; /* why it cannot be traced, or NULL */
	int minor;	      /* of version 3 */
	bool free_threaded;
	bool has_layout; /* if not, we must not interpret its memory */
	uint16_t machine;
	uint64_t runtime, runtime_size;
	uint64_t code_type, str_type, dict_type, module_type;
	struct layout layout;
	struct gil_path gil_path;
};

/* Fill it in if this file, mapped with this bias, is a CPython. */
void python_identify(struct python *python, const struct elf *elf,
		     uint64_t bias);

#endif
