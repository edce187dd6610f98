#include "cmd/profbox/remote/deploy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/profbox/remote/binary.h"
#include "lib/base/message.h"
#include "lib/base/outfile.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/*
 * Runs the lines of stdin up to a lone dot, and reads no further. This is all
 * that a login shell sees, and csh and fish quote it as sh does.
 */
#define READ_SCRIPT                                                            \
	"eval \"$(while read -r l && [ \"$l\" != . ]; do echo \"$l\"; done)\""

#define REMEDY "name another folder with --remote-dir"

static const char bootstrap[] = {
#include "cmd/profbox/remote/bootstrap.sh.inc"
};

/* Only root can write to these, so no other user can plant a binary there. */
static const char *const container_folders[] = { "", "/run", "/dev", NULL };

struct deployment {
	struct tunnel *tunnel;
	struct supervisor *sv;
	const struct target *target;
	struct binary binary;
	struct tunnel helper; /* asks for the architecture, or copies */
};

/* Fails only if the program cannot be started. */
static int run_helper(struct deployment *d, const char *const *arguments,
		      const char *const *words, char reply[NAME_MAX])
{
	const int status = tunnel_open(&d->helper, d->sv, d->target, arguments,
				       words, false);
	const char *line = status ? NULL : tunnel_await_reply(&d->helper);

	if (reply)
		snprintf(reply, NAME_MAX, "%s", line ? line : "");
	tunnel_close(&d->helper);
	return status || supervisor_stopping(d->sv);
}

static int check_greeting(struct deployment *d, const char *reply)
{
	d->tunnel->channel.is_framed = !strcmp(reply, AGENT_GREETING);
	if (d->tunnel->channel.is_framed)
		return 0;
	if (starts_with(reply, "ready"))
		return fail("%s is from another release than this profbox",
			    d->binary.path);
	return fail("%s: %s; " REMEDY, d->target->text, reply);
}

static int fail_to_connect(struct deployment *d)
{
	tunnel_close(d->tunnel);
	if (supervisor_stopping(d->sv))
		return STATUS_FAILURE;
	return fail("cannot reach a shell on %s: %s %s", d->target->text,
		    d->tunnel->program.name,
		    child_ending(&d->tunnel->program).text);
}

static void put_line(struct channel *channel, const char *line)
{
	channel_put_bytes(channel, line, strlen(line));
	channel_put_bytes(channel, "\n", 1);
}

static int send_binary(struct deployment *d, const char *to)
{
	const char *const *copy = d->target->transport->copy;
	struct channel *channel = &d->tunnel->channel;

	progress("sending profbox to %s", d->target->text);
	if (!copy) {
		put_line(channel, "follows");
		channel_put_bytes(channel, d->binary.bytes, d->binary.size);
		return 0;
	}
	if (*to != '/')
		return fail("the target's folder %s is not absolute", to);
	if (run_helper(d, copy, STRINGS(d->binary.path, to), NULL))
		return STATUS_FAILURE;
	if (child_failed(&d->helper.program))
		return child_fail(&d->helper.program, "while copying profbox");
	put_line(channel, "copied");
	return 0;
}

/* This is the other half of the conversation in bootstrap.sh. */
static int deploy_by_shell(struct deployment *d, const char *folder)
{
	const struct transport *transport = d->target->transport;
	struct channel *channel = &d->tunnel->channel;
	char line[PATH_MAX];
	const char *reply;

	if (tunnel_open(d->tunnel, d->sv, d->target, transport->run,
			transport->joins_words
				? STRINGS("sh -c '" READ_SCRIPT "'")
				: STRINGS("sh", "-c", READ_SCRIPT),
			true))
		return STATUS_FAILURE;
	channel_put_bytes(channel, bootstrap, sizeof bootstrap);
	put_line(channel, ".");
	if (!(reply = tunnel_await_reply(d->tunnel)))
		return fail_to_connect(d);
	if (binary_find(&d->binary, *reply ? reply : NULL) ||
	    path_format(line, "%s %zu %d %s", d->binary.hash, d->binary.size,
			getpid(), folder ? folder : ""))
		return STATUS_FAILURE;
	put_line(channel, line);
	reply = tunnel_await_reply(d->tunnel);
	if (reply && starts_with(reply, "send ")) {
		if (send_binary(d, reply + strlen("send ")))
			return STATUS_FAILURE;
		reply = tunnel_await_reply(d->tunnel);
	}
	return reply ? check_greeting(d, reply) : fail_to_connect(d);
}

