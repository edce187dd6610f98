#include "cmd/d8-perf/attach/procfs.h"

#include <string.h>
#include <unistd.h>

#include "lib/base/path.h"
#include "lib/base/text.h"

struct proc_path proc_path(pid_t pid, const char *name)
{
	struct proc_path path;

	snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
	return path;
}

static bool end_link(char text[PATH_MAX], ssize_t length)
{
	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

bool proc_read_link(pid_t pid, const char *name, char text[PATH_MAX])
{
	return end_link(
		text, readlink(proc_path(pid, name).text, text, PATH_MAX - 1));
}

bool proc_is_shared(pid_t pid, const char *name)
{
	const struct proc_path own = proc_path(getpid(), name);

	/* A kernel without some kind of namespace has no file for it. */
	return access(own.text, F_OK) ||
	       path_is_same(own.text, proc_path(pid, name).text);
}

bool proc_has_own_root(pid_t pid)
{
	return !proc_is_shared(pid, "ns/mnt") || !proc_is_shared(pid, "root");
}

struct status_value proc_read_status(pid_t pid, const char *key)
{
	char status[1 << 14] = "";
	struct status_value value;

	process_read(pid, "status", status, sizeof status);

	const char *line = strstr(status, key);
	const char *rest = line ? line + strlen(key) : "";

	snprintf(value.text, sizeof value.text, "%.*s",
		 (int)strcspn(rest, "\n"), rest);
	return value;
}

static const char *skip_field(const char *text)
{
	text += strcspn(text, " ");
	return text + strspn(text, " ");
}

/* A line reads "START-END rwxp OFFSET DEVICE INODE PATH". */
bool proc_next_mapping(FILE *maps, struct mapping *m)
{
	while (maps && fgets(m->line, sizeof m->line, maps)) {
		const char *at = m->line;

		m->line[strcspn(m->line, "\n")] = '\0';
		if (!scan_hex(&at, &m->start) || *at++ != '-' ||
		    !scan_hex(&at, &m->end) || strlen(at) < strlen(" rwxp"))
			continue;
		m->is_writable = at[2] == 'w';
		m->is_executable = at[3] == 'x';
		at = skip_field(at + 1);
		m->path = skip_field(skip_field(skip_field(at)));
		if (scan_hex(&at, &m->offset))
			return true;
	}
	return false;
}

bool proc_next_descriptor(DIR *folder, struct descriptor *d)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		d->number = entry->d_name;
		if (end_link(d->link, readlinkat(dirfd(folder), d->number,
						 d->link, PATH_MAX - 1)))
			return true;
	}
	return false;
}
