/*
 * Writes a page for the viewer's tests and benchmark to stdout.
 *
 * usage: pages NAME
 */
#include <stdlib.h>
#include <string.h>

#include "lib/profile/page.h"

#define MS INT64_C(1000000)
#define BOOT (5000 * MS) /* the clock does not start with the profile */
#define HOSTILE "</script><!--<script>\"'\\<img src=x>&amp;\xff\xc3\xa9"

enum {
	JS,
	V8,
	GC,
	NATIVE,
	KERNEL,
};

static const struct profile_kind kinds[] = {
	[JS] = { "js", "JavaScript", 0xf7d154, .is_own = true },
	[V8] = { "v8", "V8", 0x86bdea },
	[GC] = { "gc", "garbage collection", 0x8fd19e, .absorbs = 1 << NATIVE },
	[NATIVE] = { "native", "native", 0xf2a488 },
	[KERNEL] = { "kernel", "kernel", 0xc3a6e8 },
};
static const struct profile_type sampled = { kinds, LENGTH(kinds),
					     "JavaScript" };
static const struct profile_type traced = { kinds, 1, .has_spans = true };

/* A stack is written as these functions' letters, outermost first. */
static const struct known_function {
	const char *name, *file;
	uint32_t kind, line, sampled_line;
} functions[128] = {
	['m'] = { "main", "/app/hot.js", JS, 1, 2 },
	['s'] = { "serve", "/app/server.js", JS, 10, 12 },
	['h'] = { "hot", "/app/hot.js", JS, 6, 8 },
	['H'] = { "hot", "/app/hot.js", JS, 6, 9 },
	['c'] = { "cold", "/app/hot.js", JS, 60, 61 },
	['a'] = { "(anonymous)", "/app/server.js", JS, 20, 0 },
	['A'] = { "(anonymous)", "/app/server.js", JS, 30, 0 },
	['r'] = { "walk", "/app/tree.js", JS, 1, 4 },
	['o'] = { "removed", "/app/tree.js", JS, 9, 0 },
	['b'] = { "ArrayPush", "node", V8 },
	['g'] = { "Scavenge", "node", GC },
	['n'] = { "memcpy", "libc.so.6", NATIVE },
	['t'] = { "start_thread", "libc.so.6", NATIVE },
	['k'] = { "sys_write", "[kernel]", KERNEL },
	['x'] = { HOSTILE, HOSTILE, JS, 1, 1 },
};

/* It has a byte order mark, and all three kinds of line end. */
static const char hot_source[] = "\xef\xbb\xbf"
				 "function main() {\r\n  serve();\r}\n\r\n\r\n"
				 "function hot(list) {\r\n"
				 "  for (let i = 0; i < 1e6; i++) {\r\n"
				 "    const root = Math.sqrt(i);\r\n"
				 "    list.push(root);\r\n"
				 "  }\r\n}\r\n\r\nconst secret = 1;\r\n";

static struct profile profiles[2];
static struct page_profile entries[] = { { &profiles[0] }, { &profiles[1] } };
static struct page page = { "node server.js", entries, 1 };

static struct profile *begin(size_t index, const struct profile_type *type,
			     const char *label)
{
	struct profile *p = &profiles[index];

	if (profile_init(p, type))
		exit(1);
	p->label = profile_intern_string(p, label);
	profile_add_process(p, 100, "node");
	profile_intern_thread(p, 0, 100, "node");
	return p;
}

static uint32_t function_of(struct profile *p, char letter)
{
	const struct known_function *f = &functions[(uint8_t)letter];

	return profile_intern_function(
		p, (struct profile_function){ profile_intern_string(p, f->name),
					      profile_intern_string(p, f->file),
					      f->line, 0, f->kind });
}

static uint32_t stack_of(struct profile *p, const char *letters)
{
	uint32_t stack = 0;

	for (; *letters; letters++)
		stack = profile_intern_stack(
			p, stack,
			profile_intern_frame(
				p, function_of(p, *letters),
				functions[(uint8_t)*letters].sampled_line));
	return stack;
}

/* One span, or a sample for each millisecond. */
static void run(struct profile *p, uint32_t thread, int64_t from, int64_t to,
		const char *letters)
{
	const int64_t step = p->type->has_spans ? to - from : 1;

	for (int64_t ms = from; ms < to; ms += step)
		profile_append_sample(p, (struct profile_sample){
						 BOOT + ms * MS,
						 (uint64_t)(step * MS), thread,
						 stack_of(p, letters) });
}

