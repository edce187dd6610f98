#include "cmd/tracy-capture-run/wire/protocol.h"

#include <stdio.h>

const struct release releases[] = {
	{ "0.14", 82, 64 },   { "0.13", 76, 64 },
	{ "0.12", 74, 72 },   { "0.11.1", 69, 72 },
	{ "0.11.0", 66, 72 }, { "0.10", 64, 72 },
	{ "0.9", 63, 72 },    { 0 },
};

#define SINCE(protocol) .since = (protocol)
#define BEFORE(protocol) .before = (protocol)
#define ASK(what, at) .query = QUERY_##what, .pointer_at = (at)
#define THREAD(at) .thread_at = (at)
#define DELTA(size) .delta_at = 1, .delta_size = (size)
#define BIASED_DELTA(size) DELTA(size), .flags = BIASED
#define TIMED(which, at, size)                                                 \
	.clock = TIME_##which, .delta_at = (at), .delta_size = (size)
#define SERIAL(at) TIMED(SERIAL, at, 8)
#define SYSTEM(at, size) TIMED(SYSTEM, at, size)
#define IS(which) .variant = (which)
#define STACK .has_stack = true
#define MEMORY(which) ROLE_MEMORY, IS(MEMORY_##which), THREAD(9), SERIAL(1)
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
	{ 12, ROLE_MESSAGE, IS(WITH_COLOR), BEFORE(82) }, /* MessageColor */
	{ 13, ROLE_MESSAGE, IS(WITH_COLOR), SINCE(82) }, /* MessageColor */
	{ 9, ROLE_MESSAGE, STACK, BEFORE(82) }, /* MessageCallstack */
	{ 10, ROLE_MESSAGE, STACK, SINCE(82) }, /* MessageCallstack */
	{ 12, ROLE_MESSAGE, IS(WITH_COLOR), STACK, BEFORE(82) }, /* MessageColorCallstack */
	{ 13, ROLE_MESSAGE, IS(WITH_COLOR), STACK, SINCE(82) }, /* MessageColorCallstack */
	{ 9, ROLE_APP_INFO }, /* MessageAppInfo */
	{ 9, ROLE_DYNAMIC_ZONE, DELTA(8) }, /* ZoneBeginAllocSrcLoc */
	{ 9, ROLE_DYNAMIC_ZONE, DELTA(8), STACK }, /* ...Callstack */
	{ 1, ROLE_SERIAL_STACK }, /* CallstackSerial */
	{ 1, ROLE_THREAD_STACK }, /* Callstack */
	{ 1, ROLE_THREAD_STACK }, /* CallstackAlloc */
	{ 13, ROLE_SAMPLE, THREAD(9), SYSTEM(1, 8), BEFORE(82) }, /* CallstackSample */
	{ 13, ROLE_SAMPLE, THREAD(1), SYSTEM(5, 8), .flags = BIASED, SINCE(82) }, /* CallstackSample */
	{ 9, ROLE_SAMPLE, THREAD(1), SYSTEM(5, 4), .flags = BIASED, SINCE(82) }, /* ...32 */
	{ 7, ROLE_SAMPLE, THREAD(1), SYSTEM(5, 2), SINCE(82) }, /* ...16 */
	{ 13, ROLE_SAMPLE, THREAD(9), IS(AT_SWITCH), SYSTEM(1, 8), BEFORE(82) }, /* ...ContextSwitch */
	{ 13, ROLE_SAMPLE, THREAD(1), IS(AT_SWITCH), SYSTEM(5, 8), .flags = BIASED, SINCE(82) }, /* ...ContextSwitch */
	{ 9, ROLE_SAMPLE, THREAD(1), IS(AT_SWITCH), SYSTEM(5, 4), .flags = BIASED, SINCE(82) }, /* ...32 */
	{ 7, ROLE_SAMPLE, THREAD(1), IS(AT_SWITCH), SYSTEM(5, 2), SINCE(82) }, /* ...16 */
	{ 10, ROLE_FRAME_IMAGE }, /* FrameImage */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), DELTA(8), BEFORE(82) }, /* ZoneBegin */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), BIASED_DELTA(8), SINCE(82) }, /* ZoneBegin */
	{ 13, ROLE_ZONE, ASK(LOCATION, 5), BIASED_DELTA(4), SINCE(82) }, /* ...32 */
	{ 11, ROLE_ZONE, ASK(LOCATION, 3), DELTA(2), SINCE(82) }, /* ...16 */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), DELTA(8), STACK, BEFORE(82) }, /* ...Callstack */
	{ 17, ROLE_ZONE, ASK(LOCATION, 9), BIASED_DELTA(8), STACK, SINCE(82) }, /* ...Callstack */
	{ 13, ROLE_ZONE, ASK(LOCATION, 5), BIASED_DELTA(4), STACK, SINCE(82) }, /* ...32 */
	{ 11, ROLE_ZONE, ASK(LOCATION, 3), DELTA(2), STACK, SINCE(82) }, /* ...16 */
	{ 9, ROLE_ZONE_END, DELTA(8), BEFORE(82) }, /* ZoneEnd */
	{ 9, ROLE_ZONE_END, BIASED_DELTA(8), SINCE(82) }, /* ZoneEnd */
	{ 5, ROLE_ZONE_END, BIASED_DELTA(4), SINCE(82) }, /* ...32 */
	{ 3, ROLE_ZONE_END, DELTA(2), SINCE(82) }, /* ...16 */
	{ 17, ROLE_LOCK, THREAD(1), IS(LOCK_WAIT), SERIAL(9) }, /* LockWait */
	{ 17, ROLE_LOCK, THREAD(1), IS(LOCK_OBTAIN), SERIAL(9) }, /* LockObtain */
	{ 13, ROLE_LOCK, IS(LOCK_RELEASE), SERIAL(5) }, /* LockRelease */
	{ 17, ROLE_LOCK, THREAD(1), IS(LOCK_SHARED_WAIT), SERIAL(9) }, /* LockSharedWait */
	{ 17, ROLE_LOCK, THREAD(1), IS(LOCK_SHARED_OBTAIN), SERIAL(9) }, /* LockSharedObtain */
	{ 17, ROLE_LOCK, THREAD(13), IS(LOCK_SHARED_RELEASE), SERIAL(5) }, /* LockSharedRelease */
	{ 5, ROLE_LOCK_NAME }, /* LockName */
	{ 27, MEMORY(ALLOC) }, /* MemAlloc */
	{ 27, MEMORY(ALLOC) }, /* MemAllocNamed */
	{ 21, MEMORY(FREE) }, /* MemFree */
	{ 21, MEMORY(FREE) }, /* MemFreeNamed */
	{ 27, MEMORY(ALLOC), STACK }, /* MemAllocCallstack */
	{ 27, MEMORY(ALLOC), STACK }, /* ...Named */
	{ 21, MEMORY(FREE), STACK }, /* MemFreeCallstack */
	{ 21, MEMORY(FREE), STACK }, /* ...Named */
	{ 21, MEMORY(DISCARD), SINCE(74) }, /* MemDiscard */
	{ 21, MEMORY(DISCARD), STACK, SINCE(74) }, /* ...Callstack */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), DELTA(8) }, /* GpuZoneBegin */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), DELTA(8), STACK }, /* ...Callstack */
	{ 16, ROLE_GPU_ZONE, DELTA(8) }, /* ...AllocSrcLoc */
	{ 16, ROLE_GPU_ZONE, DELTA(8), STACK }, /* ...AllocSrcLocCallstack */
	{ 16, ROLE_GPU_ZONE_END, DELTA(8) }, /* GpuZoneEnd */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), SERIAL(1) }, /* GpuZoneBeginSerial */
	{ 24, ROLE_GPU_ZONE, ASK(LOCATION, 16), STACK, SERIAL(1) }, /* ...Callstack */
	{ 16, ROLE_GPU_ZONE, SERIAL(1) }, /* ...AllocSrcLoc */
	{ 16, ROLE_GPU_ZONE, STACK, SERIAL(1) }, /* ...AllocSrcLocCallstack */
	{ 16, ROLE_GPU_ZONE_END, SERIAL(1) }, /* GpuZoneEndSerial */
	{ 25, ROLE_PLOT_INTEGER, PLOT }, /* PlotDataInt */
	{ 21, ROLE_PLOT_FLOAT, PLOT }, /* ...Float */
	{ 25, ROLE_PLOT_DOUBLE, PLOT }, /* ...Double */
	{ 20, ROLE_CONTEXT_SWITCH, ASK(EXTERNAL_THREAD, 13), SYSTEM(1, 8), BEFORE(74) }, /* ContextSwitch */
	{ 23, ROLE_CONTEXT_SWITCH, ASK(EXTERNAL_THREAD, 13), SYSTEM(1, 8), SINCE(74) }, /* ContextSwitch */
	{ 13, ROLE_WAKEUP, SYSTEM(1, 8), BEFORE(74) }, /* ThreadWakeup */
	{ 16, ROLE_WAKEUP, SYSTEM(1, 8), SINCE(74) }, /* ThreadWakeup */
	{ 12, ROLE_GPU_TIME, TIMED(GPU, 1, 8) }, /* GpuTime */
	{ 2, ROLE_GPU_NAME }, /* GpuContextName */
	{ 10, ROLE_OTHER, SINCE(76) }, /* GpuAnnotationName */
	{ 10, ROLE_STACK_FRAME, ASK(STACK_FRAME, 1) }, /* CallstackFrameSize */
	{ 13, ROLE_SYMBOL, ASK(SYMBOL, 5) }, /* SymbolInformation */
	{ 1, ROLE_OTHER }, /* ExternalNameMetadata */
	{ 1, ROLE_OTHER }, /* SymbolCodeMetadata */
	{ 1, ROLE_OTHER }, /* SourceCodeMetadata */
	{ 21, ROLE_FIBER_ENTER, FIBER, BEFORE(69) }, /* FiberEnter */
	{ 25, ROLE_FIBER_ENTER, FIBER, SINCE(69) }, /* FiberEnter */
	{ 13, ROLE_FIBER_LEAVE, THREAD(9), DELTA(8) }, /* FiberLeave */
	{ 15, ROLE_SECTION, DELTA(8), SINCE(82) }, /* SectionEnter */
	{ 13, ROLE_OTHER, DELTA(8), SINCE(82) }, /* SectionLeave */
	{ 3, ROLE_OTHER, SINCE(82) }, /* SectionSetup */
	{ 1, ROLE_TERMINATE }, /* Terminate */
	{ 1, ROLE_OTHER }, /* KeepAlive */
	{ 5, ROLE_THREAD, THREAD(1) }, /* ThreadContext */
	{ 26, ROLE_GPU_CALIBRATION }, /* GpuCalibration */
	{ 18, ROLE_GPU_SYNC, SINCE(66) }, /* GpuTimeSync */
	{ 1, ROLE_CRASH }, /* Crash */
	{ 17, ROLE_CRASH_REPORT, ASK(STRING, 9) }, /* CrashReport */
	{ VALIDATION_SIZE, ROLE_ZONE_VALIDATION }, /* ZoneValidation */
	{ 4, ROLE_ZONE_COLOR }, /* ZoneColor */
	{ 9, ROLE_ZONE_VALUE }, /* ZoneValue */
	{ 17, ROLE_FRAME_MARK, ASK(FRAME_SET, 9) }, /* FrameMarkMsg */
	{ 17, ROLE_FRAME_START, ASK(FRAME_SET, 9) }, /* ...Start */
	{ 17, ROLE_FRAME_END, ASK(FRAME_SET, 9) }, /* ...End */
	{ 13, ROLE_VSYNC }, /* FrameVsync */
	{ 32, ROLE_LOCATION, ASK(LOCATION, 0) }, /* SourceLocation */
	{ 22, ROLE_LOCK_ANNOUNCE, ASK(LOCATION, 13) }, /* LockAnnounce */
	{ 13, ROLE_LOCK_TERMINATE }, /* LockTerminate */
	{ 17, ROLE_LOCK_MARK, ASK(LOCATION, 9) }, /* LockMark */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), BEFORE(82) }, /* MessageLiteral */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), .flags = TAGGED, SINCE(82) }, /* MessageLiteral */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), IS(WITH_COLOR), BEFORE(82) }, /* ...Color */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), .flags = TAGGED, IS(WITH_COLOR), SINCE(82) }, /* ...Color */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), STACK, BEFORE(82) }, /* ...Callstack */
	{ 17, ROLE_MESSAGE, ASK(STRING, 9), .flags = TAGGED, STACK, SINCE(82) }, /* ...Callstack */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), IS(WITH_COLOR), STACK, BEFORE(82) }, /* ...ColorCallstack */
	{ 20, ROLE_MESSAGE, ASK(STRING, 12), .flags = TAGGED, IS(WITH_COLOR), STACK, SINCE(82) }, /* ...ColorCallstack */
	{ 28, ROLE_GPU_CONTEXT }, /* GpuNewContext */
	{ 17, ROLE_SUBFRAME }, /* CallstackFrame */
	{ 13, ROLE_CLOCK }, /* SysTimeReport */
	{ 25, ROLE_POWER, ASK(STRING, 17), SINCE(64) }, /* SysPowerReport */
	{ 17, ROLE_THREAD_PID }, /* TidToPid */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(0) }, /* HwSampleCpuCycle */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(1) }, /* ...InstructionRetired */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(2) }, /* ...CacheReference */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(3) }, /* ...CacheMiss */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(4) }, /* ...BranchRetired */
	{ 17, ROLE_HARDWARE_SAMPLE, IS(5) }, /* ...BranchMiss */
	{ 16, ROLE_PLOT_CONFIG, ASK(PLOT, 1) }, /* PlotConfig */
	{ 18, ROLE_OTHER, ASK(STRING, 5) }, /* ParamSetup */
	{ 1, ROLE_NOTHING }, /* AckServerQueryNoop */
	{ 5, ROLE_NO_SOURCE }, /* AckSourceCodeNotAvailable */
	{ 1, ROLE_NO_CODE }, /* AckSymbolCodeNotAvailable */
	{ 13, ROLE_TOPOLOGY, BEFORE(69) }, /* CpuTopology */
	{ 17, ROLE_TOPOLOGY, SINCE(69) }, /* CpuTopology */
	{ 1, ROLE_TEXT, TAIL(2), BEFORE(82) }, /* SingleStringData */
	{ 1, ROLE_TEXT, TAIL(2), .flags = BIASED, SINCE(82) }, /* SingleStringData */
	{ 1, ROLE_SECOND_TEXT, TAIL(2), BEFORE(82) }, /* SecondStringData */
	{ 1, ROLE_SECOND_TEXT, TAIL(2), .flags = BIASED, SINCE(82) }, /* SecondStringData */
	{ 1, ROLE_TEXT, TAIL(1), SINCE(82) }, /* SingleStringData8 */
	{ 1, ROLE_SECOND_TEXT, TAIL(1), SINCE(82) }, /* SecondStringData8 */
	{ 9, ROLE_POOL_NAME, ASK(STRING, 1) }, /* MemNamePayload */
	{ 9, ROLE_GROUP_HINT, SINCE(69) }, /* ThreadGroupHint */
	{ 24, ROLE_GPU_NOTE, SINCE(76) }, /* GpuZoneAnnotation */
	{ 9, ROLE_NAME, ASK(STRING, 1), TAIL(2) }, /* StringData */
	{ 9, ROLE_NAME, ASK(THREAD, 1), TAIL(2) }, /* ThreadName */
	{ 9, ROLE_NAME, ASK(PLOT, 1), TAIL(2) }, /* PlotName */
	{ 9, ROLE_DYNAMIC_LOCATION, TAIL(2) }, /* SourceLocationPayload */
	{ 9, ROLE_STACK, TAIL(2) }, /* CallstackPayload */
	{ 9, ROLE_SCRIPT_STACK, TAIL(2) }, /* CallstackAllocPayload */
	{ 9, ROLE_NAME, ASK(FRAME_SET, 1), TAIL(2) }, /* FrameName */
	{ 9, ROLE_IMAGE_DATA, TAIL(4) }, /* FrameImageData */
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

/* Before Tracy 0.11, QUERY_EXTERNAL_THREAD came after the next two queries. */
uint8_t release_query_number(const struct release *release, enum query query)
{
	if (release->protocol >= 66 || query < QUERY_EXTERNAL_THREAD ||
	    query > QUERY_STACK_FRAME)
		return (uint8_t)query;
	return (uint8_t)(query == QUERY_EXTERNAL_THREAD ? QUERY_STACK_FRAME
							: query - 1);
}

enum query release_query(const struct release *release, uint8_t number)
{
	enum query query = 0;

	while (query < QUERIES &&
	       release_query_number(release, query) != number)
		query++;
	return query;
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
	if (welcome.on_demand)
		welcome.earlier_frames = read64(flags + END_AFTER_FLAGS);
	memcpy(&welcome.ns_per_tick, bytes, sizeof welcome.ns_per_tick);
	memcpy(welcome.program, flags + PROGRAM_AFTER_FLAGS,
	       sizeof welcome.program - 1);
	return welcome;
}
