#include "cmd/profbox/remote/transport.h"

#include <string.h>

#include "cmd/profbox/remote/channel.h"
#include "lib/base/message.h"

static const struct transport transports[] = {
	{ "ssh", "ssh:[USER@]HOST", .run = STRINGS("-T", "$name"),
	  .joins_words = true },
	/* Before Android 7, adb shell cannot carry binary input. */
	{ "adb", "adb[:SERIAL]", .run = STRINGS("-s", "$name", "shell"),
	  .copy = STRINGS("-s", "$name", "push"), .joins_words = true,
	  .name_is_optional = true },
	{ "docker", "docker:NAME", .run = STRINGS("exec", "-i", "$name"),
	  .copy = STRINGS("cp"),
	  .machine = STRINGS("version", "--format",
			     REPLY_PREFIX "{{.Server.Arch}}") },
	/* podman looks for its detach keys even in input from a pipe. */
	{ "podman", "podman:NAME",
	  .run = STRINGS("exec", "-i", "--detach-keys=", "$name"),
	  .copy = STRINGS("cp"),
	  .machine =
		  STRINGS("info", "--format", REPLY_PREFIX "{{.Host.Arch}}") },
	{ "kubectl", "kubectl:POD[/CONTAINER]",
	  .run = STRINGS("exec", "-i", "$name", "-c", "$container", "--"),
	  .has_container = true },
};

static const struct transport *find_transport(const char *name, size_t length)
{
	for (size_t i = 0; i < LENGTH(transports); i++)
		if (!strncmp(transports[i].program, name, length) &&
		    !transports[i].program[length])
			return &transports[i];
	return NULL;
}

/* The program would take a word that begins with a dash for an option. */
static bool copy_part(char out[NAME_MAX + 1], const char *part, size_t length)
{
	snprintf(out, NAME_MAX + 1, "%.*s", (int)length, part);
	return length && length <= NAME_MAX && *out != '-' &&
	       !strstr(out, "@-");
}

int target_parse(struct target *target, const char *text)
{
	const char *name = strchrnul(text, ':');
	const struct transport *transport =
		find_transport(text, (size_t)(name - text));

	*target = (struct target){ text, transport };
	if (!transport)
		return fail_usage(
			"--on takes ssh:[USER@]HOST, adb[:SERIAL], docker:NAME, podman:NAME or kubectl:POD[/CONTAINER], not '%s'",
			text);
	if (!*name && transport->name_is_optional)
		return 0;
	name += !!*name;

	const char *end = strchrnul(name, transport->has_container ? '/' : 0);

	if (copy_part(target->name, name, (size_t)(end - name)) &&
	    (!*end || copy_part(target->container, end + 1, strlen(end + 1))))
		return 0;
	return fail_usage(
		"'%s' is not %s; a name may be neither empty nor begin with '-'",
		text, transport->syntax);
}

static const char *expand(const struct target *target, const char *word)
{
	return !strcmp(word, "$name")	     ? target->name
	       : !strcmp(word, "$container") ? target->container
					     : word;
}

void target_add_command(struct strvec *argv, const struct target *target,
			const char *const *arguments)
{
	strvec_add(argv, "%s", target->transport->program);
	for (const char *const *word = arguments; *word; word++)
		if (word[1] && !*expand(target, word[1]))
			word++;
		else
			strvec_add(argv, "%s", expand(target, *word));
}
