/* Traces for utrace-gather gather_all, which the fake launcher replays. */
#ifndef TEST_UTRACE_TRACES_H
#define TEST_UTRACE_TRACES_H

#include "tests/support/test.h"

#define GATHER                                                                 \
	"utrace-gather gather_all --traces-list list --traces-dir . --launcher replay --results r --alias x --kmsg kmsg --json j "

/*
 * Write a trace and list it. Line N of a trace says what its Nth replay does;
 * see tests/fakes/replay.
 */
static void add_trace(const char *name, const char *script)
{
	write_file(name, script, strlen(script));
	shell("touch kmsg; rm -f %s.count; grep -sqx %s list || echo %s >>list",
	      name, name, name);
}

/*
 * For each CSV of a trace, its loop number and FAKE_BUILD, as in "0old 1new".
 */
static const char *loops_of(const char *name)
{
	return shell(
		"cd r/%s; grep -sH start_ *.csv | sed 's/.*_\\([0-9]*\\).csv:.*start_\\(.*\\),/\\1\\2/' | xargs",
		name);
}

static void gather_earlier_set(void)
{
	add_trace("a", "event");
	shell("FAKE_BUILD=old " GATHER "--loops 3 --settle 0");
}

#endif
