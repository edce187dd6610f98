#include "cmd/gil-trace/cpython/python.h"

#include <string.h>

enum {
	OLDEST = 7,
	FIRST_WITH_DEBUG_OFFSETS = 13,
	NEWEST = 15, /* the newest release whose layout is known */
	DEBUG_WORDS = 96,
	DEBUG_FREE_THREADED = 2, /* same index in every _Py_DebugOffsets */
	/* These words keep their distance from the one that they follow. */
	OWNER_AFTER_INSTRUCTION = 2,
	COPY_AFTER_INSTRUCTION = 4,
	COPIES_AFTER_BYTECODE = 1,
	OFFSET_MAX = 1 << 15,
};

/* clang-format off */
#define OLD_STRINGS .object_type = 8, .str_length = 16, .str_state = 32,       \
	.str_ascii_size = 48, .str_compact_size = 72, .str_kind_shift = 2,     \
	.bytes_length = 16
#define OLD_FRAMES .thread_id = 176, .frame = 24, .cframe_frame = -1,          \
	.frame_previous = 24, .frame_code = 32
#define OLD_CODE .code_name = 112, .code_file = 104, .code_line = 40,          \
	.code_lines = 120

/* From 3.13 on, CPython publishes its layout; see read_debug_offsets(). */
static const struct layout layouts[FIRST_WITH_DEBUG_OFFSETS] = {
	[7] = { OLD_STRINGS, OLD_FRAMES, .gil_from = 1024, .gil_range = 384,
		.code_name = 104, .code_file = 96, .code_line = 36,
		.code_lines = 112, .frame_instruction = 104 },
	[8] = { OLD_STRINGS, OLD_FRAMES, OLD_CODE, .gil_from = 1024, .gil_range = 384,
		.frame_instruction = 104 },
	[9] = { OLD_STRINGS, OLD_FRAMES, OLD_CODE, .gil_from = 256, .gil_range = 256,
		.frame_instruction = 104 },
	[10] = { OLD_STRINGS, OLD_FRAMES, OLD_CODE, .gil_from = 256, .gil_range = 256,
		.frame_instruction = 96 },
	[11] = { OLD_STRINGS, .gil_from = 256, .gil_range = 256,
		.thread_id = 152, .frame = 56, .cframe_frame = 8,
		.frame_previous = 48, .frame_code = 32,
		.code_name = 128, .code_file = 112, .code_line = 72,
		.frame_instruction = 56, .code_lines = 136, .code_bytecode = 184,
		.frame_owner = 69, .type_cached_keys = 872 },
	[12] = { .gil_from = 64 << 10, .gil_range = 32 << 10,
		.object_type = 8, .str_length = 16, .str_state = 32,
		.str_ascii_size = 40, .str_compact_size = 56, .str_kind_shift = 2,
		.thread_id = 136, .frame = 56, .cframe_frame = 0,
		.frame_previous = 8, .frame_code = 0,
		.code_name = 128, .code_file = 112, .code_line = 68,
		.frame_instruction = 56, .code_lines = 136, .code_bytecode = 192,
		.frame_owner = 70, .bytes_length = 16,
		.type_cached_keys = 880 },
};
/* clang-format on */

/* Where each offset stands, in words, in the _Py_DebugOffsets of a release. */
static const struct debug_index {
	uint8_t head, next, gil, holder;
	uint8_t frame, thread_id, previous, code;
	uint8_t file, name, line;
	uint8_t type, state, length, ascii_size;
	uint8_t instruction, lines, bytecode, bytes_length;
} debug_indexes[NEWEST - FIRST_WITH_DEBUG_OFFSETS + 1] = {
	{ 5, 8, 15, 18, 23, 24, 29, 30, 35, 37, 39, 45, 68, 69, 70, 31, 38, 43,
	  65 }, /* 3.13 */
	{ 5, 8, 16, 19, 26, 27, 32, 33, 40, 42, 44, 51, 78, 79, 80, 34, 43, 48,
	  75 }, /* 3.14 */
	{ 5, 8, 16, 19, 26, 30, 40, 41, 48, 50, 52, 59, 90, 91, 92, 42, 51, 56,
	  87 }, /* 3.15 */
};

/* A pre-release or a patched build may have the words in other places. */
static bool are_plausible(const uint64_t *word, const struct debug_index *at)
{
	uint8_t places[sizeof *at];

	memcpy(places, at, sizeof places);
	for (size_t i = 0; i < LENGTH(places); i++)
		if (word[places[i]] >= OFFSET_MAX || word[places[i]] % 4)
			return false;
	return word[at->gil] < word[at->holder] &&
	       word[at->type] < word[at->length] &&
	       word[at->length] < word[at->state] &&
	       word[at->state] < word[at->ascii_size];
}

