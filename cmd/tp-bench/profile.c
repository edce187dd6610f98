#include "cmd/tp-bench/profile.h"

#include <inttypes.h>

#include "cmd/tp-bench/bench.h"
#include "lib/path.h"

enum {
	PACKET_TAG = 0x0a, /* protobuf: field 1, with a length */
	LENGTH_BITS = 35,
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

/* Step over a packet whose tag has been read. */
static bool skip_packet(FILE *file)
{
	int64_t length = 0;

	for (int shift = 0; shift < LENGTH_BITS; shift += 7) {
		int byte = getc(file);

		if (byte == EOF)
			break;
		length |= (int64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return !fseeko(file, length, SEEK_CUR);
	}
	return false;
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
