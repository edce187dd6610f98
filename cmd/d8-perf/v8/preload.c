#include "cmd/d8-perf/v8/preload.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/d8-perf/read/process-names.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"

#define SCRIPT_SUFFIX ".cjs"

static const char script_text[] = {
#include "cmd/d8-perf/v8/preload.js.inc"
};

/* JavaScript and NODE_OPTIONS both read a string in this form. */
static void print_quoted(FILE *out, const char *text, const char *after)
{
	putc('"', out);
	for (; *text; text++) {
		if (strchr("\"\\\n\r", *text))
			putc('\\', out);
		putc(*text == '\n' ? 'n' : *text == '\r' ? 'r' : *text, out);
	}
	fprintf(out, "\"%s", after);
}

/*
 * node refuses to start if a file of --require is missing. So prefer a place
 * that the command will not clean out, and that other users can read.
 */
static FILE *create_script(char path[PATH_MAX], const char *stem)
{
	const char *tmp = getenv("TMPDIR");
	const char *const prefixes[][2] = {
		{ tmp && *tmp == '/' ? tmp : "/tmp", "/" },
		{ stem, "." },
	};

	for (size_t i = 0; i < LENGTH(prefixes); i++) {
		char prefix[PATH_MAX];

		snprintf(prefix, sizeof prefix, "%s%s" PRELOAD_NAME,
			 prefixes[i][0], prefixes[i][1]);

		const int fd = file_create_unique(path, prefix, SCRIPT_SUFFIX);

		if (fd >= 0) {
			fchmod(fd, 0644);
			return fdopen(fd, "w");
		}
	}
	*path = '\0';
	return NULL;
}

static int write_script(FILE *out, const struct preload_request *request,
			const char *const *flags)
{
	char cwd[PATH_MAX];

	fwrite(script_text, 1, sizeof script_text, out);
	fputs("\npreload({flags: [", out);
	while (*flags)
		print_quoted(out, *flags++, ", ");
	fputs("], names: ", out);
	print_quoted(out, request->stem,
		     " + '" PROCESSES_EXTENSION "', folder: ");
	print_quoted(out, request->folder, ", cwd: ");
	print_quoted(out, getcwd(cwd, sizeof cwd) ? cwd : "/", "");
	fprintf(out, ", interval: %u});\n", request->interval_us);
	return ferror(out) | fclose(out)
		       ? fail("cannot write the script for node's --require: %m")
		       : 0;
}

/* The user's own options come last, so that they win. */
static int add_node_options(struct preload *preload, const char *options)
{
	const char *own = getenv("NODE_OPTIONS");
	char *quoted = NULL;
	size_t size;
	FILE *out = open_memstream(&quoted, &size);

	if (!out)
		return fail_memory();
	print_quoted(out, preload->script, own ? " " : "");

	const int status = fclose(out) ? fail_memory() : 0;

	if (!status)
		strvec_add(&preload->env, "NODE_OPTIONS=%s--require=%s%s",
			   options, quoted, own ? own : "");
	free(quoted);
	return status;
}

/*
 * V8 writes its log to stdout if it cannot create the file, so a user who may
 * not write to the folder of the tick logs gets no flags.
 */
static int write_wrapper(const char *path, const char *shell,
			 const char *const *command, const char *log_folder)
{
	char *words[] = { argv_quote(STRINGS(log_folder)),
			  argv_quote(STRINGS(command[0])),
			  argv_quote(command) };
	struct outfile file = { 0 };
	int status = words[0] && words[1] && words[2]
			     ? outfile_create(&file, path)
			     : fail_memory();

	if (!status) {
		fprintf(file.stream, "#!%s\n", shell);
		if (*log_folder)
			fprintf(file.stream, "[ -w %s ] || exec %s \"$@\"\n",
				words[0], words[1]);
		fprintf(file.stream, "exec %s \"$@\"\n", words[2]);
		fchmod(fileno(file.stream), 0755);
		status = outfile_commit(&file);
	}
	for (size_t i = 0; i < LENGTH(words); i++)
		free(words[i]);
	return status;
}

static bool find_on_path(char path[PATH_MAX], const char *name)
{
	char found[PATH_MAX];

	return getenv("PATH") && program_find(found, name, NULL) &&
	       !path_absolute(path, found);
}

/* There is no wrapper if PATH or a "#!" line cannot hold its paths. */
static int add_wrapper(struct preload *preload,
		       const struct preload_request *request,
		       const char *const *command)
{
	char name[PATH_MAX], folder[PATH_MAX], shell[PATH_MAX];

	if (strchr(request->stem, ':') || !find_on_path(shell, "sh") ||
	    strchr(shell, ' '))
		return 0;
	if (path_format(name, "%s.bin", request->stem) ||
	    folder_make(folder, name) ||
	    path_format(preload->wrapper, "%s/node", folder))
		return STATUS_FAILURE;
	strvec_add(&preload->env, "PATH=%s:%s", folder, getenv("PATH"));
	return write_wrapper(preload->wrapper, shell, command,
			     request->interval_us ? request->folder : "");
}

int preload_create(struct preload *preload,
		   const struct preload_request *request)
{
	char node[PATH_MAX] = "";
	const bool has_node = find_on_path(node, "node");
	FILE *script = create_script(preload->script, request->stem);
	struct strvec command = { 0 };

	if (!script)
		return fail("cannot create a file beside %s: %m",
			    request->stem);
	strvec_add(&command, "%s", node);
	strvec_add_all(&command, request->flags);
	/* Scripts often replace NODE_OPTIONS with a value of their own. */
	strvec_add(&command, "--require=%s", preload->script);
	if (command.failed)
		fclose(script);

	const int status =
		strvec_check(&command) ||
		write_script(script, request, command.list + 1) ||
		add_node_options(preload, request->options) ||
		(has_node && add_wrapper(preload, request, command.list)) ||
		strvec_check(&preload->env);

	strvec_free(&command);
	return status;
}

void preload_remove(struct preload *preload)
{
	strvec_free(&preload->env);
	if (preload->script[0])
		unlink(preload->script);
	if (preload->wrapper[0]) {
		unlink(preload->wrapper);
		rmdir(dirname(preload->wrapper));
	}
	*preload = (struct preload){ 0 };
}
