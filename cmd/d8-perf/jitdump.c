#include "cmd/d8-perf/jitdump.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/message.h"
#include "lib/path.h"

enum {
	MAGIC = 0x4a695444, /* "JiTD" */
	FORMAT_VERSION = 1,
	CODE_LOAD = 0,
	STDIO_BLOCK = 4096,
	CODE_SIZE_MAX = 1 << 28,
};

struct file_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_header {
	uint32_t type, size;
	uint64_t time;
};

/* The name and the code follow. */
struct code_load {
	struct record_header head;
	uint32_t pid, tid;
	uint64_t vma, address, code_size, index;
};

/* What of a dump is sound. */
struct extent {
	int64_t whole;	  /* bytes in whole records */
	int64_t load_end; /* bytes through the last load */
	struct code_load last;
};

struct map_entry {
	uint64_t address, size;
	const char *name;
	char *line;
	size_t capacity;
};

/* The linker's name for our own ELF header. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start")
	__attribute__((visibility("hidden")));

/* False if this is no dump of a kind that we know. */
static bool measure(FILE *file, int64_t size, struct extent *extent)
{
	struct file_header header;
	struct code_load load;

	if (!fread(&header, sizeof header, 1, file))
		return true;
	if (header.magic != MAGIC || header.size < sizeof header)
		return false;
	extent->whole = extent->load_end = header.size;
	while (!fseeko(file, extent->whole, SEEK_SET) &&
	       fread(&load, 1, sizeof load, file) >= sizeof load.head &&
	       load.head.size >= sizeof load.head &&
	       load.head.size <= size - extent->whole) {
		extent->whole += load.head.size;
		if (load.head.type == CODE_LOAD &&
		    load.head.size >= sizeof load) {
			extent->load_end = extent->whole;
			extent->last = load;
		}
	}
	return true;
}

/* A line is "ADDRESS SIZE NAME", in hexadecimal. Skip all others. */
static bool read_entry(FILE *map, struct map_entry *entry)
{
	for (ssize_t length;
	     (length = getline(&entry->line, &entry->capacity, map)) > 0;) {
		char *end;

		if (entry->line[length - 1] != '\n')
			break;
		entry->line[length - 1] = '\0';
		entry->address = strtoull(entry->line, &end, 16);
		entry->size = strtoull(end, &end, 16);
		entry->name = end + 1;
		if (*end == ' ' && entry->size && entry->size <= CODE_SIZE_MAX)
			return true;
	}
	return false;
}

/* Both files list code in the order it was made. */
static void skip_past(FILE *map, struct map_entry *entry,
		      const struct code_load *last)
{
	off_t after = 0;

	while (read_entry(map, entry))
		if (entry->address == last->address &&
		    entry->size == last->code_size)
			after = ftello(map);
	fseeko(map, after, SEEK_SET);
}

/* The map has no times, so each entry counts from where the dump ended. */
static void append_load(FILE *file, struct code_load *load,
			const struct map_entry *entry)
{
	size_t name_size = strlen(entry->name) + 1;

	load->head.size = (uint32_t)(sizeof *load + name_size + entry->size);
	load->head.time++;
	load->vma = load->address = entry->address;
	load->code_size = entry->size;
	load->index++;
	fwrite(load, sizeof *load, 1, file);
	fwrite(entry->name, 1, name_size, file);
	for (uint64_t i = 0; i < entry->size; i++)
		putc(0, file);
}

static bool refill(FILE *file, FILE *map, struct extent *extent,
		   uint64_t *recovered)
{
	const struct file_header header = {
		.magic = MAGIC,
		.version = FORMAT_VERSION,
		.size = sizeof header,
		.machine = own_header.e_machine,
		.pid = extent->last.pid,
	};
	struct map_entry entry = { 0 };

	/* What follows the last load describes code that never arrived. */
	if (fseeko(file, extent->load_end, SEEK_SET) ||
	    ftruncate(fileno(file), extent->load_end))
		return false;
	if (!extent->load_end)
		fwrite(&header, sizeof header, 1, file);
	if (map)
		skip_past(map, &entry, &extent->last);
	for (; map && read_entry(map, &entry); ++*recovered)
		append_load(file, &extent->last, &entry);
	free(entry.line);
	return !fflush(file) && !ferror(file);
}

int jitdump_mend(const char *path, const char *map_path,
		 const struct dump *dump, uint64_t *recovered)
{
	struct extent extent = {
		.last = { .head.time = dump->time,
			  .pid = dump->pid,
			  .tid = dump->pid },
	};
	const int64_t size = path_size(path);
	FILE *file = fopen(path, "r+e");
	int status = 0;

	if (!file)
		return fail("cannot open %s: %m", path);
	/* A cut at the end of a block may happen to be the end of a record. */
	if (measure(file, size, &extent) &&
	    (extent.whole != size || size % STDIO_BLOCK == 0)) {
		FILE *map = fopen(map_path, "re");

		if (!map)
			warning("%s was cut short, so the newest code has no names",
				path);
		if (!refill(file, map, &extent, recovered))
			status = fail("cannot mend %s: %m", path);
		if (map)
			fclose(map);
	}
	fclose(file);
	return status;
}
