/* The item table, and recordings that are truncated, damaged or synthetic. */
#include <fcntl.h>

#include "cmd/tracy-capture-run/export/timeline.h"
#include "cmd/tracy-capture-run/report/stats.h"
#include "lib/base/path.h"
#include "tests/support/test.h"

#define DATA SOURCE_ROOT "/tests/data/tracy-"

static const char *const versions[] = { "0.9.1",  "0.10",   "0.11.1",
					"0.12.2", "0.13.1", "0.14.0" };

/* Items are numbered by position, so these detect a misplaced table row. */
static const struct {
	const char *name;
	enum role role;
	enum query query;
} spot_checks[] = {
	{ "ZoneBegin", ROLE_ZONE, QUERY_LOCATION },
	{ "ZoneValidation", ROLE_ZONE_VALIDATION },
	{ "GpuZoneBeginSerial", ROLE_GPU_ZONE, QUERY_LOCATION },
	{ "ContextSwitch", ROLE_CONTEXT_SWITCH, QUERY_EXTERNAL_THREAD },
	{ "FiberEnter", ROLE_FIBER_ENTER, QUERY_FIBER },
	{ "Terminate", ROLE_TERMINATE },
	{ "LockMark", ROLE_LOCK_MARK, QUERY_LOCATION },
	{ "SysPowerReport", ROLE_POWER, QUERY_STRING },
	{ "ParamSetup", ROLE_OTHER, QUERY_STRING },
	{ "MemNamePayload", ROLE_POOL_NAME, QUERY_STRING },
	{ "FiberName", ROLE_NAME, QUERY_FIBER },
};

static unsigned long next_number(char **rest)
{
	*rest += strcspn(*rest, " ");
	return strtoul(*rest, rest, 10);
}

TEST_STRINGS(table_is_that_of_tracys_source, versions)
{
	char *text = strdup(shell("sed '1s/ [a-z_]* / /g' " DATA "%s.items",
				  versions[row]));
	char *rest = text;
	const struct release *release =
		release_find((uint32_t)next_number(&rest));
	struct item_type types[256];
	size_t count = 0, found = 0;

	ck_assert_uint_eq(next_number(&rest), welcome_size(release, NULL, 0));
	ck_assert_uint_eq(next_number(&rest), release->flags_at);
	release_list_items(release, types);
	for (; *rest; count++) {
		const char *name = rest + 1;
		const size_t length = strcspn(name, " ");

		ck_assert_uint_eq(next_number(&rest), count);
		ck_assert_uint_eq(next_number(&rest), types[count].size);
		if (types[count].role == ROLE_ZONE ||
		    types[count].role == ROLE_ZONE_END)
			ck_assert_uint_le(types[count].size, ZONE_SIZE_MAX);
		for (size_t i = 0; i < LENGTH(spot_checks); i++) {
			if (strncmp(name, spot_checks[i].name, length) != 0 ||
			    spot_checks[i].name[length])
				continue;
			ck_assert_uint_eq(types[count].role,
					  spot_checks[i].role);
			ck_assert_uint_eq(types[count].query,
					  spot_checks[i].query);
			found++;
		}
	}
	ck_assert_uint_eq(types[count].size, 0);
	/* Tracy 0.9 has no SysPowerReport. */
	ck_assert_uint_eq(found,
			  LENGTH(spot_checks) - (release->protocol < 64));
	free(text);
}

TEST(queries_before_0_11_have_other_numbers)
{
	static const enum query old[] = { QUERY_FIBER, QUERY_DISCONNECT,
					  QUERY_STACK_FRAME,
					  QUERY_EXTERNAL_THREAD, QUERY_SYMBOL };

	for (uint8_t number = 7; number <= 11; number++) {
		ck_assert_uint_eq(
			release_query_number(release_find(64), old[number - 7]),
			number);
		ck_assert_uint_eq(release_query(release_find(63), number),
				  old[number - 7]);
		ck_assert_uint_eq(release_query(release_find(66), number),
				  number);
	}
}

