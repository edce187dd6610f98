/* The decoder of perf records, on records that are built word by word. */
#include "lib/proc/perf-record.h"

#include "lib/base/hash.h"
#include "tests/support/test.h"

#define WORD_LIST(...)                                                         \
	(const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })
#define PAIR(low, high) key_of_pair(high, low)

static const struct perf_event_attr attr = {
	.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
		       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER,
	.sample_period = 9,
};

static union perf_raw raw;
static struct perf_record record;

static bool decode(uint32_t type, uint16_t misc, const uint64_t *words,
		   size_t size)
{
	raw.head =
		(struct perf_event_header){ type, misc, (uint16_t)(size + 8) };
	memcpy(raw.words + 1, words, size);
	return perf_record_decode(&record, &raw, &attr);
}

TEST(sample_has_its_thread_time_chain_and_register)
{
	ck_assert(decode(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
			 WORD_LIST(PAIR(7, 8), 50, 1, 2, 0x10, 0x20,
				   PERF_SAMPLE_REGS_ABI_64, 0xabc)));
	ck_assert(record.pid == 7 && record.tid == 8 && record.time == 50);
	ck_assert(!record.sample.in_kernel);
	ck_assert_uint_eq(record.sample.period, 9);
	ck_assert_uint_eq(record.sample.depth, 2);
	ck_assert_uint_eq(record.sample.chain[1], 0x20);
	ck_assert_uint_eq(record.sample.user_register, 0xabc);
}

TEST(chain_longer_than_its_record_is_refused)
{
	ck_assert(!decode(PERF_RECORD_SAMPLE, 0,
			  WORD_LIST(PAIR(7, 8), 50, 1, 2, 0x10)));
}

TEST(mapping_has_its_path_build_id_and_time)
{
	ck_assert(decode(PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID,
			 WORD_LIST(PAIR(7, 8), 0x1000, 0x200, 0x30,
				   PAIR(2, 0xcdab), 0, 0, 0, '/', PAIR(7, 8),
				   50)));
	ck_assert(record.type == PERF_RECORD_MMAP && record.time == 50);
	ck_assert(record.mmap.start == 0x1000 && record.mmap.size == 0x200 &&
		  record.mmap.offset == 0x30);
	assert_same(record.mmap.path, "/");
	ck_assert_uint_eq(record.mmap.build_id_size, 2);
	ck_assert_mem_eq(record.mmap.build_id, "\xab\xcd", 2);
}

TEST(name_without_its_end_is_refused)
{
	ck_assert(!decode(PERF_RECORD_COMM, 0, WORD_LIST(7, UINT64_MAX)));
	ck_assert(!decode(PERF_RECORD_MMAP, 0,
			  WORD_LIST(7, 1, 1, 0, UINT64_MAX)));
}

TEST(exec_exit_and_loss_are_decoded)
{
	ck_assert(decode(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
			 WORD_LIST(PAIR(7, 8), 'x', PAIR(7, 8), 50)));
	ck_assert(record.comm.is_exec && record.time == 50);
	assert_same(record.comm.name, "x");
	ck_assert(decode(PERF_RECORD_EXIT, 0,
			 WORD_LIST(PAIR(7, 1), PAIR(8, 2), 60)));
	ck_assert(record.pid == 7 && record.parent == 1 && record.tid == 8 &&
		  record.time == 60);
	ck_assert(decode(PERF_RECORD_LOST, 0, WORD_LIST(3, 41)));
	ck_assert_uint_eq(record.lost, 41);
}
