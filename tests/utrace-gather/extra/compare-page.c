/* The page of utrace-gather compare, in Chromium. */
#include "tests/utrace-gather/results.h"

TEST(page_plots_each_change_with_its_parameters)
{
	write_results("<b>", "a", 5, "frames=1 noise=50");
	write_results("<b>", "b", 5, "frames=1 noise=50 pass=1 extra=2000");
	shell("sed -i 's|ubwc=y|ubwc=</script>|' r/*/*_b_*;" COMPARE
	      "--html page.html");
	assert_same(
		shell("node $TESTS/support/browser.js page.html "
		      "print '[...document.querySelectorAll(\"h2, h3, mark\")].map(e => e.textContent.split(\":\")[0]).join(\"|\")' "
		      "print '[...document.querySelectorAll(\"path[opacity]\")].map(e => e.getAttribute(\"d\").split(\"M\").length - 1).join()'"),
		"1 hurt|<b> [1]|ubwc=y \u2192 </script>\n5,5");
	await_orphans();
}
