/*
 * main() for every suite: the environment, a folder for each test, and skips.
 */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/support/test.h"

enum {
	TEST_TIMEOUT = 400, /* seconds; only a hang should come near it */
};

static Suite *suite;
static char scratch[PATH_MAX];
static bool optional;

static void enter_folder(void);
static void check_nothing_is_left(void);

/* Each row becomes a test of its own, so that Check prints the row's label. */
void suite_add(TTest *test, int row, const char *label)
{
	static TCase *rows;

	if (!suite)
		suite = suite_create(program_invocation_name);
	if (!row) {
		rows = tcase_create(test->name);
		tcase_set_timeout(rows, TEST_TIMEOUT);
		tcase_add_checked_fixture(rows, enter_folder,
					  check_nothing_is_left);
		suite_add_tcase(suite, rows);
	}
	test->name = label ? label : "";
	tcase_add_loop_test(rows, test, row, row + 1);
}

__attribute__((weak)) const char *suite_prepare(void)
{
	return NULL;
}

const char *suite_optional(const char *reason)
{
	optional = true;
	return reason;
}

const char *suite_need_perf(void)
{
	/* NOLINTBEGIN(cert-env33-c): run() works only inside a test. */
	if (system("node --version >/dev/null 2>&1"))
		return "node is not installed";
	if (system("perf record --no-buildid" LOW_RATE
		   "--output - true >/dev/null 2>&1"))
		return "perf is not installed, or may not sample (kernel.perf_event_paranoid)";
	/* NOLINTEND(cert-env33-c) */
	return NULL;
}

const char *unprivileged(void)
{
	return geteuid() ? "" : "setpriv --bounding-set=-all --inh-caps=-all";
}

const char *suite_cache(void)
{
	const char *cache = getenv("PROFBOX_CACHE");

	return cache ? cache : CACHE;
}

static void prepend_to_path(const char *folder)
{
	const char *rest = getenv("PATH");
	char *path;

	if (asprintf(&path, "%s:%s", folder, rest ? rest : "") < 0)
		abort();
	setenv("PATH", path, 1);
	free(path);
}

void suite_use_fakes(void)
{
	prepend_to_path(SOURCE_ROOT "/tests/fakes");
	prepend_to_path(SOURCE_ROOT "/build/tests/fakes");
}

void suite_use_fake_transports(void)
{
	prepend_to_path(SOURCE_ROOT "/tests/fakes/transports");
}

/*
 * Reset the signals and variables that the suite inherited, so that results do
 * not depend on what started it.
 */
static void reset_inheritance(void)
{
	static const char *const variables[] = {
		"IREE_TRACY_CAPTURE", "NODE_OPTIONS", "MAKEFLAGS",
		"MAKELEVEL",	      "LD_PRELOAD",
	};
	const char *links = getenv("PROFBOX_LINKS");
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	for (size_t i = 0; i < LENGTH(variables); i++)
		unsetenv(variables[i]);
	setenv("LC_ALL", "C", 1);
	setenv("TERM", "xterm", 1);
	setenv("TESTS", SOURCE_ROOT "/tests", 1);
	/* chroot is in /usr/sbin, which an ordinary user's PATH lacks. */
	prepend_to_path("/usr/sbin");
	prepend_to_path(SOURCE_ROOT "/build/tests/workloads");
	prepend_to_path(links ? links : SOURCE_ROOT "/build/tests/links");
}

static void enter_folder(void)
{
	char folder[PATH_MAX + 16];

	snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
	ck_assert(mkdtemp(folder) && !chdir(folder));
	ck_assert(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	/*
	 * Check's handlers kill the whole process group, and a forked child
	 * would run them if it got a signal before its exec.
	 */
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
}

static void check_nothing_is_left(void)
{
	pid_t pid = waitpid(-1, NULL, WNOHANG);

	ck_assert_msg(pid < 0 && errno == ECHILD, "a process was left behind");
}

static int remove_entry(const char *path, const struct stat *st, int kind,
			struct FTW *walk)
{
	(void)st, (void)kind, (void)walk;
	remove(path);
	return 0;
}

static int run_tests(const char *name, const char *missing)
{
	const char *ci = getenv("CI");
	SRunner *runner = srunner_create(suite);
	int failed = 0;

	if (missing) {
		failed = !optional && ci && !strcmp(ci, "true");
		printf("%s %s: %s\n", failed ? "CANNOT SKIP" : "SKIPPED", name,
		       missing);
	} else {
		srunner_run_all(runner, CK_ENV);
		failed = srunner_ntests_failed(runner);
	}
	srunner_free(runner);
	return failed;
}

int main(int argc, char **argv)
{
	const char *temporary = getenv("TMPDIR");
	char pattern[PATH_MAX];

	reset_inheritance();

	const char *missing = suite_prepare();

	snprintf(pattern, sizeof pattern, "%s/profbox-test.XXXXXX",
		 temporary ? temporary : "/tmp");
	if (argc != 1 || !mkdtemp(pattern) || !realpath(pattern, scratch))
		return 2;

	int failed = run_tests(argv[0], missing);

	if (failed && !missing)
		printf("the tests' folders are in %s\n", scratch);
	else
		nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	return !!failed;
}

uint32_t draw(uint32_t limit)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
	return (uint32_t)(state >> 33) % limit;
}

void keep_to_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET((size_t)sched_getcpu(), &one);
	ck_assert(!sched_setaffinity(0, sizeof one, &one));
}
