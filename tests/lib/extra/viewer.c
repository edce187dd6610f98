/* The profile viewer in Chromium. The cases are in tests/lib/viewer/. */
#include "tests/support/test.h"

enum {
	PARTS = 4, /* so that a busy machine stays far from the time limit */
};

TEST_TIMES(page_shows_what_a_user_expects, PARTS)
{
	shell("node --test-reporter=spec $TESTS/lib/viewer/cases.js %d %d >log || "
	      "{ sed -n '/failing tests/,$p' log | head -c 3000 >&2; exit 1; }",
	      row, PARTS);
	assert_has(shell("cat log"), " fail 0");
	assert_lacks(shell("cat log"), " pass 0");
	await_orphans();
}
