/*
 * Makes result folders for the tests of compare and details, from real rows of
 * Mesa with made-up times. Each frame has 12 render passes.
 */
#ifndef TEST_UTRACE_RESULTS_H
#define TEST_UTRACE_RESULTS_H

#include <stdarg.h>

#include "tests/support/test.h"

#define COMPARE                                                                \
	"utrace-gather compare --results r --alias-a a --alias-b b --event-start start_render_pass "

/*
 * Write CSV files in r/WORKLOAD for each of the space-separated aliases. The
 * format gives the variables of tests/workloads/retime.awk. Each file has its
 * own seed.
 */
PRINTF(4, 5)
static inline void write_results(const char *workload, const char *aliases,
				 int loops, const char *format, ...)
{
	char variables[128];
	va_list args;

	va_start(args, format);
	vsnprintf(variables, sizeof variables, format, args);
	va_end(args);
	shell("w='%s'; mkdir -p \"r/$w\"; for alias in %s; do for loop in $(seq 0 %d); do seed=$((${seed-0} + 1));"
	      "awk -v seed=$seed -f $TESTS/workloads/retime.awk group=4 %s $TESTS/data/turnip-26.1.6.csv >\"r/$w/trace_${w}_${alias}_$loop.csv\"; done; done",
	      workload, aliases, loops - 1, variables);
}

#endif
