#include "cmd/tracy-capture-run/record/target.h"

#include <string.h>

#include "cmd/tracy-capture-run/wire/loopback.h"
#include "lib/base/message.h"
#include "lib/base/strvec.h"

int target_start(struct target *target, struct supervisor *sv)
{
	argv_note(target->command->argv);
	return child_start(sv, &target->workload, target->command);
}

int target_fail_unconnected(const struct target *target)
{
	if (!target->command &&
	    strcmp(target->address, LOOPBACK_ADDRESS) != 0 &&
	    strcmp(target->address, "localhost") != 0)
		return fail("no client answered at %s:%u", target->address,
			    target->port);
	if (!target->command)
		return fail(
			"no client answered at %s:%u; for a phone, run: adb forward tcp:%u tcp:%u",
			target->address, target->port, target->port,
			target->port);
	return fail(
		"nothing connected on %s:%u, so there is no trace; %s was "
		"built without TRACY_ENABLE, or exited before the recorder could connect",
		target->address, target->port, target->workload.name);
}

int target_fail_address(const struct target *target)
{
	return fail(
		"nothing answers at %s:%u: the client listens on " LOOPBACK_ADDRESS
		" only; leave --address out",
		target->address, target->port);
}
