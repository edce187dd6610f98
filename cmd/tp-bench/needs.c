/* What --doctor checks for tp-bench. It cannot check Perfetto's folder. */
#include <unistd.h>

#include "cmd/profbox/applets.h"

static bool has_glibc(struct supervisor *sv, struct problem *problem)
{
	static const char *const loaders[] = {
		"/lib64/ld-linux-x86-64.so.2",
		"/lib/ld-linux-aarch64.so.1",
		"/lib/ld-linux-armhf.so.3",
		"/lib/ld-linux-riscv64-lp64d.so.1",
		"/lib/ld-linux.so.2",
	};

	(void)sv;
	for (size_t i = 0; i < LENGTH(loaders); i++)
		if (!access(loaders[i], X_OK))
			return true;
	return problem_set(
		problem, "use --no-heap, or a system with glibc",
		"Perfetto's heap profiler needs glibc, and glibc's dynamic loader was not found");
}

const struct need tp_bench_needs[] = {
	{ NULL, "/proc", has_own_proc, .optional = true },
	{ NULL, "glibc", has_glibc, .optional = true },
	{ 0 },
};
