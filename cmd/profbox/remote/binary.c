#include "cmd/profbox/remote/binary.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "cmd/profbox/install.h"
#include "lib/base/hash.h"
#include "lib/base/message.h"
#include "lib/base/path.h"

#if defined __x86_64__
#define OWN_ARCH "x86_64"
#elif defined __aarch64__
#define OWN_ARCH "aarch64"
#elif defined __arm__
#define OWN_ARCH "armv7"
#else
#define OWN_ARCH ""
#endif

enum {
	BINARY_MAX = 64 << 20,
};

/* The first pattern that matches gives the name that make dist uses. */
static const struct {
	const char *pattern, *arch;
} machines[] = {
	{ "amd64", "x86_64" },	  { "arm64*", "aarch64" },
	{ "armv[78]*", "armv7" }, { "armeabi-v7a", "armv7" },
	{ "arm", "armv7" },
};

/* Where a release's tarball, make dist and make install put the binaries. */
static const char *const folders[] = { ".", "dist", "../lib/profbox" };

int binary_read(struct binary *binary)
{
	binary->bytes = file_read_all(open_plain(binary->path), BINARY_MAX,
				      &binary->size);
	if (!binary->bytes)
		return fail("cannot read %s: %m", binary->path);
	snprintf(binary->hash, sizeof binary->hash, "%016" PRIx64,
		 hash_bytes(0, binary->bytes, binary->size));
	return 0;
}

static const char *arch_of(const char *machine)
{
	for (size_t i = 0; i < LENGTH(machines); i++)
		if (!fnmatch(machines[i].pattern, machine, 0))
			return machines[i].arch;
	return machine;
}

int binary_find(struct binary *binary, const char *machine)
{
	const char *arch = machine ? arch_of(machine) : OWN_ARCH;
	char self[PATH_MAX];

	if (install_find_self(binary->path))
		return STATUS_FAILURE;
	if (!strcmp(arch, OWN_ARCH))
		return binary_read(binary);
	memcpy(self, binary->path, sizeof self);

	const char *beside = dirname(self);

	/* The target chose this name, so it must not lead to another file. */
	for (size_t i = 0; i < LENGTH(folders) && !strpbrk(arch, "/."); i++)
		if (!path_format(binary->path, "%s/%s/profbox-%s", beside,
				 folders[i], arch) &&
		    is_program(binary->path))
			return binary_read(binary);
	return fail(
		"the target is %.40s, and %s has no profbox-%.40s; copy it there from a release, or run 'make setup dist install' in profbox's source",
		machine, beside, arch);
}
