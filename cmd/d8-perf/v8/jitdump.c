#include "cmd/d8-perf/v8/jitdump.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

enum {
	MAGIC = 0x4a695444, /* "JiTD" */
	FORMAT_VERSION = 1,
	CODE_LOAD = 0,
	LINE_TABLE = 2,
	STDIO_BLOCK = 4096,
	CODE_SIZE_MAX = 1 << 28,
	MAP_SIZE_MAX = 1 << 30,
	ENTRY_SIZE = 8192, /* a longer name is cut */
	WINDOW_SIZE = 1 << 16,
};

struct file_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct record_header {
	uint32_t type, size;
	uint64_t time;
};

/* The code's name and its machine code follow this record. */
struct code_load {
	struct record_header head;
	uint32_t pid, tid;
	uint64_t vma, address, code_size, index;
};

/* How much of a jitdump is valid. */
struct extent {
	bool is_foreign, is_cut;
	bool is_stopped;  /* by the visitor */
	int64_t load_end; /* the offset just after the last code load */
	struct code_load last;
};

/* The linker's name for profbox's own ELF header. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start")
	__attribute__((visibility("hidden")));

int jitdump_format_path(char path[PATH_MAX], const char *folder, uint32_t pid)
{
	return path_format(path, "%s/jit-%u.dump", folder, pid);
}

int jitdump_format_map_path(char path[PATH_MAX], const char *folder,
			    uint32_t pid)
{
	return path_format(path, "%s/perf-%u.map", folder, pid);
}

static FILE *open_map(const char *path)
{
	if (path_size(path) > MAP_SIZE_MAX) {
		warning_partial("%s is over 1 GB, and is not used", path);
		return NULL;
	}

	const int fd = open_plain(path);

	return fd < 0 ? NULL : fdopen(fd, "r");
}

/*
 * Most of a jitdump is machine code and tables that are skipped, so it is read
 * through a window.
 */
struct window {
	int fd;
	int64_t offset, size;
	char bytes[WINDOW_SIZE + ENTRY_SIZE];
};

/*
 * Returns the bytes at an offset: enough for a record with its name, or else
 * the rest of the file and a NUL.
 */
static const char *window_read(struct window *w, int64_t offset)
{
	if (!w->size || (w->size == WINDOW_SIZE &&
			 offset + ENTRY_SIZE > w->offset + w->size)) {
		const ssize_t count =
			pread(w->fd, w->bytes, WINDOW_SIZE, offset);

		w->offset = offset;
		w->size = count > 0 ? count : 0;
		w->bytes[w->size] = '\0';
	}
	return offset - w->offset <= w->size ? w->bytes + (offset - w->offset)
					     : w->bytes;
}

static bool visit_load(const struct code_load *load, const char *bytes,
		       struct line_table_place lines, code_visitor *visit,
		       void *context)
{
	const size_t room = load->head.size - sizeof *load;
	char name[ENTRY_SIZE - sizeof *load];
	const size_t length =
		strnlen(bytes, room < sizeof name ? room : sizeof name - 1);

	memcpy(name, bytes, length);
	name[length] = '\0';
	return load->code_size > CODE_SIZE_MAX ||
	       visit(context, &(struct code){ load->address, load->code_size,
					      load->head.time, name, lines });
}

/* The visitor may be NULL. */
static struct extent walk_dump(const char *path, const struct dump *dump,
			       code_visitor *visit, void *context)
{
	struct extent extent = { .is_cut = true,
				 .last = { .head.time = dump->time,
					   .pid = dump->pid,
					   .tid = dump->pid } };
	struct window window = { open_plain(path) };
	const int64_t size = window.fd < 0 ? 0 : path_size(path);
	struct file_header header;
	struct code_load load;
	struct line_table_place lines = { 0 };
	uint64_t lines_address = 0;
	int64_t at = size + 1;

	memcpy(&header, window_read(&window, 0), sizeof header);
	if (size >= (int64_t)sizeof header) {
		extent.is_foreign =
			header.magic != MAGIC || header.size < sizeof header;
		at = extent.load_end = header.size;
	}
	while (!extent.is_foreign && !extent.is_stopped &&
	       size - at >= (int64_t)sizeof load.head) {
		const char *bytes = window_read(&window, at);

		memcpy(&load, bytes, sizeof load);
		if (load.head.size < sizeof load.head ||
		    load.head.size > size - at)
			break;
		/* A line table comes before its code, and starts with its
		 * address. */
		if (load.head.type == LINE_TABLE) {
			lines = (struct line_table_place){ at, load.head.size };
			memcpy(&lines_address, bytes + sizeof load.head,
			       sizeof lines_address);
		}
		at += load.head.size;
		if (load.head.type != CODE_LOAD || load.head.size < sizeof load)
			continue;
		extent.load_end = at;
		extent.last = load;
		if (lines_address != load.address)
			lines.size = 0;
		extent.is_stopped =
			visit && !visit_load(&load, bytes + sizeof load, lines,
					     visit, context);
		lines.size = 0;
	}
	/*
	 * A size that is a multiple of stdio's block suggests a cut, even if it
	 * falls at the end of a record.
	 */
	extent.is_cut = at != size || size % STDIO_BLOCK == 0;
	if (window.fd >= 0)
		close(window.fd);
	return extent;
}