static bool read_debug_offsets(struct python *python, const struct elf *elf,
			       uint64_t runtime)
{
	uint64_t word[DEBUG_WORDS];

	if (!elf_read(elf, runtime, word, sizeof word) ||
	    memcmp(word, "xdebugpy", sizeof *word) != 0)
		return false;
	python->free_threaded = word[DEBUG_FREE_THREADED];
	if (python->minor > NEWEST)
		return false;

	const struct debug_index *at =
		&debug_indexes[python->minor - FIRST_WITH_DEBUG_OFFSETS];

	if (!are_plausible(word, at))
		return false;
	python->gil_path = (struct gil_path){
		(uint32_t)word[at->head],
		(uint32_t)word[at->next],
		(uint32_t)word[at->gil],
		(uint32_t)word[at->holder],
	};
	python->layout = (struct layout){
		.thread_id = (uint16_t)word[at->thread_id],
		.frame = (uint16_t)word[at->frame],
		.cframe_frame = -1,
		.frame_previous = (uint16_t)word[at->previous],
		.frame_code = (uint16_t)word[at->code],
		.code_name = (uint16_t)word[at->name],
		.code_file = (uint16_t)word[at->file],
		.code_line = (uint16_t)word[at->line],
		.object_type = (uint16_t)word[at->type],
		.str_length = (uint16_t)word[at->length],
		.str_state = (uint16_t)word[at->state],
		.str_ascii_size = (uint16_t)word[at->ascii_size],
		.str_compact_size = (uint16_t)(word[at->ascii_size] + 16),
		.str_kind_shift =
			python->free_threaded && python->minor >= 14 ? 8 : 2,
		.type_cached_keys = python->minor >= 15 ? 888 : 880,
		.frame_instruction = (uint16_t)word[at->instruction],
		.frame_owner = (uint16_t)
			word[at->instruction + OWNER_AFTER_INSTRUCTION],
		.code_lines = (uint16_t)word[at->lines],
		.code_bytecode = (uint16_t)word[at->bytecode],
		.bytes_length = (uint16_t)word[at->bytes_length],
	};
	if (python->free_threaded && python->minor >= 14) {
		python->layout.frame_copy = (uint16_t)
			word[at->instruction + COPY_AFTER_INSTRUCTION];
		python->layout.code_copies =
			(uint16_t)word[at->bytecode + COPIES_AFTER_BYTECODE];
	}
	return true;
}

enum wanted {
	INITIALIZE,
	RUNTIME,
	VERSION_NUMBER,
	CODE_TYPE,
	STR_TYPE,
	DICT_TYPE,
	MODULE_TYPE,
	NEW_IN_3_8,
	NEW_IN_3_9,
	NEW_IN_3_10,
	WANTED_COUNT,
};

/* Py_Version exists from 3.11 on. Older releases differ in the symbols they
 * add. */
static int find_minor(const struct elf *elf, const struct symbol *symbols)
{
	uint32_t version;

	if (symbols[VERSION_NUMBER].address)
		return elf_read(elf, symbols[VERSION_NUMBER].address, &version,
				sizeof version) &&
				       version >> 24 == 3
			       ? (int)(version >> 16 & 0xff)
			       : 0;
	for (int i = NEW_IN_3_10; i >= NEW_IN_3_8; i--)
		if (symbols[i].address)
			return 8 + i - NEW_IN_3_8;
	return symbols[RUNTIME].address ? OLDEST : 0;
}

/* Returns why this Python cannot be traced, or NULL. */
static const char *find_layout(struct python *python, const struct elf *elf,
			       uint64_t runtime)
{
	if (python->machine != EM_X86_64 && python->machine != EM_AARCH64)
		return "its architecture is neither x86-64 nor aarch64";
	if (!runtime || python->minor < OLDEST)
		return "its release is not 3.7 or a later 3.x";
	if (python->minor < FIRST_WITH_DEBUG_OFFSETS)
		python->layout = layouts[python->minor];
	python->has_layout = python->minor < FIRST_WITH_DEBUG_OFFSETS ||
			     read_debug_offsets(python, elf, runtime);
	return NULL;
}

void python_identify(struct python *python, const struct elf *elf,
		     uint64_t bias)
{
	struct symbol symbols[WANTED_COUNT + 1] = {
		[INITIALIZE] = { "Py_InitializeEx" },
		[RUNTIME] = { "_PyRuntime" },
		[VERSION_NUMBER] = { "Py_Version" },
		[CODE_TYPE] = { "PyCode_Type" },
		[STR_TYPE] = { "PyUnicode_Type" },
		[DICT_TYPE] = { "PyDict_Type" },
		[MODULE_TYPE] = { "PyModule_Type" },
		[NEW_IN_3_8] = { "PyConfig_Clear" },
		[NEW_IN_3_9] = { "PyCMethod_New" },
		[NEW_IN_3_10] = { "Py_NewRef" },
	};

	exports_find(elf, symbols);
	if (!symbols[INITIALIZE].address)
		return;
	*python = (struct python){
		.found = true,
		.minor = find_minor(elf, symbols),
		.machine = elf->header.e_machine,
		.runtime = symbols[RUNTIME].address + bias,
		.runtime_size = symbols[RUNTIME].size,
		.code_type = symbols[CODE_TYPE].address + bias,
		.str_type = symbols[STR_TYPE].address + bias,
		.dict_type = symbols[DICT_TYPE].address + bias,
		.module_type = symbols[MODULE_TYPE].address + bias,
	};
	python->unsupported =
		find_layout(python, elf, symbols[RUNTIME].address);
}
