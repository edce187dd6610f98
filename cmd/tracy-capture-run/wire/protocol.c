#include "cmd/tracy-capture-run/wire/protocol.h"

#include <stdio.h>

const struct release releases[] = {
	{ "0.14", 82, 64 },   { "0.13", 76, 64 },
	{ "0.12", 74, 72 },   { "0.11.1", 69, 72 },
	{ "0.11.0", 66, 72 }, { "0.10", 64 },
	{ "0.9", 63 },	      { 0 },
};

#define SINCE(protocol) .since = (protocol)
#define BEFORE(protocol) .before = (protocol)
#define ASK(what, at) .query = QUERY_##what, .pointer_at = (at)
#define THREAD(at) .thread_at = (at)
#define DELTA(size) .delta_at = 1, .delta_size = (size)
#define BIASED_DELTA(size) DELTA(size), .flags = BIASED
#define TAIL(size) .length_size = (size)
#define PLOT ASK(PLOT, 1), .delta_at = 9, .delta_size = 8
#define FIBER ASK(FIBER, 9), THREAD(17), DELTA(8)

/*
 * The items of all releases, with Tracy's names. An item's type number is its
 * position among the items that its release has.
 */
/* clang-format off */
static const struct item_type items[] = {
	{ 1, ROLE_ZONE_TEXT }, /* ZoneText */
	{ 1, ROLE_ZONE_NAME }, /* ZoneName */
	{ 9, ROLE_MESSAGE, BEFORE(82) }, /* Message */
	{ 10, ROLE_MESSAGE, SINCE(82) }, /* Message */
	{ 12, ROLE_MESSAGE, BEFORE(82) }, /* MessageColor */
	{ 13, ROLE_MESSAGE, SINCE(82) }, /* MessageColor */
	{ 9, ROLE_MESSAGE, BEFORE(82) }, /* MessageCallstack */
	{ 10, ROLE_MESSAGE, SINCE(82) }, /* MessageCallstack */
	{ 12, ROLE_MESSAGE, BEFORE(82) }, /* MessageColorCallstack */
	{ 13, ROLE_MESSAGE, SINCE(82) }, /* MessageColorCallstack */
	{ 9, ROLE_OTHER }, /* MessageAppInfo */
	{ 9, ROLE_DYNAMIC_ZONE, DELTA(8) }, /* ZoneBeginAllocSrcLoc */
	{ 9, ROLE_DYNAMIC_ZONE, DELTA(8) }, /* ...Callstack */
	{ 1, ROLE_OTHER }, /* CallstackSerial */
	{ 1, ROLE_OTHER }, /* Callstack */
	{ 1, ROLE_OTHER }, /* CallstackAlloc */
	{ 13, ROLE_SAMPLE, THREAD(9), BEFORE(82) }, /* CallstackSample */
	{ 13, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* CallstackSample */
	{ 9, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* ...32 */
	{ 7, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* ...16 */
	{ 13, ROLE_SAMPLE, THREAD(9), BEFORE(82) }, /* ...ContextSwitch */
	{ 13, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* ...ContextSwitch */
	{ 9, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* ...32 */
	{ 7, ROLE_SAMPLE, THREAD(1), SINCE(82) }, /* ...16 */
	{ 10, ROLE_OTHER }, /* FrameImage */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), DELTA(8), BEFORE(82) }, /* ZoneBegin */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), BIASED_DELTA(8), SINCE(82) }, /* ZoneBegin */
	{ 13, ROLE_ZONE, ASK(LOCATION, 5), BIASED_DELTA(4), SINCE(82) }, /* ...32 */
	{ 11, ROLE_ZONE, ASK(LOCATION, 3), DELTA(2), SINCE(82) }, /* ...16 */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), DELTA(8), BEFORE(82) }, /* ...Callstack */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), BIASED_DELTA(8), SINCE(82) }, /* ...Callstack */
	{ 13, ROLE_ZONE, ASK(LOCATION, 5), BIASED_DELTA(4), SINCE(82) }, /* ...32 */
	{ 11, ROLE_ZONE, ASK(LOCATION, 3), DELTA(2), SINCE(82) }, /* ...16 */
	{ 9, ROLE_ZONE_END, DELTA(8), BEFORE(82) }, /* ZoneEnd */
	{ 9, ROLE_ZONE_END, BIASED_DELTA(8), SINCE(82) }, /* ZoneEnd */
	{ 5, ROLE_ZONE_END, BIASED_DELTA(4), SINCE(82) }, /* ...32 */
	{ 3, ROLE_ZONE_END, DELTA(2), SINCE(82) }, /* ...16 */
	{ 17, ROLE_LOCK, THREAD(1) }, /* LockWait */
	{ 17, ROLE_LOCK, THREAD(1) }, /* LockObtain */
	{ 13, ROLE_LOCK }, /* LockRelease */
	{ 17, ROLE_LOCK, THREAD(1) }, /* LockSharedWait */
	{ 17, ROLE_LOCK, THREAD(1) }, /* LockSharedObtain */
	{ 17, ROLE_LOCK, THREAD(13) }, /* LockSharedRelease */
	{ 5, ROLE_OTHER }, /* LockName */
	{ 27, ROLE_MEMORY, THREAD(9) }, /* MemAlloc */
	{ 27, ROLE_MEMORY, THREAD(9) }, /* MemAllocNamed */
	{ 21, ROLE_MEMORY, THREAD(9) }, /* MemFree */
	{ 21, ROLE_MEMORY, THREAD(9) }, /* MemFreeNamed */
	{ 27, ROLE_MEMORY, THREAD(9) }, /* MemAllocCallstack */
	{ 27, ROLE_MEMORY, THREAD(9) }, /* ...Named */
	{ 21, ROLE_MEMORY, THREAD(9) }, /* MemFreeCallstack */
	{ 21, ROLE_MEMORY, THREAD(9) }, /* ...Named */
	{ 21, ROLE_MEMORY, THREAD(9), SINCE(74) }, /* MemDiscard */
	{ 21, ROLE_MEMORY, THREAD(9), SINCE(74) }, /* ...Callstack */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), DELTA(8) }, /* GpuZoneBegin */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), DELTA(8) }, /* ...Callstack */
	{ 16, ROLE_GPU_ZONE, DELTA(8) }, /* ...AllocSrcLoc */
	{ 16, ROLE_GPU_ZONE, DELTA(8) }, /* ...AllocSrcLocCallstack */
	{ 16, ROLE_OTHER, DELTA(8) }, /* GpuZoneEnd */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16) }, /* GpuZoneBeginSerial */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16) }, /* ...Callstack */
	{ 16, ROLE_GPU_ZONE }, /* ...AllocSrcLoc */
	{ 16, ROLE_GPU_ZONE }, /* ...AllocSrcLocCallstack */
	{ 16, ROLE_OTHER }, /* GpuZoneEndSerial */
	{ 25, ROLE_PLOT_INTEGER, PLOT }, /* PlotDataInt */
	{ 21, ROLE_PLOT_FLOAT, PLOT }, /* ...Float */
	{ 25, ROLE_PLOT_DOUBLE, PLOT }, /* ...Double */
	{ 20, ROLE_CONTEXT_SWITCH, ASK(EXTERNAL_THREAD, 13), BEFORE(74) }, /* ContextSwitch */
	{ 23, ROLE_CONTEXT_SWITCH, ASK(EXTERNAL_THREAD, 13), SINCE(74) }, /* ContextSwitch */
	{ 13, ROLE_OTHER, BEFORE(74) }, /* ThreadWakeup */
	{ 16, ROLE_OTHER, SINCE(74) }, /* ThreadWakeup */
	{ 12, ROLE_OTHER }, /* GpuTime */
	{ 2, ROLE_OTHER }, /* GpuContextName */
	{ 10, ROLE_OTHER, SINCE(76) }, /* GpuAnnotationName */
	{ 10, ROLE_STACK_FRAME, ASK(STACK_FRAME, 1) }, /* CallstackFrameSize */
	{ 13, ROLE_SYMBOL, ASK(SYMBOL, 5) }, /* SymbolInformation */
	{ 1, ROLE_OTHER }, /* ExternalNameMetadata */
	{ 1, ROLE_OTHER }, /* SymbolCodeMetadata */
	{ 1, ROLE_OTHER }, /* SourceCodeMetadata */
	{ 21, ROLE_FIBER_ENTER, FIBER, BEFORE(69) }, /* FiberEnter */
	{ 25, ROLE_FIBER_ENTER, FIBER, SINCE(69) }, /* FiberEnter */
	{ 13, ROLE_FIBER_LEAVE, THREAD(9), DELTA(8) }, /* FiberLeave */
	{ 15, ROLE_OTHER, DELTA(8), SINCE(82) }, /* SectionEnter */
	{ 13, ROLE_OTHER, DELTA(8), SINCE(82) }, /* SectionLeave */
	{ 3, ROLE_OTHER, SINCE(82) }, /* SectionSetup */
	{ 1, ROLE_TERMINATE }, /* Terminate */
	{ 1, ROLE_OTHER }, /* KeepAlive */
	{ 5, ROLE_THREAD, THREAD(1) }, /* ThreadContext */
	{ 26, ROLE_OTHER }, /* GpuCalibration */
	{ 18, ROLE_OTHER }, /* GpuTimeSync */
	{ 1, ROLE_CRASH }, /* Crash */
	{ 17, ROLE_CRASH_REPORT, ASK(STRING, 9) }, /* CrashReport */
	{ 5, ROLE_OTHER }, /* ZoneValidation */
	{ 4, ROLE_OTHER }, /* ZoneColor */
	{ 9, ROLE_ZONE_VALUE }, /* ZoneValue */
	{ 17, ROLE_FRAME_MARK, ASK(FRAME_SET, 9) }, /* FrameMarkMsg */
	{ 17, ROLE_FRAME_START, ASK(FRAME_SET, 9) }, /* ...Start */
	{ 17, ROLE_FRAME_END, ASK(FRAME_SET, 9) }, /* ...End */
	{ 13, ROLE_OTHER }, /* FrameVsync */
	{ 32, ROLE_LOCATION, ASK(LOCATION, 0) }, /* SourceLocation */
	{ 22, ROLE_OTHER, ASK(LOCATION, 13) }, /* LockAnnounce */
	{ 13, ROLE_OTHER }, /* LockTerminate */
	{ 17, ROLE_OTHER, ASK(LOCATION, 9) }, /* LockMark */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), BEFORE(82) }, /* MessageLiteral */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), .flags = TAGGED, SINCE(82) }, /* MessageLiteral */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), BEFORE(82) }, /* ...Color */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), .flags = TAGGED, SINCE(82) }, /* ...Color */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), BEFORE(82) }, /* ...Callstack */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), .flags = TAGGED, SINCE(82) }, /* ...Callstack */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), BEFORE(82) }, /* ...ColorCallstack */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), .flags = TAGGED, SINCE(82) }, /* ...ColorCallstack */
	{ 28, ROLE_OTHER }, /* GpuNewContext */
	{ 17, ROLE_SUBFRAME }, /* CallstackFrame */
	{ 13, ROLE_CLOCK }, /* SysTimeReport */
	{ 25, ROLE_OTHER, ASK(STRING, 17) }, /* SysPowerReport */
	{ 17, ROLE_OTHER }, /* TidToPid */
	{ 17, ROLE_OTHER }, /* HwSampleCpuCycle */
	{ 17, ROLE_OTHER }, /* ...InstructionRetired */
	{ 17, ROLE_OTHER }, /* ...CacheReference */
	{ 17, ROLE_OTHER }, /* ...CacheMiss */
	{ 17, ROLE_OTHER }, /* ...BranchRetired */
	{ 17, ROLE_OTHER }, /* ...BranchMiss */
	{ 16, ROLE_OTHER, ASK(PLOT, 1) }, /* PlotConfig */
	{ 18, ROLE_OTHER, ASK(STRING, 5) }, /* ParamSetup */
	{ 1, ROLE_NOTHING }, /* AckServerQueryNoop */
	{ 5, ROLE_NO_SOURCE }, /* AckSourceCodeNotAvailable */
	{ 1, ROLE_NO_CODE }, /* AckSymbolCodeNotAvailable */
	{ 13, ROLE_OTHER, BEFORE(69) }, /* CpuTopology */
	{ 17, ROLE_OTHER, SINCE(69) }, /* CpuTopology */
	{ 1, ROLE_TEXT, TAIL(2), BEFORE(82) }, /* SingleStringData */
	{ 1, ROLE_TEXT, TAIL(2), .flags = BIASED, SINCE(82) }, /* SingleStringData */
	{ 1, ROLE_SECOND_TEXT, TAIL(2), BEFORE(82) }, /* SecondStringData */
	{ 1, ROLE_SECOND_TEXT, TAIL(2), .flags = BIASED, SINCE(82) }, /* SecondStringData */
	{ 1, ROLE_TEXT, TAIL(1), SINCE(82) }, /* SingleStringData8 */
	{ 1, ROLE_SECOND_TEXT, TAIL(1), SINCE(82) }, /* SecondStringData8 */
	{ 9, ROLE_PAYLOAD, ASK(STRING, 1) }, /* MemNamePayload */
	{ 9, ROLE_GROUP_HINT, SINCE(69) }, /* ThreadGroupHint */
	{ 24, ROLE_OTHER, SINCE(76) }, /* GpuZoneAnnotation */
	{ 9, ROLE_NAME, ASK(STRING, 1), TAIL(2) }, /* StringData */
	{ 9, ROLE_NAME, ASK(THREAD, 1), TAIL(2) }, /* ThreadName */
	{ 9, ROLE_NAME, ASK(PLOT, 1), TAIL(2) }, /* PlotName */
	{ 9, ROLE_DYNAMIC_LOCATION, TAIL(2) }, /* SourceLocationPayload */
	{ 9, ROLE_STACK, TAIL(2) }, /* CallstackPayload */
	{ 9, ROLE_PAYLOAD, TAIL(2) }, /* CallstackAllocPayload */
	{ 9, ROLE_NAME, ASK(FRAME_SET, 1), TAIL(2) }, /* FrameName */
	{ 9, ROLE_PAYLOAD, TAIL(4) }, /* FrameImageData */
	{ 9, ROLE_NAME, ASK(EXTERNAL_THREAD, 1), TAIL(2) }, /* ExternalName */
	{ 9, ROLE_EXTERNAL_THREAD, TAIL(2) }, /* ExternalThreadName */
	{ 9, ROLE_NOTHING, TAIL(4) }, /* SymbolCode */
	{ 9, ROLE_NOTHING, TAIL(4) }, /* SourceCode */
	{ 9, ROLE_NAME, ASK(FIBER, 1), TAIL(2) }, /* FiberName */
};
/* clang-format on */