/*
 * Copying a folder creates it in a container that has no mkdir. It must be
 * readable by all, because docker gives it to root whoever the container's
 * user is.
 */
static int copy_to_container(struct deployment *d, const char *folder)
{
	const char *temporary = getenv("TMPDIR");
	char local[PATH_MAX], path[PATH_MAX], to[PATH_MAX];
	struct outfile file;

	if (path_format(path, "%s/profbox-XXXXXX",
			temporary && *temporary ? temporary : "/tmp") ||
	    path_absolute(local, path) ||
	    path_format(to, "%s:%s", d->target->name, folder))
		return STATUS_FAILURE;
	if (!mkdtemp(local))
		return fail("cannot create %s: %m", local);

	int status =
		path_format(path, "%s/profbox-%s", local, d->binary.hash) ||
		outfile_create(&file, path);

	if (!status) {
		fwrite(d->binary.bytes, 1, d->binary.size, file.stream);
		fchmod(fileno(file.stream), 0755);
		chmod(local, 0755);
		progress("sending profbox to %s", d->target->text);
		status = outfile_commit(&file) ||
			 path_format(path, "%s/.", local) ||
			 run_helper(d, d->target->transport->copy,
				    STRINGS(path, to), NULL);
		unlink(file.path);
	}
	rmdir(local);
	return status;
}

/* Leaves the reply NULL if there is no sound copy in the folder. */
static int start_in_container(struct deployment *d, const char *folder,
			      const char **reply)
{
	char path[PATH_MAX];

	if (path_format(path, "%s/profbox-%s", folder, d->binary.hash) ||
	    tunnel_open(d->tunnel, d->sv, d->target, d->target->transport->run,
			STRINGS(path, "--agent", d->binary.hash), false))
		return STATUS_FAILURE;
	if (!(*reply = tunnel_await_reply(d->tunnel)))
		tunnel_close(d->tunnel);
	return supervisor_stopping(d->sv);
}

static int deploy_to_container(struct deployment *d, const char *const *bases)
{
	const struct child *failed = &d->helper.program;
	char machine[NAME_MAX], folder[PATH_MAX];
	const char *reply;

	if (run_helper(d, d->target->transport->machine, NULL, machine) ||
	    binary_find(&d->binary, *machine ? machine : NULL))
		return STATUS_FAILURE;
	for (; *bases; bases++) {
		if (path_format(folder, "%s/.profbox", *bases) ||
		    start_in_container(d, folder, &reply) ||
		    (!reply && copy_to_container(d, folder)))
			return STATUS_FAILURE;
		if (!reply && !child_failed(&d->helper.program)) {
			if (start_in_container(d, folder, &reply))
				return STATUS_FAILURE;
			failed = &d->tunnel->program;
		}
		if (reply)
			return check_greeting(d, reply);
	}
	fail("cannot store and run profbox in %s; if it is running but read-only, name a volume with --remote-dir",
	     d->target->text);
	child_output_print_tail(&failed->output);
	return STATUS_FAILURE;
}

int deploy(struct tunnel *tunnel, struct supervisor *sv,
	   const struct target *target, const char *folder)
{
	struct deployment d = { tunnel, sv, target };
	const int status =
		target->transport->machine
			? deploy_to_container(&d, folder ? STRINGS(folder)
							 : container_folders)
			: deploy_by_shell(&d, folder);

	progress_erase();
	free(d.binary.bytes);
	return status;
}
