#include "cmd/d8-perf/symbol/textfile.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/base/array.h"
#include "lib/base/path.h"

enum {
	TEXT_MAX = 256 << 20,
};

char *read_text(const char *path)
{
	const int fd = path_size(path) < TEXT_MAX ? open_plain(path) : -1;
	ARRAY(char) text = { 0 };
	ssize_t count = -1;

	while (fd >= 0 && text.count < TEXT_MAX &&
	       array_reserve(&text, 1 << 16) &&
	       (count = read(fd, text.list + text.count,
			     text.room - text.count)) > 0)
		text.count += (size_t)count;
	if (fd >= 0)
		close(fd);
	if (count) {
		free(text.list);
		return NULL;
	}
	text.list[text.count] = '\0';
	return text.list;
}

bool scan_hex(const char **text, uint64_t *number)
{
	if (**text == '0' && (*text)[1] == 'x')
		*text += 2;

	const char *start = *text;

	for (*number = 0;; ++*text) {
		const unsigned digit = (unsigned)(**text - '0');
		const unsigned letter = (unsigned)((**text | ' ') - 'a');

		if (digit > 9 && letter > 5)
			return *text != start && *text - start <= 16;
		*number = *number << 4 | (digit > 9 ? letter + 10 : digit);
	}
}
