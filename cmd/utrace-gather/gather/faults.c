#include "cmd/utrace-gather/gather/faults.h"

#include <string.h>

#include "cmd/utrace-gather/gather/pattern.h"
#include "lib/base/message.h"

/*
 * Patterns, each with a NUL after it. Device prefixes vary between boards and
 * kernels, so a row names its driver only where the phrase alone would be too
 * common. Drivers share wordings: a row stands under the first that uses it.
 * Log levels say nothing here.
 */
static const char known[] =
	/* msm */
	"gpu fault: .*iova=\0"
	"gpu fault ring \0"
	"MMU_PAGE_FAULT: \0"
	"hangcheck detected gpu lockup\0"
	"hangcheck recover!\0"
	"CP \\| .*error\0"
	"CP \\| .*HW fault\0"
	"CP .* error interrupt\0"
	"CP VSD decoder parity error\0"
	"CP .*llegal instruction\0"
	"GMU watchdog expired\0"
	/* i915 */
	"GPU HANG: ecode\0"
	"i915.*Resetting .* for \0"
	"Resetting .* after gpu hang\0"
	"context reset due to GPU hang\0"
	"Fence expiration time out\0"
	"Engine reset failed on \0"
	/* xe */
	"Engine reset: .*guc_id=\0"
	"GuC engine reset request failed\0"
	"Engine memory CAT error\0"
	"Timedout job: seqno=\0"
	"GT.*: trying reset\0"
	"GT.*: reset started\0"
	"Xe has declared device .* as wedged\0"
	"drm.* device wedged, \0"
	/* amdgpu */
	"page fault \\(src_id:\0"
	"GPU fault detected: \0"
	"VM fault \\(0x.*vmid \0"
	"ring .* timeout, .*signaled seq=\0"
	"ring .* timeout, but soft recovered\0"
	"amdgpu.*Starting .* ring reset\0"
	"GPU reset begin!\0"
	"Illegal .* in .*command stream\0"
	/* panfrost */
	"GPU Fault 0x\0"
	"js fault, js=\0"
	"gpu sched timeout, js=\0"
	"Unhandled Page fault in AS\0"
	/* panthor */
	"GPU .ault in protected mode\0"
	"CS_FA.*\\.EXCEPTION_TYPE\0"
	"CSG slot .* progress timeout\0"
	"panthor.*job timeout\0"
	"FW ping timeout, scheduling a reset\0"
	/* v3d */
	"MMU error from client \0"
	"v3d.*Resetting GPU\0"
	/* etnaviv */
	"etnaviv.*MMU .*fault \0"
	"recover hung GPU\0"
	"etnaviv.*AXI bus error\0"
	/* nouveau */
	"fifo: .*fault .* engine .* client \0"
	"fb: trapped .* on channel \0"
	"gsp: mmu fault queued\0"
	"gsp: rc engn:\0"
	"fifo: SCHED_ERROR\0"
	"gr: TRAP\0"
	"errored - disabling channel\0"
	"nouveau.*channel .* killed\0"
	/* kgsl */
	"kgsl.*: g.u fault \0"
	"gpu timeout ctx \0"
	"GPU PAGE FAULT\0"
	"CP .* \\| Protected mode error\0"
	"GPU hang detected\0"
	/* kbase */
	"GPU fault 0x.* from job slot\0"
	"GPU bus fault \0"
	"Page fault in firmware address space\0"
	"error detected from slot \0"
	"PROGRESS_TIMER.*timeout notification\0"
	"JS: Job Hard-Stopped\0"
	"JS: Job has been on the GPU for too long\0"
	"Preparing to soft-reset GPU\0"
	"Resetting GPU \\(allowing\0";

int faults_check(const struct strvec *patterns)
{
	for (size_t i = 0; i < patterns->count; i++) {
		const char *fault = pattern_fault(patterns->list[i]);

		if (fault)
			return fail_usage("--fault-pattern '%s': %s",
					  patterns->list[i], fault);
	}
	return 0;
}

bool faults_match(const struct strvec *patterns, const char *message)
{
	for (const char *pattern = known; *pattern;
	     pattern += strlen(pattern) + 1)
		if (pattern_is_in(pattern, message))
			return true;
	for (size_t i = 0; i < patterns->count; i++)
		if (pattern_is_in(patterns->list[i], message))
			return true;
	return false;
}
