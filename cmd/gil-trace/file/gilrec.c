#include "cmd/gil-trace/file/gilrec.h"

#include <string.h>

#include "lib/proc/process.h"

/* Times are in ticks. The limits keep every sum and product within 63 bits. */
#define DATE_MAX ((INT64_C(1) << 62) / GILREC_TICK)
#define DURATION_MAX (INT64_C(1) << 45)
#define COUNT_MAX (INT64_C(1) << 40)
#define EVENT_COST_MAX (INT64_C(1) << 22) /* nanoseconds */

enum {
	TYPE_BITS = 3,
	LONG_TYPE = (1 << TYPE_BITS) - 1, /* the rest of the type follows */
	MORE = 0x80,
	USUAL_SWITCHES_MAX = 1 << 14,
};

static const uint8_t event_kinds[GILREC_SLOT] = {
	[GILREC_TAKE] = GIL_TAKE,
	[GILREC_DROP] = GIL_DROP,
	[GILREC_FORCED_DROP] = GIL_DROP,
	[GILREC_WAIT] = GIL_WAIT,
	[GILREC_SAMPLE] = GIL_SAMPLE,
	[GILREC_HOLDER_STACK] = GIL_HOLDER_STACK,
	[GILREC_WAITER_STACK] = GIL_WAITER_STACK,
	[GILREC_HOLDER] = GIL_HOLDER,
	[GILREC_FIRST_GIL] = GIL_FOUND,
	[GILREC_LATER_GIL] = GIL_FOUND,
	[GILREC_THREAD_NAME] = GIL_THREAD_NAME,
	[GILREC_THREAD_END] = GIL_THREAD_END,
	[GILREC_PROCESS_START] = GIL_PROCESS_START,
	[GILREC_PROBES_READY] = GIL_PROBES_READY,
	[GILREC_PROCESS_END] = GIL_PROCESS_END,
	[GILREC_LOST] = GIL_EVENTS_LOST,
};

static uint64_t read_number(struct gilrec *file, uint64_t max)
{
	uint64_t value = 0;
	int byte;

	for (int shift = 0; !file->failed && shift < 64 &&
			    (byte = getc_unlocked(file->stream)) != EOF;
	     shift += 7) {
		value |= (uint64_t)(byte % MORE) << shift;
		if (value > max)
			break;
		if (byte < MORE)
			return value;
	}
	file->failed = true;
	return 0;
}

uint64_t gilrec_number(struct gilrec *file, uint64_t value, uint64_t max)
{
	if (file->is_reading)
		return read_number(file, max);

	uint64_t rest = value < max ? value : max;

	for (; rest >= MORE; rest >>= 7)
		putc_unlocked((uint8_t)(rest | MORE), file->stream);
	putc_unlocked((uint8_t)rest, file->stream);
	return value;
}

void gilrec_text(struct gilrec *file, char *text, size_t size)
{
	const size_t length = (size_t)gilrec_number(
		file, file->is_reading ? 0 : strnlen(text, size - 1), size - 1);

	if (!file->is_reading) {
		fwrite(text, 1, length, file->stream);
		return;
	}
	file->failed |= fread(text, 1, length, file->stream) != length;
	text[file->failed ? 0 : length] = '\0';
}

static void code_count(struct gilrec *file, int64_t *count, int64_t max)
{
	*count = (int64_t)gilrec_number(file, (uint64_t)*count, (uint64_t)max);
}

static void code_flag(struct gilrec *file, bool *flag)
{
	*flag = gilrec_number(file, *flag, 1);
}

static void code_ticks(struct gilrec *file, int64_t *ns, int64_t max)
{
	*ns = GILREC_TICK * (int64_t)gilrec_number(file,
						   (uint64_t)*ns / GILREC_TICK,
						   (uint64_t)max);
}

/* Twice the difference from the last value, less one if it is negative. */
static uint64_t code_change(struct gilrec *file, uint64_t last, uint64_t value)
{
	const uint64_t change = value - last;
	const uint64_t folded =
		gilrec_number(file, change << 1 ^ -(change >> 63), UINT64_MAX);

	return last + (folded >> 1 ^ -(folded & 1));
}

static void code_rank(struct gilrec *file, struct rank *rank)
{
	const uint64_t number = gilrec_number(
		file, rank->is_known ? rank->number + UINT64_C(1) : 0,
		UINT32_MAX);

	*rank = (struct rank){ number, number ? (uint32_t)number - 1 : 0 };
}

void gilrec_header(struct gilrec *file, struct gilrec_header *header)
{
	header->version = gilrec_number(file, GILREC_VERSION, UINT32_MAX);
	if (header->version != GILREC_VERSION)
		return;
	code_ticks(file, &header->date, DATE_MAX);
	file->start = file->time = header->date / GILREC_TICK;
	code_flag(file, &header->sampled);
	file->sampled = header->sampled;
	code_rank(file, &header->rank);
	gilrec_text(file, header->method, sizeof header->method);
	gilrec_text(file, header->host, sizeof header->host);
}

