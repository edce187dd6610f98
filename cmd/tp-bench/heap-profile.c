#include "cmd/tp-bench/heap-profile.h"

#include <inttypes.h>

#include "cmd/tp-bench/measurements.h"
#include "lib/path.h"

/* Of protocol buffers. */
enum {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
	PACKET_TAG = 1 << 3 | WIRE_BYTES,
};

void profile_write_config(int fd, int64_t interval, bool at_max)
{
	/* A flush dumps the heap, so the period, a week, means never. */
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
		"    process_cmdline: \"" SHELL_NAME "\"\n"
		"    sampling_interval_bytes: %" PRId64 "\n"
		"    shmem_size_bytes: 8388608\n"
		"    block_client: true\n"
		"%s"
		"  }\n"
		"} }\n",
		interval, at_max ? "    dump_at_max: true\n" : "");
}

/* -1 at the end of the file. Only the lower 62 bits are kept. */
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

/* Step over a packet whose tag has been read. */
static bool skip_packet(FILE *file)
{
	const int64_t length = read_varint(file);

	return length >= 0 && !fseeko(file, length, SEEK_CUR);
}

/* Whether the message has a field at that path, or cannot be read. */
/* NOLINTNEXTLINE(misc-no-recursion): the path bounds it. */
static bool may_have(FILE *file, int64_t end, const uint8_t *path)
{
	while (ftello(file) < end) {
		const int64_t tag = read_varint(file), wire = tag & 7;
		const int64_t number = wire == WIRE_VARINT || wire == WIRE_BYTES
					       ? read_varint(file)
				       : wire == WIRE_64_BITS ? 8
				       : wire == WIRE_32_BITS ? 4
							      : -1;
		const int64_t next =
			ftello(file) + (wire == WIRE_VARINT ? 0 : number);

		if (number < 0 || next > end ||
		    (tag == (*path << 3 | WIRE_BYTES) &&
		     (!path[1] || may_have(file, next, path + 1))) ||
		    fseeko(file, next, SEEK_SET))
			return true;
	}
	return false;
}

bool profile_is_hollow(const char *path)
{
	/* Trace.packet, .profile_packet, .process_dumps, .samples */
	static const uint8_t to_a_sample[] = { 1, 37, 5, 2, 0 };
	FILE *file = fopen(path, "re");
	const bool is_hollow =
		file && !may_have(file, path_size(path), to_a_sample);

	if (file)
		fclose(file);
	return is_hollow;
}

const char *profile_fault(const char *path)
{
	const int64_t size = path_size(path);
	FILE *file = fopen(path, "re");
	bool whole = true;

	if (!file)
		return "unreadable";
	while (whole && getc(file) == PACKET_TAG)
		whole = skip_packet(file) && ftello(file) <= size;
	fclose(file);
	return !size ? "empty" : !whole ? "cut short" : NULL;
}
