#include "cmd/tracy-capture-run/wire/gpu-clock.h"

enum {
	AT_CPU_DELTA = 17, /* in a ROLE_GPU_CALIBRATION */
	AT_PERIOD = 21,	   /* in a ROLE_GPU_CONTEXT, as are the next two */
	AT_CONTEXT = 25,
	AT_FLAGS = 26,
	FLAG_CALIBRATED = 1,
};

uint8_t item_gpu_context(const struct item *item)
{
	if (item->type->role == ROLE_GPU_CONTEXT)
		return item->bytes[AT_CONTEXT];
	if (item->type->role == ROLE_GPU_ZONE)
		return item->bytes[AT_GPU_CONTEXT];
	return item->bytes[item->type->size - 1];
}

uint64_t gpu_clock_cpu_ticks(const struct item *item)
{
	const bool is_new = item->type->role == ROLE_GPU_CONTEXT;

	return read64(item->bytes + (is_new ? AT_FIRST : AT_SECOND));
}

static double since_origin(const struct gpu_clock *clock, uint64_t ticks)
{
	return (double)(int64_t)(ticks - clock->gpu_origin) * clock->period;
}

void gpu_clock_set(struct gpu_clock *clock, const struct item *item,
		   int64_t cpu_time)
{
	const enum role role = item->type->role;
	const uint64_t ticks =
		read64(item->bytes +
		       (role == ROLE_GPU_CONTEXT ? AT_SECOND : AT_FIRST));
	float period;

	if (role == ROLE_GPU_CONTEXT) {
		memcpy(&period, item->bytes + AT_PERIOD, sizeof period);
		*clock = (struct gpu_clock){
			period, 1, item->bytes[AT_FLAGS] & FLAG_CALIBRATED
		};
	} else if (role == ROLE_GPU_SYNC) {
		clock->last_ticks = clock->modulus = clock->wraps = 0;
		if (clock->is_calibrated)
			return;
	} else if (clock->is_calibrated && since_origin(clock, ticks) > 0) {
		clock->rate =
			(double)(int64_t)read64(item->bytes + AT_CPU_DELTA) /
			since_origin(clock, ticks);
	} else {
		return;
	}
	clock->gpu_origin = ticks;
	clock->cpu_origin = cpu_time;
}

int64_t gpu_clock_convert(struct gpu_clock *clock, uint64_t ticks)
{
	if (clock->last_ticks &&
	    (int64_t)(clock->last_ticks - ticks) > INT64_C(1) << 31) {
		if (!clock->modulus)
			clock->modulus =
				UINT64_C(2)
				<< (63 - __builtin_clzll(clock->last_ticks));
		clock->wraps++;
	}
	clock->last_ticks = ticks;

	const double time =
		(double)clock->cpu_origin +
		clock->rate * since_origin(clock, ticks + clock->modulus *
								  clock->wraps);

	return time > 0 && time < 0x1p61 ? (int64_t)time : 0;
}
