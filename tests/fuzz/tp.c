/* tp-bench's parsers for the shell's load line and for heap profiles. */
#include <fcntl.h>
#include <unistd.h>

#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/load-line.h"
#include "tests/fuzz/fuzz.h"

void fuzz_load_line(const struct input *in)
{
	load_line_parse(in->text, &(struct load){ 0 });
}

void fuzz_heap_profile(const struct input *in)
{
	const int fd = open(in->path, O_RDONLY | O_CLOEXEC);

	heap_profile_check(fd);
	close(fd);
}
