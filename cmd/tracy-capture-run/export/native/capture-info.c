#include "cmd/tracy-capture-run/export/native/capture-info.h"

#include <time.h>

enum {
	WELCOME_DELAY = 24, /* only before 0.13 */
};

/* The end of a welcome, which is the same in all releases. */
struct PACKED welcome_end {
	uint64_t resolution, date, program_date, pid, sampling_period;
	uint8_t flags, architecture;
	char cpu_maker[12];
	uint32_t cpu_id;
	char program[64], host[1024];
};

static void put_text(struct output *out, const char *text, size_t room)
{
	const size_t length = strnlen(text, room - 1);

	output64(out, length);
	output_bytes(out, text, length);
}

static void put_ticks_as_ns(struct output *out, const struct recording *r,
			    uint64_t ticks)
{
	output64(out, (uint64_t)((uint32_t)ticks * r->welcome.ns_per_tick));
}

void native_capture_info_write(struct output *out, const struct trace *t,
			       const struct frames *frames)
{
	const struct recording *r = t->recording;
	const struct welcome_end *w =
		(const void *)(r->welcome_bytes + r->release->flags_at -
			       offsetof(struct welcome_end, flags));
	const uint8_t *delay = r->welcome_bytes + WELCOME_DELAY;
	struct tm date = { 0 };
	char name[128];
	char *at = stpcpy(name, r->welcome.program);

	localtime_r(&(time_t){ (time_t)w->date }, &date);
	strftime(at, sizeof name - sizeof w->program, " @ %F %T", &date);
	output_bytes(out, "tracy\0\13\0", 8); /* the version is 0.11.0 */
	put_ticks_as_ns(out, r, delay < (const uint8_t *)w ? read64(delay) : 0);
	put_ticks_as_ns(out, r, w->resolution);
	output_bytes(out, &r->welcome.ns_per_tick, sizeof(double));
	output64(out, (uint64_t)trace_clip(t, t->last_time));
	output64(out, frames->missed);
	output64(out, w->pid);
	output64(out, w->sampling_period);
	output_number(out, w->architecture, 1);
	output_number(out, w->cpu_id, 4);
	output_bytes(out, w->cpu_maker, sizeof w->cpu_maker);
	output_number(out, frames->starts_late, 1);
	put_text(out, name, sizeof name);
	put_text(out, w->program, sizeof w->program);
	output64(out, w->date);
	output64(out, w->program_date);
	put_text(out, w->host, sizeof w->host);
}
