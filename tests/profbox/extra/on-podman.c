/*
 * profbox --on, in real containers whose image holds one program. $PODMAN must
 * be the path of podman, which does not run on every kernel or inside every
 * sandbox.
 */
#include "tests/support/test.h"

const char *suite_prepare(void)
{
	if (!getenv("PODMAN"))
		return suite_optional("PODMAN is not set");
	return geteuid() ? "podman's private storage needs root"
			 : suite_isolate();
}

/* podman keeps all of its state in the test's folder. */
static void start_container(const char *options)
{
	shell("mkdir bin root; cp $(command -v puppet) root; mount -t tmpfs none /run; mount -t tmpfs none /dev/shm;"
	      "printf '#!/bin/sh\\nexec %%s --root %%s/store --storage-driver vfs --cgroup-manager cgroupfs "
	      "--events-backend none \"$@\"\\n' \"$PODMAN\" $PWD >bin/podman; chmod +x bin/podman");
	setenv("PATH", shell("echo $PWD/bin:$PATH"), 1);
	shell("tar -C root -c . | podman import - empty; podman run -d --name api --network none --cgroups disabled "
	      "--ulimit host %s empty /puppet pause",
	      options);
}

static const struct {
	const char *name, *options;
} containers[] = {
	{ "plain", "" },
	{ "read-only, as a user", "--read-only --user 1000" },
};

TEST_ROWS(empty_container_is_profiled, containers)
{
	start_container(containers[row].options);
	assert_has(shell("profbox --on podman:api --doctor"), "on container");
	shell("profbox --on podman:api utrace-gather gather --name w --results out --alias a --settle 0 "
	      "--kmsg /puppet /puppet append %%MESA_GPU_TRACEFILE 0,0,0,start_x,");
	assert_same(shell("cat out/w/*.csv"), "0,0,0,start_x,");

	/* Ctrl-P and Ctrl-Q are podman's keys for detaching. */
	assert_has(
		shell("printf '\\020\\021x\\n' | profbox --on podman:api tracy-capture-run /puppet read || :"),
		"read: \020\021x");
	shell("podman rm -f -t 0 api; podman rmi empty");
	await_orphans();
}
