/* Spools, checked against plain arrays. */
#include "cmd/tracy-capture-run/export/native/spool.h"
#include "tests/support/test.h"

static const struct {
	const char *name;
	uint32_t spools, records;
} loads[] = {
	{ "in memory", 3, 1000 },
	{ "spilled", 3, 100000 },
	{ "more buffers than memory allows", 400, 10000 },
};

TEST_ROWS(records_come_back_with_their_last_patch, loads)
{
	static struct spill spill = { .beside = "t" };
	const uint32_t count = loads[row].spools, records = loads[row].records;
	struct spool *spools = calloc(count, sizeof *spools);
	uint64_t *model = calloc((size_t)count * records, sizeof *model);
	size_t same = 0;

	for (uint32_t n = 0; n < records; n++)
		for (size_t i = 0; i < count; i++) {
			const size_t earlier = draw(64) ? n : draw(n + 1);
			uint64_t *value = &model[i * records + earlier];

			spool_push(&spill, &spools[i], uint64_t, 0);
			*value = draw(1000);
			spool_patch(&spill, &spools[i], earlier * sizeof *value,
				    value, sizeof *value);
		}
	for (size_t i = 0; i < count; i++)
		for (struct piece piece = { 0 };
		     spool_next(&spill, &spools[i], &piece); same += piece.size)
			ck_assert(!memcmp(piece.bytes, (char *)model + same,
					  piece.size));
	ck_assert_uint_eq(same, sizeof *model * count * records);
	ck_assert_uint_le(spill.buffered, 20 << 20);
	assert_same(shell("ls"), "");
	spill_close(&spill);
	free(spools);
	free(model);
}
