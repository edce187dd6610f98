#include "cmd/gil-trace/cpython/image.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/gil-trace/cpython/procfs.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* map_files needs privilege, and both /proc paths need the process alive. */
static int open_mapped_file(pid_t pid, const struct mapping *mapping)
{
	char path[sizeof mapping->path + 64];

	snprintf(path, sizeof path, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
		 pid, mapping->start, mapping->end);

	int fd = open_plain(path);

	snprintf(path, sizeof path, "/proc/%d/root%s", pid, mapping->path);
	if (fd < 0)
		fd = open_plain(path);
	return fd < 0 ? open_plain(mapping->path) : fd;
}

static void look_for_python(struct image *image, pid_t pid,
			    const struct mapping *mapping, bool is_program)
{
	int fd = open_mapped_file(pid, mapping);
	struct elf elf;

	if (fd < 0)
		return;
	if (elf_open(&elf, fd) && elf.is_64_bit) {
		python_identify(
			&image->python, &elf,
			elf_load_bias(&elf, mapping->start, mapping->offset));
		image->is_static = is_program && !elf.has_loader;
	}
	close(fd);
}

void image_add_mapping(struct image *image, pid_t pid,
		       const struct mapping *mapping)
{
	const char *name = path_base(mapping->path);
	const bool is_program = !image->program.end;

	if (mapping->path[0] != '/' || mapping->path[1] == '/')
		return;
	if (is_program)
		image->program = *mapping;
	if (!image->python.found && (is_program || strstr(name, "python")))
		look_for_python(image, pid, mapping, is_program);
	if (starts_with(name, "libpthread"))
		image->libpthread = *mapping;
	else if (starts_with(name, "libc.") || starts_with(name, "libc-") ||
		 starts_with(name, "ld-musl"))
		image->libc = *mapping;
}

/* A line reads "START-END r-xp OFFSET DEVICE INODE PATH" */
static bool parse_code_mapping(char *line, struct mapping *mapping)
{
	char *next;

	mapping->start = strtoull(line, &next, 16);
	mapping->end = strtoull(next + !!*next, &next, 16);
	if (strlen(next) < sizeof " r-xp" || next[3] != 'x')
		return false;
	mapping->offset = strtoull(next + strlen(" r-xp"), &next, 16);
	next += strcspn(next, "/");
	snprintf(mapping->path, sizeof mapping->path, "%.*s",
		 (int)strcspn(next, "\n"), next);
	return true;
}

static FILE *open_maps(pid_t pid)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/%d/maps", pid);
	return fopen(path, "re");
}

/* Returns false at the end of the list. */
static bool read_code_mapping(FILE *maps, struct mapping *mapping)
{
	char *line = NULL;
	size_t capacity = 0;
	bool found = false;

	while (!found && getline(&line, &capacity, maps) > 0)
		found = parse_code_mapping(line, mapping);
	free(line);
	return found;
}

bool image_read(struct image *image, pid_t pid)
{
	*image = (struct image){ .is_fork = process_is_fork(pid) };

	FILE *maps = open_maps(pid);

	if (!maps)
		return false;
	for (struct mapping mapping; read_code_mapping(maps, &mapping);)
		image_add_mapping(image, pid, &mapping);
	fclose(maps);
	return true;
}

static bool has_musl(const struct image *image)
{
	return strstr(path_base(image->libc.path), "musl");
}

bool image_sleeps_in_cond(const struct image *image)
{
	return !image->is_static && !has_musl(image);
}

/* A mutex lies between the GIL's two condition variables. glibc's mutex is
 * wider on aarch64. */
uint64_t image_cond_distance(const struct image *image)
{
	const bool wide_mutex =
		image->python.machine == EM_AARCH64 && !has_musl(image);

	return COND_SIZE + (wide_mutex ? 48 : 40);
}

/*
 * The kernel emulates a push under a uprobe, and has to single-step most other
 * instructions, at six times the cost. So probe the push after an endbr64.
 */
static uint64_t choose_instruction(const struct elf *elf, uint64_t function)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	uint8_t code[sizeof endbr64];

	if (elf->header.e_machine == EM_X86_64 &&
	    elf_read(elf, function, code, sizeof code) &&
	    !memcmp(code, endbr64, sizeof code))
		return function + sizeof endbr64;
	return function;
}

static bool is_in_file(const struct elf *elf, const struct symbol *symbol)
{
	return symbol->address &&
	       elf_address_to_offset(elf, symbol->address) >= 0;
}

/* The site keeps the descriptor. On failure the descriptor is closed. */
static bool find_site_in(struct site *site, int fd,
			 const struct mapping *mapping)
{
	struct symbol symbols[CALLS + 2] = {
		[CALL_SIGNAL] = { "pthread_cond_signal" },
		[CALL_WAIT] = { "pthread_cond_timedwait" },
		/* Libraries that only wrap the two calls lack this one. */
		[CALLS] = { "pthread_create" },
	};
	struct elf elf;
	struct stat st;

	if (fd < 0)
		return false;
	if (elf_open(&elf, fd) && elf.is_64_bit)
		exports_find(&elf, symbols);
	if (!is_in_file(&elf, &symbols[CALL_SIGNAL]) ||
	    !is_in_file(&elf, &symbols[CALL_WAIT]) || !symbols[CALLS].address ||
	    fstat(fd, &st)) {
		close(fd);
		return false;
	}
	*site = (struct site){ fd, st.st_dev, st.st_ino, elf.header.e_machine };
	for (size_t i = 0; i < CALLS; i++) {
		site->offsets[i] = (uint64_t)elf_address_to_offset(
			&elf, choose_instruction(&elf, symbols[i].address));
		if (mapping)
			site->addresses[i] = symbols[i].address +
					     elf_load_bias(&elf, mapping->start,
							   mapping->offset);
	}
	return true;
}

/*
 * The C library may have any name, and the record of its mapping may be lost.
 */
static bool search_mapped_files(pid_t pid, struct site *site)
{
	FILE *maps = open_maps(pid);
	bool found = false;

	if (!maps)
		return false;
	for (struct mapping mapping;
	     !found && read_code_mapping(maps, &mapping);)
		found = mapping.path[0] &&
			find_site_in(site, open_mapped_file(pid, &mapping),
				     &mapping);
	fclose(maps);
	return found;
}

/*
 * The calls are in libpthread before glibc 2.34, or in a static program itself.
 */
bool image_find_site(const struct image *image, pid_t pid, struct site *site)
{
	const struct mapping *const candidates[] = { &image->libpthread,
						     &image->libc,
						     &image->program };

	for (size_t i = 0; i < LENGTH(candidates); i++)
		if (candidates[i]->end &&
		    find_site_in(site, open_mapped_file(pid, candidates[i]),
				 candidates[i]))
			return true;
	return search_mapped_files(pid, site);
}

bool image_guess_site(struct site *site)
{
	static const char *const folders[] = { "/lib/x86_64-linux-gnu",
					       "/lib/aarch64-linux-gnu",
					       "/lib64", "/lib" };
	static const char *const names[] = { "libpthread.so.0", "libc.so.6",
					     "ld-musl-x86_64.so.1",
					     "ld-musl-aarch64.so.1" };

	for (size_t i = 0; i < LENGTH(folders) * LENGTH(names); i++) {
		char path[64];

		snprintf(path, sizeof path, "%s/%s", folders[i / LENGTH(names)],
			 names[i % LENGTH(names)]);
		if (find_site_in(site, open_plain(path), NULL))
			return true;
	}
	return false;
}
