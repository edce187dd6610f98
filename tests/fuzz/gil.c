/* What gil-trace reads of an ELF file. */
#include <unistd.h>

#include "cmd/gil-trace/python.h"
#include "lib/path.h"
#include "tests/fuzz/fuzz.h"

void fuzz_python(const struct input *in)
{
	const int fd = open_plain(in->path);
	struct python python = { 0 };
	struct elf elf;

	if (elf_open(&elf, fd) && elf.is_64_bit)
		python_identify(&python, &elf, exports_bias(&elf, 0x1000, 0));
	close(fd);
}
