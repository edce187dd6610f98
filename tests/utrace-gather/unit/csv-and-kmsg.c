/* What utrace-gather reads from Mesa and from the kernel. */
#include <poll.h>
#include <sys/klog.h>

#include "cmd/utrace-gather/csv.h"
#include "cmd/utrace-gather/gather/faults.h"
#include "cmd/utrace-gather/gather/kmsg.h"
#include "tests/support/test.h"

static const struct {
	const char *file;
	bool is_cut;
} csvs[] = {
	{ "anv-26.1.6", false },
	{ "freedreno-gl-26.1.6", false },
	{ "radeonsi-26.1.6-noevents", false },
	{ "turnip-25.0.7", false },
	{ "turnip-26.1.6-aborted", true },
	{ "turnip-26.1.6-freetext", false },
	{ "turnip-26.1.6-twodevices", false },
};

static void check_stats(const char *script, int row)
{
	struct csv_stats stats;

	shell("cp $TESTS/data/%s.csv clean; sed '%s' clean >saved",
	      csvs[row].file, script);
	ck_assert(csv_scan("saved", &stats) && stats.has_header);
	ck_assert_uint_eq(
		stats.events,
		strtoull(
			shell("grep -cE '^([0-9]+,){3}[a-z_0-9]+,' clean || :"),
			NULL, 10));
	ck_assert(stats.is_cut == csvs[row].is_cut && !stats.has_nuls);
}

TEST_ROWS_BY(rows_of_a_real_csv_are_counted, csvs, file)
{
	check_stats("", row);
	check_stats("1s/^/\\xef\\xbb\\xbf/; s/$/\\r/", row);
}

TEST(rows_are_counted_across_blocks)
{
	struct csv_stats stats;

	shell("yes 12,345,6789,start_x,a=1 | head -n 50000 >csv; head -c 99999 /dev/zero >>csv");
	ck_assert(csv_scan("csv", &stats) && stats.has_nuls);
	ck_assert_uint_eq(stats.events, 50000);
}

static const struct {
	const char *file;
	bool faulty;
} logs[] = { { "faults", true }, { "benign", false } };

TEST_ROWS_BY(messages_are_told_apart, logs, file)
{
	struct faults faults;
	struct kmsg kmsg;
	long count = 0;

	ck_assert(!faults_compile(&faults, &(struct strvec){ 0 }));
	shell("echo '3,1,1,-;GPU HANG: ecode from before' >log");
	ck_assert(!kmsg_open(&kmsg, "log"));
	shell("cat $TESTS/data/kmsg-%s.txt >>log", logs[row].file);
	for (const char *message; (message = kmsg_next(&kmsg)); count++)
		ck_assert_msg(faults_match(&faults, message) ==
				      logs[row].faulty,
			      "%s", message);
	ck_assert_int_gt(count, 0);
	ck_assert_int_eq(count,
			 strtol(shell("grep -c '^[0-7],' log"), NULL, 10) - 1);
	faults_free(&faults);
	kmsg_close(&kmsg);
}

static bool is_readable(const struct kmsg *kmsg)
{
	return poll(&(struct pollfd){ kmsg->wake_fd, POLLIN, 0 }, 1, 0) > 0;
}

static const char *const makers[] = { "touch", "mkfifo" };

TEST_STRINGS(record_may_arrive_in_pieces, makers)
{
	struct kmsg kmsg;

	shell("%s log", makers[row]);
	ck_assert(!kmsg_open(&kmsg, "log") && kmsg_stop_polling(&kmsg));
	ck_assert(!is_readable(&kmsg));
	shell("printf '3,1,1,-;one' >>log");
	ck_assert(is_readable(&kmsg) && !kmsg_next(&kmsg) &&
		  !is_readable(&kmsg));
	shell("printf '\\\\x0atwo\\\\x5c\\r\\n' >>log");
	assert_same(kmsg_next(&kmsg), "one two\\");
	kmsg_close(&kmsg);
}

TEST(log_survives_truncation_and_endless_lines)
{
	struct kmsg kmsg;

	shell("printf %%0999d 0 >log");
	ck_assert(!kmsg_open(&kmsg, "log"));
	shell("printf '%%0300000d\\n3,1,1,-;next\\n' 0 >>log");
	assert_same(kmsg_next(&kmsg), "next");
	shell("echo '3,1,1,-;again' >log");
	assert_same(kmsg_next(&kmsg), "again");
	kmsg_close(&kmsg);
}

static const char *ring;

/* Stands in for the system call, since a test may not write to the real log. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int klogctl(int action, char *buffer, int size)
{
	ck_assert_int_eq(action, 3);
	return snprintf(buffer, (size_t)size, "%s", ring);
}

TEST(klogctl_gives_each_message_once)
{
	struct kmsg kmsg = { .source = KMSG_KLOGCTL,
			     .fd = -1,
			     .wake_fd = -1,
			     .buffer = malloc(KMSG_BUFFER) };

	ring = "<6>[    1.000000] one\n";
	assert_same(kmsg_next(&kmsg), "one");
	ck_assert_ptr_null(kmsg_next(&kmsg));
	ring = "<6>[    1.000000] one\n<12>[    2.000000] a program\n<3>two\n";
	assert_same(kmsg_next(&kmsg), "two");
	ck_assert(!kmsg_next(&kmsg) && !kmsg.lost);
	ring = "<3>[    9.000000] nine\n";
	assert_same(kmsg_next(&kmsg), "nine");
	ck_assert(kmsg.lost);
	kmsg_close(&kmsg);
}
