/* A native stand-in for an engine, which spends its time in hot_function(). */
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile unsigned sink;

__attribute__((noinline)) static void hot_function(void)
{
	for (unsigned i = 0; i < 1000000; i++)
		sink += i;
}

int main(int argc, char **argv)
{
	if (argc == 2 &&
	    (!strcmp(argv[1], "--version") || !strcmp(argv[1], "--help")))
		return 0;
	while (clock() < CLOCKS_PER_SEC / 2)
		hot_function();
	return 0;
}