/*
 * Read the map's next line of the form "ADDRESS SIZE NAME", whose numbers are
 * hexadecimal. Other lines are skipped.
 */
static bool read_entry(FILE *map, char line[ENTRY_SIZE], struct code *code)
{
	for (;;) {
		const char *rest = line;
		size_t length = 0;

		for (int c; (c = getc(map)) != '\n';) {
			if (c == EOF)
				return false;
			if (length < ENTRY_SIZE - 1)
				line[length++] = (char)c;
		}
		line[length - (length && line[length - 1] == '\r')] = '\0';
		if (scan_hex(&rest, &code->address) && *rest++ == ' ' &&
		    scan_hex(&rest, &code->size) && *rest == ' ' &&
		    code->size && code->size <= CODE_SIZE_MAX) {
			code->name = rest + 1;
			return true;
		}
	}
}

/*
 * Both files list code in the order of its creation. Visit the map's entries
 * that follow the jitdump's last one, and date them just after it. Returns
 * false if there is no map.
 */
static bool walk_map(const char *path, const struct code_load *last,
		     code_visitor *visit, void *context, uint64_t *recovered)
{
	FILE *map = open_map(path);
	char line[ENTRY_SIZE];
	struct code code = { .time = last->head.time };
	off_t after = 0;

	if (!map)
		return false;
	while (last->code_size && read_entry(map, line, &code))
		if (code.address == last->address &&
		    code.size == last->code_size)
			after = ftello(map);
	for (fseeko(map, after, SEEK_SET); read_entry(map, line, &code);
	     ++*recovered) {
		code.time += !!code.time;
		if (!visit(context, &code))
			break;
	}
	fclose(map);
	return true;
}

void jitdump_read(const char *path, const char *map_path,
		  const struct dump *dump, code_visitor *visit, void *context,
		  uint64_t *recovered)
{
	const struct extent extent = walk_dump(path, dump, visit, context);

	if (!extent.is_stopped && (extent.is_cut || extent.is_foreign) &&
	    !walk_map(map_path, &extent.last, visit, context, recovered) &&
	    *path)
		warning_partial(
			access(path, R_OK)
				? "cannot read %s, so its code has no names: %m"
				: "%s is cut short or damaged, so some code has no names",
			path);
}

struct repair {
	FILE *file;
	struct code_load load;
	bool has_failed;
};

static bool append_load(void *context, const struct code *code)
{
	struct repair *repair = context;
	struct code_load *load = &repair->load;
	const size_t name_size = strlen(code->name) + 1;

	load->head.size = (uint32_t)(sizeof *load + name_size + code->size);
	load->head.time = code->time;
	load->vma = load->address = code->address;
	load->code_size = code->size;
	load->index++;
	fwrite(load, sizeof *load, 1, repair->file);
	fwrite(code->name, 1, name_size, repair->file);
	/*
	 * The machine code is lost. Leave a hole, which takes no disk space
	 * however large the map says the code is.
	 */
	if (fseeko(repair->file, (off_t)code->size - 1, SEEK_CUR))
		repair->has_failed = true;
	putc(0, repair->file);
	return !repair->has_failed;
}

static bool append_map_entries(FILE *file, const char *map_path,
			       const struct extent *extent, uint64_t *recovered)
{
	const struct file_header header = {
		.magic = MAGIC,
		.version = FORMAT_VERSION,
		.size = sizeof header,
		.machine = own_header.e_machine,
		.pid = extent->last.pid,
	};
	struct repair repair = { file, extent->last };

	/*
	 * Records after the last load describe code that was lost, so drop
	 * them.
	 */
	if (fseeko(file, extent->load_end, SEEK_SET) ||
	    ftruncate(fileno(file), extent->load_end))
		return false;
	if (!extent->load_end)
		fwrite(&header, sizeof header, 1, file);
	walk_map(map_path, &extent->last, append_load, &repair, recovered);
	return !repair.has_failed && !fflush(file) && !ferror(file);
}

int64_t jitdump_read_date(const char *path)
{
	const int fd = open_plain(path);
	struct file_header header;

	if (fd < 0)
		return INT64_MAX;

	/* V8 gives the time in microseconds. */
	const bool has_date =
		read(fd, &header, sizeof header) == sizeof header &&
		header.magic == MAGIC && header.time &&
		header.time < INT64_MAX / 1000;

	close(fd);
	return has_date ? (int64_t)header.time * 1000 : INT64_MAX;
}

int jitdump_repair(const char *path, const char *map_path,
		   const struct dump *dump, uint64_t *recovered)
{
	const struct extent extent = walk_dump(path, dump, NULL, NULL);

	if (extent.is_foreign || !extent.is_cut)
		return 0;
	if (access(map_path, R_OK))
		warning_partial(
			"%s was cut short, so the newest code has no names",
			path);

	FILE *file = fopen(path, "r+e");
	const int status =
		file && append_map_entries(file, map_path, &extent, recovered)
			? 0
			: fail("cannot repair %s: %m", path);

	if (file)
		fclose(file);
	return status;
}