struct walk {
	int64_t open_zones;
	size_t zone_items, other_items, locations;
};

static struct walk walk_items(const char *version, bool skips_zones)
{
	shell("cp " DATA "%s.tracyrec r", version);

	struct recording *r = recording_open("r");
	struct hash locations = { 0 };
	struct walk walk = { 0 };

	for (struct item item; recording_next(r, &item);) {
		const enum role role = item.type->role;

		walk.open_zones +=
			(role == ROLE_ZONE) - (role == ROLE_ZONE_END);
		if (role == ROLE_ZONE)
			hash_set(&locations, item_pointer(&item), true);
		if (role == ROLE_ZONE || role == ROLE_ZONE_END ||
		    role == ROLE_ZONE_VALIDATION)
			walk.zone_items++;
		else
			walk.other_items++;
		if (skips_zones)
			walk.open_zones += stream_skip_zones(&r->stream);
	}
	walk.locations = locations.count;
	hash_free(&locations);
	recording_close(r);
	return walk;
}

TEST_STRINGS(skipping_zones_loses_no_location_and_no_other_item, versions)
{
	const struct walk whole = walk_items(versions[row], false);
	const struct walk fast = walk_items(versions[row], true);

	ck_assert_int_eq(fast.open_zones, whole.open_zones);
	ck_assert_uint_eq(fast.other_items, whole.other_items);
	ck_assert_uint_eq(fast.locations, whole.locations);
	ck_assert_uint_lt(fast.zone_items, whole.zone_items / 10);
}

static enum end last_end;

/* Returns -1 if the recording cannot be opened. */
static int64_t count_zones(const char *path)
{
	struct recording *recording = recording_open(path);
	struct tracy_stats stats;

	if (!recording)
		return -1;
	ck_assert(!tracy_stats_collect(&stats, recording, NULL));
	for (uint32_t i = 0; i < stats.decoder->sites.all.count; i++)
		ck_assert(decoder_location(stats.decoder, i).name);
	last_end = recording->end;
	tracy_stats_free(&stats);
	recording_close(recording);
	return (int64_t)stats.zone_count;
}

static void redirect_stderr(void)
{
	dup2(open("said", O_WRONLY | O_CREAT, 0666), STDERR_FILENO);
}

TEST(recording_cut_at_any_byte_gives_what_it_holds)
{
	shell("cp " DATA "0.14.0.tracyrec r");
	redirect_stderr();

	int64_t zones = count_zones("r");

	ck_assert_int_eq(zones, 1605);
	for (int64_t size = path_size("r") - 1; size >= 0; size--) {
		ck_assert(!truncate("r", size));

		const int64_t fewer = count_zones("r");

		ck_assert_int_le(fewer, zones);
		ck_assert_int_eq(fewer < 0, size < 16 + 4 + 1170);
		ck_assert_int_eq(last_end, END_CUT);
		zones = fewer;
	}
	assert_same(
		shell("sort -u said"),
		"profbox: r is cut short before its first event\nprofbox: r is empty\n"
		"profbox: warning: r is cut short; only the data before that point is used");
}

/* Item numbers in Tracy 0.14. */
enum {
	ZONE_BEGIN_16 = 21,
	ZONE_END_64 = 25,
	ZONE_END_32 = 26,
	ZONE_END_16 = 27,
	FRAME_MARK = 83,
};

static FILE *file;
static uint8_t frame[FRAME_MAX], *frame_end = frame;

/* Start a Tracy 0.14 recording named "r", in which a tick is a nanosecond. */
static void begin_recording(void)
{
	uint8_t welcome[1170] = { 0 };

	memcpy(welcome, &(double){ 1 }, sizeof(double));
	file = fopen("r", "w");
	tracyrec_write_header(file, 82);
	tracyrec_write_chunk(file, CHUNK_WELCOME, welcome, sizeof welcome);
}

static void write_frame(void)
{
	static uint8_t block[BLOCK_MAX];
	const size_t size = (size_t)(frame_end - frame);
	const uint8_t *end =
		mempcpy(lz4_put_literal_header(block, size), frame, size);

	tracyrec_write_chunk(file, CHUNK_FRAME, block, (size_t)(end - block));
	fflush(file);
	frame_end = frame;
}

