/* What tp-bench reads. */
#include "cmd/tp-bench/heap-profile.h"
#include "cmd/tp-bench/load-line.h"
#include "tests/fuzz/fuzz.h"

void fuzz_load_line(const struct input *in)
{
	load_line_parse(in->text, &(struct load){ 0 });
}

void fuzz_heap_profile(const struct input *in)
{
	profile_fault(in->path);
	profile_is_hollow(in->path);
}
