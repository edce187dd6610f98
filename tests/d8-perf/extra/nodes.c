/* d8-perf with other releases of node, from conda-forge. */
#define NODES 4
#include "tests/support/d8.h"

static const char *node(int number)
{
	static const int releases[NODES] = { 18, 22, 24, 26 };
	static char path[4096];

	snprintf(path, sizeof path, "%s/node-%d/bin/node", suite_cache(),
		 releases[number]);
	return path;
}

const char *suite_prepare(void)
{
	for (int i = 0; i < NODES; i++)
		if (access(node(i), X_OK))
			return "node 18, 22, 24 and 26 are not in the cache; make test-all fetches them with micromamba";
	return suite_need_perf();
}
