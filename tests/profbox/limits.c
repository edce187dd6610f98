/*
 * Input past a stated limit must get its message quickly, so each command runs
 * with little memory and CPU time.
 */
#include "tests/support/test.h"

#define CAPPED "prlimit --as=100000000 --cpu=10 "
#define GATHER                                                                 \
	"utrace-gather gather_all --traces-list in --traces-dir . --launcher true --loops 1 --results r --alias a"
#define DETAILS                                                                \
	"utrace-gather details --results . --trace-name w --alias a --event-start start_x"
#define CSV "w/trace_w_a_0.csv"

/*
 * Write a recording: the header of a real one from Tracy 0.14, and then LZ4
 * blocks of 1.2 million items, each made from i by a Python expression.
 */
#define RECORDING(items)                                                                         \
	"head -c 1190 $TESTS/data/tracy-0.14.0.tracyrec >in; python3 -c \"import struct, sys\n"  \
	"for f in range(120):\n p = b''.join(" items                                             \
	" for i in range(f * 10000, f * 10000 + 10000))\n"                                       \
	" b = b'\\xf0' + b'\\xff' * ((len(p) - 15) // 255) + bytes([(len(p) - 15) % 255]) + p\n" \
	" sys.stdout.buffer.write(struct.pack('<I', len(b)) + b)\" >>in"

/* Write a perf.data whose header claims these numbers of events and ids. */
#define PERF_DATA(events, ids)                                                    \
	"python3 -c \"import struct, sys; sys.stdout.buffer.write(b'PERFILE2' + " \
	"struct.pack('<12Q', 104, 80, 104, 80 * " events                          \
	", 184, 8, *[0] * 6) + bytes(64) + struct.pack('<2Q', 0, 8 * " ids        \
	"))\" >in; truncate -s 9G in"

static const struct {
	const char *name;
	const char *maker, *command, *message;
} inputs[] = {
	{ "huge trace list", "truncate -s 9G in", GATHER, "16 MiB" },
	{ "many traces", "seq 20001 >in", GATHER, "20000" },
	{ "many long traces", "seq -f %0800g 20001 >in", GATHER, "20000" },
	{ "CSV of NUL bytes", "truncate -s 1G " CSV, DETAILS, "NUL bytes" },
	{ "long CSV row", "printf %0300000d\\\\n 1 >" CSV, DETAILS,
	  "over 256 KiB" },
	{ "many devices", "seq -f '0,0,0,start_x,ctx=%g' 5000 >" CSV, DETAILS,
	  "over 4096 devices" },
	{ "long filter", ":", DETAILS " --filter $(printf %05000d 1)",
	  "longer than 4096" },
	{ "nested repetition", ":",
	  GATHER " --fault-pattern '(((a{255}){255}){255})'", "too involved" },
	{ "many open zones", RECORDING("struct.pack('<BHQ', 21, 0, 1)"),
	  "tracy-capture-run --report in", "over 1048576 zones open" },
	{ "many threads", RECORDING("struct.pack('<BI', 75, i)"),
	  "tracy-capture-run --report in", "over 262144 threads" },
	{ "many zone names",
	  RECORDING("struct.pack('<BHQBH', 21, 0, i + 1, 27, 1)"),
	  "tracy-capture-run --report in", "(other zones)" },
	{ "huge damaged recording",
	  "head -c 1190 $TESTS/data/tracy-0.14.0.tracyrec >in; printf '\\377\\377\\377' >>in; truncate -s 9G in",
	  "tracy-capture-run --report in", "is damaged" },
	{ "many perf events", PERF_DATA("1025", "0"), "d8-perf --report in",
	  "over 1024 events" },
	{ "many perf ids", PERF_DATA("1", "1000000000"), "d8-perf --report in",
	  "1048576 ids" },
};

TEST_ROWS(input_past_a_limit_gets_its_message, inputs)
{
	shell("mkdir w; PATH=/usr/bin:$PATH; %s", inputs[row].maker);

	const struct run *r = run(CAPPED "%s 2>&1", inputs[row].command);

	ck_assert(r->status >= 0 && r->status <= STATUS_USAGE);
	assert_has(r->out, inputs[row].message);
}