static void mark(struct profile *p, int64_t from, int64_t to, const char *label)
{
	profile_add_mark(
		p, (struct profile_mark){ BOOT + from * MS, BOOT + to * MS,
					  profile_intern_string(p, label), 0 });
}

/* It has a thousand samples, so that one is 0.1%. */
static void make_service(void)
{
	static const char *const warnings[] = { "3 samples were lost.", NULL };
	static const char *const notes[] = { "Sampled at 1000 Hz.", NULL };
	struct profile *p = begin(0, &sampled, "cpu-clock");
	const uint32_t worker = profile_intern_thread(p, 0, 101, "V8Worker");

	run(p, 0, 0, 300, "msh");
	run(p, 0, 300, 400, "msHb");
	run(p, 0, 400, 530, "msak");
	run(p, 0, 530, 590, "msan");
	run(p, 0, 590, 600, "msc");
	run(p, 0, 600, 720, "mrrr");
	run(p, 0, 720, 800, "mrgn");
	run(p, worker, 100, 300, "tgn");
	mark(p, 0, 400, "Blocked");
	mark(p, 590, 592, "Short stall");
	profile_add_source(p, profile_intern_string(p, "/app/hot.js"),
			   strdup(hot_source));
	page.warnings = warnings;
	page.notes = notes;
}

static void make_changed(void)
{
	static const struct {
		char letter;
		struct profile_baseline ms;
	} before[] = {
		{ 'm', { 0, 335, 0, CHANGE_SAME } },
		{ 's', { 0, 195, 0, CHANGE_SAME } },
		{ 'h', { 50, 100, 100, CHANGE_SLOWER } },
		{ 'b', { 50, 50, 0, CHANGE_SAME } },
		{ 'r', { 100, 140, 100, CHANGE_FASTER } },
		{ 'k', { 64, 64, 0, CHANGE_SAME } },
		{ 'a', { 0, 94, 94, CHANGE_SAME } },
		{ 'c', { 5, 5, 5, CHANGE_SAME } },
		{ 'n', { 170, 170, 0, CHANGE_SAME } },
		{ 'g', { 0, 140, 0, CHANGE_SAME } },
		{ 't', { 0, 100, 0, CHANGE_SAME } },
		{ 'o', { 11, 11, 11, CHANGE_FASTER } },
	};
	struct profile *p = &profiles[0];

	make_service();
	p->runs = 2;
	profile_set_baseline(
		p, 0,
		(struct profile_baseline){ .total = 450e6,
					   .verdict = CHANGE_SLOWER });
	for (size_t i = 0; i < LENGTH(before); i++) {
		const struct profile_baseline *ms = &before[i].ms;

		profile_set_baseline(p, function_of(p, before[i].letter),
				     (struct profile_baseline){
					     ms->self * 1e6, ms->total * 1e6,
					     ms->charged * 1e6, ms->verdict });
	}
}

static void make_hostile(void)
{
	static const char *const texts[] = { HOSTILE, NULL };
	struct profile *p = begin(0, &sampled, HOSTILE);
	const uint32_t other = profile_add_process(p, 100, HOSTILE);

	profile_intern_thread(p, other, 100, HOSTILE);
	run(p, profile_intern_thread(p, other, 7, HOSTILE), 0, 10, "x");
	mark(p, 0, 5, HOSTILE);
	profile_add_source(p, profile_intern_string(p, HOSTILE),
			   strdup(HOSTILE));
	page.title = HOSTILE;
	page.warnings = page.notes = texts;
}

static void make_deep(void)
{
	struct profile *p = begin(0, &sampled, "cpu-clock");
	char letters[304] = "m";

	memset(letters + 1, 'r', 300);
	letters[301] = 'h';
	run(p, 0, 0, 1999, letters);
	letters[301] = 'c';
	run(p, 0, 1999, 2000, letters);

	/* The limit on a line's length falls inside the accented letter. */
	char minified[400];

	snprintf(minified, sizeof minified, "%0239d\xc3\xa9%0100d", 0, 0);
	profile_add_source(p, profile_intern_string(p, "/app/tree.js"),
			   strdup(minified));
}