void gilrec_head(struct gilrec *file, enum gilrec_type *type, uint32_t *slot)
{
	const uint64_t head = gilrec_number(
		file,
		*slot << TYPE_BITS |
			(*type < GILREC_HOLDER ? *type : LONG_TYPE),
		(GILREC_SLOTS << TYPE_BITS) - 1);
	uint64_t number = head & LONG_TYPE;

	if (number == LONG_TYPE)
		number += gilrec_number(file, (uint64_t)*type - LONG_TYPE,
					GILREC_END - LONG_TYPE);
	*type = (enum gilrec_type)number;
	*slot = (uint32_t)(head >> TYPE_BITS);
}

void gilrec_slot(struct gilrec *file, struct gil_event *subject)
{
	subject->pid =
		(pid_t)gilrec_number(file, (uint64_t)subject->pid, PID_LIMIT);
	subject->tid =
		(pid_t)gilrec_number(file, (uint64_t)subject->tid, PID_LIMIT);
	subject->gil = (size_t)gilrec_number(file, subject->gil, GILS_MAX - 1);
}

void gilrec_time(struct gilrec *file, int64_t *time)
{
	const uint64_t ticks = code_change(file, (uint64_t)file->time,
					   (uint64_t)*time / GILREC_TICK);

	file->failed |= ticks - (uint64_t)file->start > DURATION_MAX;
	if (!file->failed)
		file->time = (int64_t)ticks;
	*time = file->time * GILREC_TICK;
}

void gilrec_end(struct gilrec *file, struct gilrec_end *end)
{
	code_count(file, &end->wall, DURATION_MAX * GILREC_TICK);
	code_count(file, &end->untraced, COUNT_MAX);
	code_count(file, &end->event_cost, EVENT_COST_MAX);
	gilrec_text(file, end->stopped_by, sizeof end->stopped_by);
}

static void code_info(struct gilrec *file, struct process_info *info)
{
	info->minor =
		(int)gilrec_number(file, (uint64_t)info->minor, UINT8_MAX);
	code_flag(file, &info->free_threaded);
	code_flag(file, &info->attached);
	code_flag(file, &info->unreadable);
	code_flag(file, &info->unknown_layout);
	info->waits = (enum wait_source)gilrec_number(file, info->waits,
						      WAITS_UNSEEN);
	code_rank(file, &info->rank);
	gilrec_text(file, info->command, sizeof info->command);
}

static void code_totals(struct gilrec *file, struct process_totals *totals)
{
	code_count(file, &totals->calls, COUNT_MAX);
	code_flag(file, &totals->gil_off);
	code_flag(file, &totals->multithreaded);
	code_flag(file, &totals->outlived_trace);
}

/* A sample stands for its whole interval, unless the tracer had stalled. */
static void code_sample(struct gilrec *file, struct gil_event *event)
{
	const uint64_t switches = event->sample.switches - file->switches;
	const bool is_usual = event->sample.interval <= SAMPLE_INTERVAL_MAX &&
			      switches < USUAL_SWITCHES_MAX;
	const uint64_t usual = gilrec_number(file, is_usual ? switches + 1 : 0,
					     USUAL_SWITCHES_MAX);

	if (usual) {
		event->sample.interval = SAMPLE_INTERVAL_MAX;
		file->switches += usual - 1;
	} else {
		code_ticks(file, &event->sample.interval, DURATION_MAX);
		file->switches = code_change(file, file->switches,
					     event->sample.switches);
	}
	event->sample.switches = file->switches;
}

static void code_stack(struct gilrec *file, struct gil_event *event)
{
	const uint32_t number = (uint32_t)gilrec_number(
		file, event->stack * STACK_FLAWS + event->flaw, UINT32_MAX);

	event->stack = number / STACK_FLAWS;
	event->flaw = (enum stack_flaw)(number % STACK_FLAWS);
}

enum gilrec_type gilrec_type_of(const struct gil_event *event)
{
	const uint8_t *first =
		memchr(event_kinds, (int)event->kind, sizeof event_kinds);

	if (event->kind == GIL_WAIT_END)
		return GILREC_TAKE;
	if (event->kind == GIL_FOUND && event->time)
		return GILREC_LATER_GIL;
	return event->is_forced ? GILREC_FORCED_DROP
				: (enum gilrec_type)(first - event_kinds);
}

void gilrec_event(struct gilrec *file, enum gilrec_type type,
		  struct gil_event *event, struct gilrec_details *details)
{
	event->kind = type == GILREC_TAKE && file->sampled
			      ? GIL_WAIT_END
			      : (enum gil_event_kind)event_kinds[type];
	event->is_forced = type == GILREC_FORCED_DROP;
	if (type != GILREC_FIRST_GIL && type != GILREC_THREAD_NAME &&
	    type != GILREC_LOST)
		gilrec_time(file, &event->time);
	if (type == GILREC_SAMPLE) {
		code_sample(file, event);
	} else if (type == GILREC_HOLDER_STACK || type == GILREC_WAITER_STACK) {
		code_stack(file, event);
	} else if (type == GILREC_THREAD_NAME) {
		gilrec_text(file, details->name, sizeof details->name);
	} else if (type == GILREC_PROCESS_START) {
		code_info(file, &details->info);
	} else if (type == GILREC_PROCESS_END) {
		code_totals(file, &details->totals);
	} else if (type == GILREC_LOST) {
		code_count(file, &event->count, COUNT_MAX);
	}
}
