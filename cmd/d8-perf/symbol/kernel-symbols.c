#include "cmd/d8-perf/symbol/kernel-symbols.h"

#include <string.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

#define KALLSYMS "/proc/kallsyms"

enum {
	KALLSYMS_SIZE_MAX = 256 << 20,
};

/*
 * A line is "ADDRESS TYPE NAME", perhaps followed by a module. Returns false
 * for a symbol that is not code.
 */
static bool parse_kernel_symbol(char *line, struct symbol *symbol)
{
	const char *rest = line;

	line[strcspn(line, "\t\n")] = '\0';
	*symbol = (struct symbol){ 0 };
	if (!scan_hex(&rest, &symbol->address) || strnlen(rest, 4) < 4)
		return false;
	symbol->name = rest + 3;
	return symbol->address && strchr("tTwW", rest[1]);
}

bool kernel_symbols_find_start(struct symbol *start)
{
	FILE *file = fopen(KALLSYMS, "re");
	char line[256];
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof line, file))
		found = ends_with(line, " _text\n") ||
			ends_with(line, " _stext\n");
	fclose(file);
	if (!found || !parse_kernel_symbol(line, start))
		return false;
	start->name = start->name[1] == 's' ? "_stext" : "_text";
	return true;
}

/*
 * The kernel's addresses change at each boot, so keep the symbols only if the
 * reference symbol is still at its recorded address.
 */
void kernel_symbols_load(struct object *object)
{
	const struct symbol *reference = &object->reference;
	const size_t saved_count = object->symbols.count;
	bool is_same = false;
	size_t size;
	struct symbol symbol;

	if (object->saved || !reference->name)
		return;
	object->strings =
		file_read_all(open_plain(KALLSYMS), KALLSYMS_SIZE_MAX, &size);
	for (char *rest = object->strings, *line;
	     (line = strsep(&rest, "\n"));) {
		if (!parse_kernel_symbol(line, &symbol))
			continue;
		object_add(object, symbol);
		is_same |= symbol.address == reference->address &&
			   !strcmp(symbol.name, reference->name);
	}
	if (!is_same)
		object->symbols.count = saved_count;
}