static void make_spans(void)
{
	struct profile *holding = begin(0, &traced, "Holding");
	struct profile *waiting = begin(1, &traced, "Waiting");

	profile_intern_thread(holding, 0, 101, "worker");
	profile_intern_thread(waiting, 0, 101, "worker");
	run(holding, 0, 0, 750, "mh");
	run(holding, 1, 750, 1000, "sc");
	run(waiting, 1, 250, 750, "sc");
	run(waiting, 0, 750, 1000, "mr");
	entries[0].strip_color = 0x40a060;
	entries[1].strip_color = 0xe05040;
	page.profile_count = 2;
}

static void make_folded(void)
{
	struct profile *p = begin(0, &sampled, "");

	p->has_times = false;
	p->unit = UNIT_SAMPLES;
	profile_append_sample(p,
			      (struct profile_sample){ 0, UINT64_C(6000000000),
						       0, stack_of(p, "ma") });
	profile_append_sample(p,
			      (struct profile_sample){ 0, UINT64_C(2000000001),
						       0, stack_of(p, "mA") });
}

static void make_empty(void)
{
	if (profile_init(&profiles[0], &sampled))
		exit(1);
}

/* Below the limit, and more often small: a few things are hot, most are not. */
static uint32_t draw_skewed(uint32_t limit)
{
	const double even = drand48();

	return (uint32_t)(even * even * even * limit);
}

static uint32_t draw_frame(struct profile *p)
{
	enum {
		FUNCTIONS = 8000,
		FILES = 200,
		LINES = 6
	};
	const uint32_t number = draw_skewed(FUNCTIONS);
	const uint32_t kind = number % 3 ? JS : number / 3 % LENGTH(kinds);
	const uint32_t line = kind == JS ? 1 + number / FILES * 20 : 0;
	char name[40], file[40];

	snprintf(name, sizeof name, "checkExpression%u", number);
	snprintf(file, sizeof file, "/app/src/module%u.js", number % FILES);

	const struct profile_function function = {
		profile_intern_string(p, name), profile_intern_string(p, file),
		line, 0, kind
	};

	return profile_intern_frame(p, profile_intern_function(p, function),
				    line ? line + draw_skewed(LINES) : 0);
}

/*
 * A million samples of 50,000 stacks that are 30 to 60 frames deep. Each stack
 * branches off an earlier one. Times and weights vary, as those of cycles do.
 */
static void make_large(void)
{
	enum {
		SAMPLES = 1000000,
		STACKS = 50000,
		THREADS = 12
	};
	static uint32_t stacks[STACKS], depths[STACKS];
	struct profile *p = begin(0, &sampled, "cpu-clock");
	int64_t time = BOOT;

	for (uint32_t i = 0; i < STACKS; i++) {
		const uint32_t earlier = draw_skewed(i);
		uint32_t stack = stacks[earlier], depth = depths[earlier];

		for (uint32_t up = 1 + draw_skewed(45); up-- && depth; depth--)
			stack = p->stacks.list[stack].caller;
		for (depths[i] = depth; depths[i] == depth || depths[i] < 30 ||
					(depths[i] < 60 && drand48() < 0.6);
		     depths[i]++)
			stack = profile_intern_stack(p, stack, draw_frame(p));
		stacks[i] = stack;
	}
	for (uint32_t i = 0; i < SAMPLES; i++) {
		const uint32_t tid = 100 + draw_skewed(THREADS);

		time += draw_skewed(2 * MS);
		profile_append_sample(
			p, (struct profile_sample){
				   time, 240000 + draw_skewed(40000),
				   profile_intern_thread(p, 0, tid, "node"),
				   stacks[draw_skewed(STACKS)] });
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*make)(void);
	} pages[] = {
		{ "service", make_service }, { "changed", make_changed },
		{ "hostile", make_hostile }, { "deep", make_deep },
		{ "spans", make_spans },     { "folded", make_folded },
		{ "empty", make_empty },     { "large", make_large },
	};

	for (size_t i = 0; argc == 2 && i < LENGTH(pages); i++) {
		if (strcmp(argv[1], pages[i].name) != 0)
			continue;
		pages[i].make();
		return profile_check(&profiles[0]) ||
		       profile_check(&profiles[1]) ||
		       page_write(stdout, &page) || fflush(stdout);
	}
	fputs("usage: pages NAME\n", stderr);
	return STATUS_USAGE;
}
