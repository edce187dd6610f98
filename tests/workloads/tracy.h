/*
 * The C interface of Tracy's client, as far as it is the same from 0.11 to
 * 0.14. What only some releases or builds have is weak.
 */
#ifndef WORKLOAD_TRACY_H
#define WORKLOAD_TRACY_H

#include <stddef.h>
#include <stdint.h>

#define CLIENT(name) __asm__("___tracy_" #name)
#define SOMETIMES(name) CLIENT(name) __attribute__((weak))

struct location {
	const char *name, *function, *file;
	uint32_t line, colour;
};

struct zone {
	uint32_t id;
	int32_t active;
};

struct gpu_context {
	int64_t time;
	float period;
	uint8_t context, flags, type;
};

struct gpu_begin {
	const struct location *location;
	uint16_t query;
	uint8_t context;
};

struct gpu_end {
	uint16_t query;
	uint8_t context;
};

struct gpu_time {
	int64_t time;
	uint16_t query;
	uint8_t context;
};

int32_t is_connected(void) CLIENT(connected);
void name_thread(const char *name) CLIENT(set_thread_name);

struct zone zone_begin(const struct location *location, int32_t active)
	CLIENT(emit_zone_begin);
struct zone zone_begin_stack(const struct location *location, int32_t depth,
			     int32_t active) CLIENT(emit_zone_begin_callstack);
uint64_t make_location(uint32_t line, const char *file, size_t file_size,
		       const char *function, size_t function_size,
		       const char *name, size_t name_size, uint32_t colour)
	CLIENT(alloc_srcloc_name);
struct zone zone_begin_made(uint64_t location, int32_t active)
	CLIENT(emit_zone_begin_alloc);
void zone_text(struct zone zone, const char *text, size_t size)
	CLIENT(emit_zone_text);
void zone_name(struct zone zone, const char *name, size_t size)
	CLIENT(emit_zone_name);
void zone_value(struct zone zone, uint64_t value) CLIENT(emit_zone_value);
void zone_end(struct zone zone) CLIENT(emit_zone_end);

void frame_mark(const char *name) CLIENT(emit_frame_mark);
void frame_start(const char *name) CLIENT(emit_frame_mark_start);
void frame_end(const char *name) CLIENT(emit_frame_mark_end);
void frame_image(const void *pixels, uint16_t width, uint16_t height,
		 uint8_t offset, int32_t flip) CLIENT(emit_frame_image);

void plot_double(const char *name, double value) CLIENT(emit_plot);
void plot_float(const char *name, float value) CLIENT(emit_plot_float);
void plot_integer(const char *name, int64_t value) CLIENT(emit_plot_int);

void old_message(const char *text, size_t size, int32_t depth)
	SOMETIMES(emit_message);
void old_literal(const char *text, uint32_t colour, int32_t depth)
	SOMETIMES(emit_messageLC);
void new_message(int8_t severity, int32_t colour, int32_t depth, size_t size,
		 const char *text) SOMETIMES(emit_logString);
void new_literal(int8_t severity, int32_t colour, int32_t depth,
		 const char *text) SOMETIMES(emit_logStringL);

/* 0.14 lacks the last argument. */
void note_alloc(const void *block, size_t size, int32_t secure)
	CLIENT(emit_memory_alloc);
void note_free(const void *block, int32_t secure) CLIENT(emit_memory_free);
void note_pool_alloc(const void *block, size_t size, int32_t secure,
		     const char *pool) CLIENT(emit_memory_alloc_named);
void note_alloc_stack(const void *block, size_t size, int32_t depth,
		      int32_t secure) CLIENT(emit_memory_alloc_callstack);

void *lock_announce(const struct location *location)
	CLIENT(announce_lockable_ctx);
int32_t lock_wait(void *lock) CLIENT(before_lock_lockable_ctx);
void lock_obtain(void *lock) CLIENT(after_lock_lockable_ctx);
void lock_release(void *lock) CLIENT(after_unlock_lockable_ctx);

void gpu_new_context(struct gpu_context context) CLIENT(emit_gpu_new_context);
void gpu_zone_begin(struct gpu_begin begin) CLIENT(emit_gpu_zone_begin);
void gpu_zone_end(struct gpu_end end) CLIENT(emit_gpu_zone_end);
void gpu_tell_time(struct gpu_time time) CLIENT(emit_gpu_time);

void fiber_enter(const char *name) SOMETIMES(fiber_enter);
void fiber_leave(void) SOMETIMES(fiber_leave);

#endif
