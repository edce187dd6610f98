/* Perf rings, on a machine whose list of online processors we make up. */
#include "lib/proc/ring.h"

#include <sched.h>
#include <sys/mount.h>

#include "lib/base/message.h"
#include "tests/support/test.h"

const char *suite_prepare(void)
{
	const char *missing = suite_need_perf();

	return missing ? missing : suite_isolate();
}

/* Make the processor that we run on the only one online, and return it. */
static int stage_one_online_cpu(void)
{
	keep_to_one_cpu();
	shell("echo %d >online", sched_getcpu());
	ck_assert(!unshare(CLONE_NEWNS) &&
		  !mount("online", "/sys/devices/system/cpu/online", NULL,
			 MS_BIND, NULL));
	return sched_getcpu();
}

TEST(offline_processor_gets_no_ring)
{
	const int cpu = stage_one_online_cpu();
	ring_set rings;

	ck_assert(ring_open_all(&rings));
	ck_assert_uint_eq(rings.count, 1);
	ck_assert_int_eq(rings.list[0].cpu, cpu);
	ring_close_all(&rings);
	ck_assert(!message_is_partial());
}

TEST(every_online_processor_gets_a_ring_whatever_our_affinity)
{
	const long online =
		strtol(shell("grep -c '^cpu[0-9]' /proc/stat"), NULL, 10);
	ring_set rings;

	keep_to_one_cpu();
	ck_assert(ring_open_all(&rings));
	ck_assert_int_eq((long)rings.count, online);
	ring_close_all(&rings);
}

TEST(processor_that_comes_online_makes_the_result_partial)
{
	const int cpu = stage_one_online_cpu();
	ring_set rings;

	ck_assert(ring_open_all(&rings) && freopen("err", "w", stderr));
	shell("echo %d,1000-1002 >online", cpu);
	ring_close_all(&rings);
	ck_assert(message_is_partial());
	assert_has(message_partial_reasons()[0], "not recorded: 3");
}
