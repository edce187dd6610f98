/* Tracy's items, and recordings that are cut, damaged or made up. */
#include <fcntl.h>

#include "cmd/tracy-capture-run/export/chrome-json.h"
#include "cmd/tracy-capture-run/report/stats.h"
#include "lib/base/path.h"
#include "tests/support/test.h"

#define DATA SOURCE_ROOT "/tests/data/tracy-"

static const char *const versions[] = { "0.11.1", "0.12.2", "0.13.1",
					"0.14.0" };

/* Numbers are by place, so these show a row that has slipped. */
static const struct {
	const char *name;
	enum role role;
	enum query query;
} landmarks[] = {
	{ "ZoneBegin", ROLE_ZONE, QUERY_LOCATION },
	{ "GpuZoneBeginSerial", ROLE_GPU_ZONE, QUERY_LOCATION },
	{ "ContextSwitch", ROLE_CONTEXT_SWITCH, QUERY_EXTERNAL_THREAD },
	{ "FiberEnter", ROLE_FIBER_ENTER, QUERY_FIBER },
	{ "Terminate", ROLE_TERMINATE },
	{ "LockMark", ROLE_OTHER, QUERY_LOCATION },
	{ "SysPowerReport", ROLE_OTHER, QUERY_STRING },
	{ "ParamSetup", ROLE_OTHER, QUERY_STRING },
	{ "MemNamePayload", ROLE_PAYLOAD, QUERY_STRING },
	{ "FiberName", ROLE_NAME, QUERY_FIBER },
};

static unsigned long next_number(char **rest)
{
	*rest += strcspn(*rest, " ");
	return strtoul(*rest, rest, 10);
}

TEST_EACH(table_is_that_of_tracys_source, versions)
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
		for (size_t i = 0; i < LENGTH(landmarks); i++) {
			if (strncmp(name, landmarks[i].name, length) != 0 ||
			    landmarks[i].name[length])
				continue;
			ck_assert_uint_eq(types[count].role, landmarks[i].role);
			ck_assert_uint_eq(types[count].query,
					  landmarks[i].query);
			found++;
		}
	}
	ck_assert_uint_eq(types[count].size, 0);
	ck_assert_uint_eq(found, LENGTH(landmarks));
	free(text);
}

static enum end last_end;

/* -1 if it cannot be opened. */
static int64_t count_zones(const char *path)
{
	struct recording *recording = recording_open(path);
	struct figures figures;

	if (!recording)
		return -1;
	ck_assert(!figures_gather(&figures, recording));
	for (uint32_t i = 0; i < figures.story->sites.all.count; i++)
		ck_assert(story_place(figures.story, i).name);
	last_end = recording->end;
	figures_free(&figures);
	recording_close(recording);
	return (int64_t)figures.zone_count;
}

static void hush(void)
{
	dup2(open("said", O_WRONLY | O_CREAT, 0666), STDERR_FILENO);
}

TEST(recording_cut_at_any_byte_gives_what_it_holds)
{
	shell("cp " DATA "0.14.0.tracyrec r");
	hush();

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
		"profbox: warning: r is cut short; what comes before that is used");
}

static FILE *made;
static uint8_t frame[FRAME_MAX], *frame_end = frame;

/* Of 0.14, at a tick a nanosecond. */
static void begin(void)
{
	uint8_t welcome[1170] = { 0 };

	memcpy(welcome, &(double){ 1 }, sizeof(double));
	made = fopen("r", "w");
	recording_write_start(made, 82);
	recording_write_chunk(made, CHUNK_WELCOME, welcome, sizeof welcome);
}

static void flush(void)
{
	static uint8_t block[BLOCK_MAX];
	const size_t size = (size_t)(frame_end - frame);
	const uint8_t *end = mempcpy(lz4_put_plain(block, size), frame, size);

	recording_write_chunk(made, CHUNK_FRAME, block, (size_t)(end - block));
	fflush(made);
	frame_end = frame;
}

static void put(uint8_t number, uint64_t first, size_t first_size,
		size_t second_size)
{
	if (frame_end > frame + FRAME_MAX - 32)
		flush();
	*frame_end++ = number;
	frame_end = mempcpy(frame_end, &first, first_size);
	frame_end = mempcpy(frame_end, &(uint64_t){ number == 83 ? 0 : 1 },
			    second_size);
}

static const struct {
	uint8_t number, size;
	uint64_t delta, length;
} zone_ends[] = {
	{ 27, 2, 65535, 65535 },
	{ 26, 4, 0, 65536 },
	{ 26, 4, UINT32_MAX, 65535 + (UINT64_C(1) << 32) },
	{ 25, 8, 1, 65537 + (UINT64_C(1) << 32) },
	{ 25, 8, (uint64_t)-3, 0 },
};

TEST_EACH(each_width_of_a_delta_starts_where_the_last_ends, zone_ends)
{
	struct figures figures;

	begin();
	put(21, 10, 2, 8);
	put(zone_ends[row].number, zone_ends[row].delta, zone_ends[row].size,
	    0);
	flush();
	hush();

	struct recording *recording = recording_open("r");

	ck_assert(!figures_gather(&figures, recording));
	ck_assert_uint_eq(figures.zone_count, 1);
	ck_assert_uint_eq(figures.zones.list[0].total, zone_ends[row].length);
	figures_free(&figures);
	recording_close(recording);
}

TEST(zones_on_one_tick_nest_in_a_timeline)
{
	begin();
	put(21, 1000, 2, 8);
	put(21, 0, 2, 8);
	put(27, 1000, 2, 0);
	put(27, 0, 2, 0);
	flush();
	hush();

	struct recording *recording = recording_open("r");
	FILE *out = fopen("t.json", "w");

	ck_assert(!convert_to_json(out, recording));
	fclose(out);
	recording_close(recording);
	assert_same(shell("jq -c '.traceEvents[1:] | map([.ts, .dur])' t.json"),
		    "[[1.003,0.997],[1,1.003]]");
}

static const uint64_t frame_counts[] = { 1000, 2500000 };

/* Of every 100 frames, 95 take 10 and 5 take 30. */
TEST_EACH(frame_percentiles_hold_at_any_length, frame_counts)
{
	struct figures figures;

	begin();
	for (uint64_t i = 0, time = 0; i <= frame_counts[row];
	     time += i++ % 20 ? 10 : 30)
		put(83, time, 8, 8);
	flush();
	hush();

	struct recording *recording = recording_open("r");

	ck_assert(!figures_gather(&figures, recording));

	const struct track_figures *set = &figures.tracks.list[1];

	ck_assert_uint_eq(set->count, frame_counts[row]);
	ck_assert_uint_eq(set->total, 11 * set->count);
	ck_assert_uint_eq(figures_percentile(set, 94), 10);
	ck_assert_uint_eq(figures_percentile(set, 96), 30);
	ck_assert_int_eq(!!set->thinnings, row);
	figures_free(&figures);
	recording_close(recording);
}
