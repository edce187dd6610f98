#include "cmd/gil-trace/record/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/proc/process.h"

enum {
	ENVIRONMENT_MAX = 256 << 10,
};

/* An inner launcher comes first: srun may start mpirun, and either, torchrun.
 */
static const struct {
	const char *rank, *size;
} launchers[] = {
	{ "RANK=", "WORLD_SIZE=" },
	{ "OMPI_COMM_WORLD_RANK=", "OMPI_COMM_WORLD_SIZE=" },
	{ "PMI_RANK=", "PMI_SIZE=" },
	{ "SLURM_PROCID=", "SLURM_STEP_NUM_TASKS=" },
};

static bool find_number(const char *entry, const char *end, const char *prefix,
			uint64_t *number)
{
	while (entry < end && !starts_with(entry, prefix))
		entry += strlen(entry) + 1;
	if (entry >= end)
		return false;
	entry += strlen(prefix);
	return scan_number(&entry, INT32_MAX, number) && !*entry;
}

struct placement launcher_read(pid_t pid)
{
	char *text = malloc(ENVIRONMENT_MAX);
	struct placement placement = { 0 };
	uint64_t rank, size;

	if (!text)
		return placement;

	const char *end =
		text + process_read(pid, "environ", text, ENVIRONMENT_MAX);

	for (size_t i = 0; i < LENGTH(launchers) && !placement.rank.is_known;
	     i++)
		if (find_number(text, end, launchers[i].rank, &rank))
			placement = (struct placement){
				{ true, (uint32_t)rank },
				find_number(text, end, launchers[i].size, &size)
					? (uint32_t)size
					: 0,
			};
	free(text);
	return placement;
}
