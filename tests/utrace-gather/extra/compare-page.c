/* The page of compare in Chromium. The cases are in compare-page.js. */
#include "tests/utrace-gather/results.h"

TEST(page_shows_what_a_user_expects)
{
	write_results("cube", "a", 5, "frames=1 noise=4");
	write_results("cube", "b", 5, "frames=1 noise=4 pass=6 extra=2000");
	write_results("gears", "a", 5, "frames=1 pass=2 extra=9000");
	write_results("gears", "b", 5, "frames=1 pass=3 extra=500");
	write_results("lonely", "a", 1, "frames=1");
	shell("sed -i 's|ubwc=y|ubwc=n|' r/cube/*_b_*;" COMPARE
	      "--html plain.html; rm -r r");

	write_results("few", "a b", 2, "frames=1");
	shell(COMPARE "--html few.html; rm -r r");

	/* Long and hostile names, and 36 changed events. */
	write_results("w", "a", 3, "frames=3");
	write_results("w", "b", 3, "frames=3 noise=900");
	shell("long=$(printf %%060d 0); w=$(printf '<img src=x>\"\\047&\\377')$long; mkdir \"r/$w\";"
	      "for alias in a b; do for loop in 0 1 2; do "
	      "sed \"s|ubwc=y|constructor=</script><!--$alias$long, k$long=$long|\" r/w/*_${alias}_$loop.csv"
	      " >\"r/$w/trace_${w}_$alias${long}_$loop.csv\"; done; done; rm -r r/w;"
	      "utrace-gather compare --results r --alias-a a$long --alias-b b$long"
	      " --event-start start_render_pass --html hostile.html");

	shell("node --test-reporter=spec $TESTS/utrace-gather/extra/compare-page.js >log || "
	      "{ sed -n '/failing tests/,$p' log | head -c 3000 >&2; exit 1; }");
	assert_has(shell("cat log"), " fail 0");
	assert_lacks(shell("cat log"), " pass 0");
	await_orphans();
}
