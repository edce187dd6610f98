/* The built-in tracer with Debian's gunicorn and Open MPI. */
#include "tests/gil-trace/helpers.h"

const char *suite_prepare(void)
{
	const char *missing =
		access("/usr/bin/gunicorn", X_OK) ||
				access("/usr/bin/mpirun", X_OK)
			? "gunicorn or openmpi-bin is not installed"
			: need_exact_methods();

	return missing ? missing : suite_isolate();
}

TEST(planted_line_of_a_gunicorn_worker_is_named_first)
{
	struct run *server = start(
		"env PYTHONDONTWRITEBYTECODE=1 /usr/bin/gunicorn --bind 127.0.0.1:8000 --workers 2 --threads 4 --pythonpath $TESTS/workloads gil-stacks");

	await(server, "Booting worker");
	await(server, "Booting worker");

	struct run *r = start_tracing("auto", server);

	shell("/usr/bin/python3 -c \"import concurrent.futures as f, http.client as h\n"
	      "def get(_): c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/'); assert c.getresponse().read() == b'done'\n"
	      "list(f.ThreadPoolExecutor(8).map(get, range(80)))\"");
	kill(r->pid, SIGINT);
	ck_assert_int_eq(finish(r), 0);
	kill(server->pid, SIGTERM);
	finish(server);
	check_first_line(r->out, "parse");
	assert_has(r->out, "called from application (gil-stacks.py:");
}

TEST(straggler_under_mpirun_is_named)
{
	assert_status(
		run("/usr/bin/mpirun --allow-run-as-root --oversubscribe -n 4 gil-trace --quiet -o job.json -- /usr/bin/python3" STACKS
		    "one_rank_lags 1"),
		0);
	assert_same(shell("ls job-*-rank[0-3].gilrec | wc -l"), "4");

	const struct run *r =
		run("gil-trace --report job-*.gilrec -o t --json j");

	assert_status(r, 0);
	ck_assert_ptr_eq(strstr(r->out, "Rank 2 on "), r->out);
	assert_has(r->out,
		   shell("echo 'most in doze (%s), and most for parse (%s).'",
			 planted_line("victim"), planted_line("parse")));
	assert_same(shell("jq -c '.ranks | map(.straggler)' j"),
		    "[true,false,false,false]");
	assert_same(shell("grep -c 'process_name.*rank [0-3] on ' t"), "4");
}
