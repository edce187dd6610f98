#include "cmd/utrace-gather/gather/faults.h"

#include <stdlib.h>

#include "cmd/utrace-gather/gather/pattern.h"
#include "lib/base/message.h"

/*
 * One regular expression, with an alternative for each known message. Device
 * prefixes vary between boards and kernels, so an alternative names its driver
 * only where the phrase alone would be too common. A wording that several
 * drivers share is listed under the first. Log levels are ignored, because some
 * faults are logged as mere information.
 */
static const char known[] =
	/* msm */
	"gpu fault: .*iova=|"
	"gpu fault ring |"
	"MMU_PAGE_FAULT: |"
	"hangcheck detected gpu lockup|"
	"hangcheck recover!|"
	"CP \\| .*error|"
	"CP \\| .*HW fault|"
	"CP .* error interrupt|"
	"CP VSD decoder parity error|"
	"CP .*llegal instruction|"
	"GMU watchdog expired|"
	/* i915 */
	"GPU HANG: ecode|"
	"i915.*Resetting .* for |"
	"Resetting .* after gpu hang|"
	"context reset due to GPU hang|"
	"Fence expiration time out|"
	"Engine reset failed on |"
	/* xe */
	"Engine reset: .*guc_id=|"
	"GuC engine reset request failed|"
	"Engine memory CAT error|"
	"Timedout job: seqno=|"
	"GT.*: trying reset|"
	"GT.*: reset started|"
	"Xe has declared device .* as wedged|"
	"drm.* device wedged, |"
	/* amdgpu */
	"page fault \\(src_id:|"
	"GPU fault detected: |"
	"VM fault \\(0x.*vmid |"
	"ring .* timeout, .*signaled seq=|"
	"ring .* timeout, but soft recovered|"
	"amdgpu.*Starting .* ring reset|"
	"GPU reset begin!|"
	"Illegal .* in .*command stream|"
	/* panfrost */
	"GPU Fault 0x|"
	"js fault, js=|"
	"gpu sched timeout, js=|"
	"Unhandled Page fault in AS|"
	/* panthor */
	"GPU .ault in protected mode|"
	"CS_FA.*\\.EXCEPTION_TYPE|"
	"CSG slot .* progress timeout|"
	"panthor.*job timeout|"
	"FW ping timeout, scheduling a reset|"
	/* v3d */
	"MMU error from client |"
	"v3d.*Resetting GPU|"
	/* etnaviv */
	"etnaviv.*MMU .*fault |"
	"recover hung GPU|"
	"etnaviv.*AXI bus error|"
	/* nouveau */
	"fifo: .*fault .* engine .* client |"
	"fb: trapped .* on channel |"
	"gsp: mmu fault queued|"
	"gsp: rc engn:|"
	"fifo: SCHED_ERROR|"
	"gr: TRAP|"
	"errored - disabling channel|"
	"nouveau.*channel .* killed|"
	/* kgsl */
	"kgsl.*: g.u fault |"
	"gpu timeout ctx |"
	"GPU PAGE FAULT|"
	"CP .* \\| Protected mode error|"
	"GPU hang detected|"
	/* kbase */
	"GPU fault 0x.* from job slot|"
	"GPU bus fault |"
	"Page fault in firmware address space|"
	"error detected from slot |"
	"PROGRESS_TIMER.*timeout notification|"
	"JS: Job Hard-Stopped|"
	"JS: Job has been on the GPU for too long|"
	"Preparing to soft-reset GPU|"
	"Resetting GPU \\(allowing";

int faults_compile(struct faults *faults, const struct strvec *user_patterns)
{
	*faults = (struct faults){ 0 };
	if (!array_reserve(&faults->patterns, user_patterns->count))
		return fail_memory();
	for (size_t i = 0; i < user_patterns->count; i++) {
		const char *pattern = user_patterns->list[i];
		const char *problem =
			pattern_compile(&faults->patterns.list[i], pattern);

		if (problem)
			return fail_usage("--fault-pattern '%.200s': %s",
					  pattern, problem);
		faults->patterns.count++;
	}
	return 0;
}

void faults_free(struct faults *faults)
{
	for (size_t i = 0; i < faults->patterns.count; i++)
		regfree(&faults->patterns.list[i]);
	free(faults->patterns.list);
}

/*
 * This takes milliseconds, and most runs see no kernel message, so it is put
 * off until the first one.
 */
static void compile_known(struct faults *faults)
{
	faults->has_known =
		array_reserve(&faults->patterns, 1) &&
		!regcomp(&faults->patterns.list[faults->patterns.count], known,
			 REG_EXTENDED | REG_NOSUB);
	if (faults->has_known)
		faults->patterns.count++;
	else
		warning_partial(
			"out of memory: a kernel message was not checked for GPU faults");
}

bool faults_match(struct faults *faults, const char *message)
{
	if (!faults->has_known)
		compile_known(faults);
	for (size_t i = 0; i < faults->patterns.count; i++)
		if (!regexec(&faults->patterns.list[i], message, 0, NULL, 0))
			return true;
	return false;
}