/* Add an item: its number, a first field, and perhaps a pointer. */
static void add_item(uint8_t number, uint64_t first, size_t first_size,
		     size_t second_size)
{
	if (frame_end > frame + FRAME_MAX - 32)
		write_frame();
	*frame_end++ = number;
	frame_end = mempcpy(frame_end, &first, first_size);
	frame_end =
		mempcpy(frame_end, &(uint64_t){ number == FRAME_MARK ? 0 : 1 },
			second_size);
}

static const struct {
	const char *name;
	uint8_t number, size;
	uint64_t delta, length;
} zone_ends[] = {
	{ "largest 16-bit", ZONE_END_16, 2, 65535, 65535 },
	{ "smallest 32-bit", ZONE_END_32, 4, 0, 65536 },
	{ "largest 32-bit", ZONE_END_32, 4, UINT32_MAX,
	  65535 + (UINT64_C(1) << 32) },
	{ "small 64-bit", ZONE_END_64, 8, 1, 65537 + (UINT64_C(1) << 32) },
	{ "negative", ZONE_END_64, 8, (uint64_t)-3, 0 },
};

TEST_ROWS(each_width_of_a_delta_starts_where_the_last_ends, zone_ends)
{
	struct tracy_stats stats;

	begin_recording();
	add_item(ZONE_BEGIN_16, 10, 2, 8);
	add_item(zone_ends[row].number, zone_ends[row].delta,
		 zone_ends[row].size, 0);
	write_frame();
	redirect_stderr();

	struct recording *recording = recording_open("r");

	ck_assert(!tracy_stats_collect(&stats, recording, NULL));
	ck_assert_uint_eq(stats.zone_count, 1);
	ck_assert_uint_eq(stats.zones.list[0].total, zone_ends[row].length);
	tracy_stats_free(&stats);
	recording_close(recording);
}

TEST(zones_on_one_tick_nest_in_a_timeline)
{
	begin_recording();
	add_item(ZONE_BEGIN_16, 1000, 2, 8);
	add_item(ZONE_BEGIN_16, 0, 2, 8);
	add_item(ZONE_END_16, 1000, 2, 0);
	add_item(ZONE_END_16, 0, 2, 0);
	write_frame();
	redirect_stderr();

	struct recording *recording = recording_open("r");
	FILE *out = fopen("t.json", "w");

	ck_assert(!export_timeline(out, ".json", recording));
	fclose(out);
	recording_close(recording);
	assert_same(shell("jq -c '.traceEvents[1:] | map([.ts, .dur])' t.json"),
		    "[[1.003,0.997],[1,1.003]]");
}

static const struct {
	const char *name;
	uint64_t count;
	bool estimated;
} frame_counts[] = { { "exact", 1000, false }, { "sampled", 2500000, true } };

/* Of every 100 frames, 95 take 10 ns and 5 take 30 ns. */
TEST_ROWS(frame_percentiles_hold_at_any_length, frame_counts)
{
	struct tracy_stats stats;

	begin_recording();
	for (uint64_t i = 0, time = 0; i <= frame_counts[row].count;
	     time += i++ % 20 ? 10 : 30)
		add_item(FRAME_MARK, time, 8, 8);
	write_frame();
	redirect_stderr();

	struct recording *recording = recording_open("r");

	ck_assert(!tracy_stats_collect(&stats, recording, NULL));

	const struct frame_stats *set = stats.tracks.list[1].frames;

	ck_assert_uint_eq(set->count, frame_counts[row].count);
	ck_assert_uint_eq(set->total, 11 * set->count);
	ck_assert_uint_eq(frame_percentile(set, 94), 10);
	ck_assert_uint_eq(frame_percentile(set, 96), 30);
	ck_assert_int_eq(!!set->halvings, frame_counts[row].estimated);
	tracy_stats_free(&stats);
	recording_close(recording);
}
