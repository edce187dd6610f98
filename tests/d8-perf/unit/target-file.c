/* Reading a container's files below its root. */
#include "cmd/d8-perf/read/target-file.h"

#include <fcntl.h>

#include "tests/support/test.h"

static const char *const paths[] = { "/app/a.js", "/../../app/a.js",
				     "/absolute-link", "/relative-link" };

TEST_STRINGS(path_never_leaves_the_root, paths)
{
	shell("mkdir -p app root/app; echo outside >app/a.js; echo inside >root/app/a.js;"
	      "ln -s /app/a.js root/absolute-link; ln -s ../app/a.js root/relative-link");

	const int root = open("root", O_PATH | O_CLOEXEC);
	const struct target_file file = target_file_read(root, paths[row], 100);

	ck_assert(file.text);
	assert_same(file.text, "inside\n");
	free(file.text);
	close(root);
}