/* Offsets in a welcome. */
enum {
	WELCOME_START = 8,
	PID_BEFORE_FLAGS = 16,
	PROGRAM_AFTER_FLAGS = 18,
	END_AFTER_FLAGS = PROGRAM_AFTER_FLAGS + 64 + 1024,
	ON_DEMAND_TIME = END_AFTER_FLAGS + 8,
	ON_DEMAND_SIZE = 16,
};

const struct release *release_find(uint32_t protocol)
{
	for (const struct release *r = releases; r->name; r++)
		if (r->protocol == protocol)
			return r;
	return NULL;
}

struct release_name release_name(uint32_t protocol)
{
	const struct release *release = release_find(protocol);
	struct release_name name;

	if (release)
		snprintf(name.text, sizeof name.text, "Tracy %s",
			 release->name);
	else
		snprintf(name.text, sizeof name.text, "Tracy protocol %u",
			 protocol);
	return name;
}

void release_list_items(const struct release *release,
			struct item_type types[256])
{
	memset(types, 0, 256 * sizeof *types);
	for (size_t i = 0; i < LENGTH(items); i++)
		if (release->protocol >= items[i].since &&
		    (!items[i].before || release->protocol < items[i].before))
			*types++ = items[i];
}

size_t welcome_size(const struct release *release, const uint8_t *bytes,
		    size_t size)
{
	const bool on_demand = size > release->flags_at &&
			       bytes[release->flags_at] & WELCOME_ON_DEMAND;

	return (size_t)release->flags_at + END_AFTER_FLAGS +
	       (on_demand ? ON_DEMAND_SIZE : 0);
}

struct welcome welcome_parse(const struct release *release,
			     const uint8_t *bytes)
{
	const uint8_t *flags = bytes + release->flags_at;
	struct welcome welcome = { .start = read64(bytes + WELCOME_START),
				   .pid = read32(flags - PID_BEFORE_FLAGS) };

	welcome.on_demand = *flags & WELCOME_ON_DEMAND;
	welcome.first_tick = welcome.on_demand ? read64(flags + ON_DEMAND_TIME)
					       : welcome.start;
	memcpy(&welcome.ns_per_tick, bytes, sizeof welcome.ns_per_tick);
	memcpy(welcome.program, flags + PROGRAM_AFTER_FLAGS,
	       sizeof welcome.program - 1);
	return welcome;
}
