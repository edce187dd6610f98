/* A native stand-in for an engine, which spends its time in hot_function(). */
#include <string.h>
#include <sys/times.h>
#include <unistd.h>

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
	/* On 32-bit musl, clock() makes a system call that Android forbids. */
	for (struct tms used = { 0 }; used.tms_utime < sysconf(_SC_CLK_TCK) / 2;
	     times(&used))
		hot_function();
	return 0;
}
