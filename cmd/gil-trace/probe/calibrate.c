#include "cmd/gil-trace/probe/calibrate.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/base/clock.h"

enum {
	TRIAL_CALLS = 100,
	TRIALS = 5,
	TRAP_MIN = 50, /* nanoseconds; a faster call has hit no probe */
};

/* The probed instruction decides the cost, so these begin as libc's do. */
#if defined __x86_64__
#define BODY "push %rbx; pop %rbx; ret"
#elif defined __aarch64__
#define BODY "stp x29, x30, [sp, -16]!; ldp x29, x30, [sp], 16; ret"
#endif

#ifndef BODY
int64_t calibrate_probe_cost(struct probes *probes)
{
	(void)probes;
	return 0;
}
#else
__asm__(".pushsection .text; .p2align 4; .globl trial_signal, trial_wait; .hidden trial_signal, trial_wait\n"
	"trial_signal: " BODY "\ntrial_wait: " BODY "\n.popsection");

__attribute__((visibility("hidden"))) void trial_signal(void), trial_wait(void);

static int64_t time_trial(void)
{
	int64_t best = NO_DEADLINE;

	for (int trial = 0; trial < TRIALS; trial++) {
		const int64_t start = clock_now();

		for (int i = 0; i < TRIAL_CALLS; i++)
			trial_signal();
		best = earlier_of(best, clock_now() - start);
	}
	return best / TRIAL_CALLS >= TRAP_MIN ? best / TRIAL_CALLS : 0;
}

int64_t calibrate_probe_cost(struct probes *probes)
{
	struct site site = {
		.machine = OWN_MACHINE,
		.addresses = { (uintptr_t)trial_signal, (uintptr_t)trial_wait },
	};
	struct image self;
	struct problem ignored;

	if (!image_read(&self, getpid()) ||
	    (site.fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC)) < 0)
		return 0;
	for (size_t i = 0; i < CALLS; i++)
		site.offsets[i] = site.addresses[i] - self.program.start +
				  self.program.offset;

	/* Removing a probe takes long, so it stays until the probes close. */
	probes->trial = probes_attach(probes, getpid(), &site, &ignored);
	close(site.fd);
	return probes->trial ? time_trial() : 0;
}
#endif
