#include "cmd/tp-bench/heap-profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Protobuf's wire types. A field's tag is its number << 3 | its wire type. */
enum {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
};

/* The field numbers that lead from a trace to a sampled allocation. */
enum {
	TRACE_PACKET = 1,
	PACKET_PROFILE_PACKET = 37,
	PROFILE_PROCESS_DUMPS = 5,
	PROCESS_SAMPLES = 2,
};

void heap_profile_write_config(int fd, const char *process_name,
			       int64_t interval, bool at_max)
{
	/* Every flush dumps the heap, so the flush period is set to a week. */
	dprintf(fd,
		"duration_ms: 0\n"
		"write_into_file: true\n"
		"flush_period_ms: 604800000\n"
		"flush_timeout_ms: 30000\n"
		"buffers { size_kb: 63488 }\n"
		"data_sources { config { name: \"android.packages_list\" } }\n"
		"data_sources { config {\n"
		"  name: \"android.heapprofd\"\n"
		"  heapprofd_config {\n"
		"    process_cmdline: \"%s\"\n"
		"    sampling_interval_bytes: %" PRId64 "\n"
		"    shmem_size_bytes: 8388608\n"
		"    block_client: true\n"
		"%s"
		"  }\n"
		"} }\n",
		process_name, interval,
		at_max ? "    dump_at_max: true\n" : "");
}

/*
 * Returns -1 at the end of the file. Only the lower 62 bits are kept, so that
 * adding a file offset to the result cannot overflow.
 */
static int64_t read_varint(FILE *file)
{
	uint64_t number = 0;

	for (int shift = 0, byte; shift < 64 && (byte = getc(file)) != EOF;
	     shift += 7) {
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return (int64_t)(number << 2 >> 2);
	}
	return -1;
}

/* After a tag, return the size of the rest of the field, or -1. */
static int64_t read_payload_size(FILE *file, int64_t tag)
{
	switch (tag & 7) {
	case WIRE_VARINT:
		return read_varint(file) < 0 ? -1 : 0;
	case WIRE_BYTES:
		return read_varint(file);
	case WIRE_64_BITS:
		return 8;
	case WIRE_32_BITS:
		return 4;
	default:
		return -1;
	}
}

/*
 * Whether the message that lasts until the offset end has a nested field at the
 * zero-terminated path of field numbers. A malformed message counts as having
 * it.
 */
/* NOLINTNEXTLINE(misc-no-recursion): the path's length bounds the depth. */
static bool may_have_field(FILE *file, int64_t end, const uint8_t *path)
{
	while (ftello(file) < end) {
		const int64_t tag = read_varint(file);
		const int64_t size = read_payload_size(file, tag);
		const int64_t next = ftello(file) + size;

		if (size < 0 || next > end)
			return true;
		if (tag == (*path << 3 | WIRE_BYTES) &&
		    (!path[1] || may_have_field(file, next, path + 1)))
			return true;
		if (fseeko(file, next, SEEK_SET))
			return true;
	}
	return false;
}

static bool lacks_allocations(FILE *file, int64_t size)
{
	static const uint8_t path[] = { TRACE_PACKET, PACKET_PROFILE_PACKET,
					PROFILE_PROCESS_DUMPS, PROCESS_SAMPLES,
					0 };

	return !fseeko(file, 0, SEEK_SET) && !may_have_field(file, size, path);
}

static const char *find_defect(FILE *file, int64_t size)
{
	if (!size)
		return "empty";
	if (fseeko(file, 0, SEEK_SET))
		return "unreadable";
	while (getc(file) == (TRACE_PACKET << 3 | WIRE_BYTES)) {
		const int64_t length = read_varint(file);

		if (length < 0 || fseeko(file, length, SEEK_CUR) ||
		    ftello(file) > size)
			return "cut short";
	}
	return NULL;
}

struct heap_profile_check heap_profile_check(int fd)
{
	struct heap_profile_check check = { .defect = "unreadable" };
	struct stat st;
	const int copy = fstat(fd, &st) ? -1 : dup(fd);

	if (copy < 0)
		return check;

	FILE *file = fdopen(copy, "r");

	if (!file) {
		close(copy);
		return check;
	}
	check.defect = find_defect(file, st.st_size);
	check.lacks_allocations = lacks_allocations(file, st.st_size);
	fclose(file);
	return check;
}
