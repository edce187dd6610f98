/* The Makefile, run on a copy of the source. */
#include "tests/support/test.h"

static void copy_source(void)
{
	shell("cp -R $TESTS/../Makefile $TESTS/../cmd $TESTS/../lib .");
}

TEST(script_is_embedded_unchanged)
{
	copy_source();
	shell("printf 'x = 2\\n  * 3;\\n\\n// `a\\n b`\\n' >x.js; make build/embed/x.js.inc");
	shell("printf '#include <stdio.h>\\nconst char x[] = {\\n#include \"build/embed/x.js.inc\"\\n};\\n"
	      "int main(void) { fwrite(x, 1, sizeof x, stdout); }' | cc -x c -");
	assert_same(shell("./a.out"), "x = 2\n  * 3;\n\n// `a\n b`");
}

TEST(compiling_a_file_prints_one_short_line)
{
	copy_source();
	assert_same(shell("make build/obj/cmd/main.o | grep main"),
		    "  CC    cmd/main.c");
	assert_has(shell("touch cmd/main.c; make V=1 build/obj/cmd/main.o"),
		   " -std=c11 ");
	assert_same(shell("touch cmd/main.c; make -s build/obj/cmd/main.o; "
			  "find build -name main.o -newer cmd/main.c"),
		    "build/obj/cmd/main.o");
}
