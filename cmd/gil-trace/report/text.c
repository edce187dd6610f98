/* The report for people. A figure that is an estimate has a ~ in front. */
#include "cmd/gil-trace/report/text.h"

#include <inttypes.h>
#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/message.h"

enum {
	THREADS_SHOWN = 12,
	PAIRS_SHOWN = 6,
	FUNCTIONS_SHOWN = 5,
	VICTIMS_SHOWN = 3,
};

struct page {
	FILE *out;
	const struct ledger *ledger;
	const struct account *account;
	bool sampled;
};

struct text {
	char text[96];
};

static struct text time_text(int64_t ns, bool estimate)
{
	struct text text;

	snprintf(text.text, sizeof text.text, "%s%s", estimate ? "~" : "",
		 stamp_nanoseconds((double)ns).text);
	return text;
}

static struct text thread_text(const struct page *page, pid_t tid)
{
	const struct thread *thread = account_find_thread(page->account, tid);
	struct text text;

	snprintf(text.text, sizeof text.text, "%d%s%s", tid,
		 thread && thread->name[0] ? " " : "",
		 thread ? thread->name : "");
	return text;
}

static void print_spans(const struct page *page, const char *who,
			const char *what, const struct spans *spans)
{
	if (!spans->count)
		report(page->out, "  %-24.24s %-6s %9s %8d", who, what, "never",
		       0);
	else
		report(page->out,
		       "  %-24.24s %-6s %9s %8" PRId64 " %8s %8s %8s", who,
		       what, time_text(spans->total, false).text, spans->count,
		       time_text(spans_percentile(spans, 50), false).text,
		       time_text(spans_percentile(spans, 99), false).text,
		       time_text(spans->longest, false).text);
}

static void print_threads(const struct page *page)
{
	const struct thread *t = page->account->threads;
	int count = 0;

	report(page->out, "%s", "");
	if (page->sampled)
		report(page->out, "  %-31s %9s %8s",
		       "Thread (waits are not measured)", "held", "longest");
	else
		report(page->out, "  %-31s %9s %8s %8s %8s %8s", "Thread",
		       "time", "count", "p50", "p99", "max");
	for (; t && count < THREADS_SHOWN; t = t->next, count++) {
		const struct text who = thread_text(page, t->tid);

		if (page->sampled) {
			report(page->out, "  %-31.31s %9s %8s", who.text,
			       time_text(t->holds.total, true).text,
			       time_text(t->holds.longest, true).text);
		} else {
			print_spans(page, who.text, "held", &t->holds);
			print_spans(page, "", "waited", &t->waits);
		}
	}
	for (count = 0; t; t = t->next)
		count++;
	if (count)
		report(page->out, "  and %d more, which --json lists", count);
}

static void print_heading(const struct page *page, const char *heading)
{
	report(page->out, "%s", "");
	report(page->out, "  %s", heading);
}

struct pair {
	const struct share *blocker;
	pid_t victim;
};

/* Keep the pairs in falling order. The spare slot takes the one that is cut. */
static void rank_pair(struct pair pairs[PAIRS_SHOWN + 1], struct pair pair)
{
	size_t place = PAIRS_SHOWN;

	for (; place && (!pairs[place - 1].blocker ||
			 pairs[place - 1].blocker->time < pair.blocker->time);
	     place--)
		pairs[place] = pairs[place - 1];
	pairs[place] = pair;
}

static void print_blame(const struct page *page)
{
	struct pair pairs[PAIRS_SHOWN + 1] = { 0 };

	for (const struct thread *t = page->account->threads; t; t = t->next)
		for (size_t i = 0; i < THREAD_BLOCKERS && t->blockers[i].time;
		     i++)
			rank_pair(pairs,
				  (struct pair){ &t->blockers[i], t->tid });
	if (pairs[0].blocker)
		print_heading(page, "Who blocked whom");
	for (size_t i = 0; i < PAIRS_SHOWN && pairs[i].blocker; i++)
		report(page->out, "  %9s  %s blocked %s",
		       time_text(pairs[i].blocker->time, false).text,
		       thread_text(page, pairs[i].blocker->tid).text,
		       thread_text(page, pairs[i].victim).text);
}

static void print_hold(const struct page *page, const struct hold *hold)
{
	char victims[VICTIMS_SHOWN * (sizeof(struct text) + 2) + 8] = "",
								 *end = victims;

	report(page->out, "  %9s  %s%s%s",
	       time_text(hold->length, page->sampled).text,
	       thread_text(page, hold->tid).text, hold->function ? " in " : "",
	       hold->function ? hold->function->name : "");
	for (size_t i = 0; i <= VICTIMS_SHOWN && hold->victims[i].time; i++)
		end = stpcpy(
			stpcpy(end, i ? ", " : ""),
			i < VICTIMS_SHOWN
				? thread_text(page, hold->victims[i].tid).text
				: "...");
	if (victims[0])
		report(page->out, "  %9s    blocking %s", "", victims);
}

static void print_holders(const struct page *page)
{
	const struct account *account = page->account;
	int count = 0;

	print_heading(page, "Longest holds");
	for (size_t i = 0; i < ACCOUNT_LONGEST && account->longest[i].length;
	     i++)
		print_hold(page, &account->longest[i]);
	if (account->functions)
		print_heading(page, "Top holders by function");
	for (const struct function *f = account->functions;
	     f && count++ < FUNCTIONS_SHOWN; f = f->next)
		report(page->out, "  %9s  %s", time_text(f->time, true).text,
		       f->name);
}

static char column_mark(const struct thread *thread, size_t column,
			int64_t width)
{
	const int64_t held = thread->held[column],
		      waited = thread->waited[column];

	if (3 * held >= 2 * width)
		return '#';
	if (5 * held >= width)
		return '+';
	if (5 * waited >= width)
		return '-';
	return held || waited ? '.' : ' ';
}

static void print_timelines(const struct page *page)
{
	const struct ledger *ledger = page->ledger;
	const int64_t used = (page->account->ended - ledger->start - 1) /
				     ledger->column_width +
			     1;
	int count = 0;

	report(page->out, "%s", "");
	report(page->out,
	       "  %s a column: # mostly holds, + holds,%s . hardly either",
	       time_text(ledger->column_width, false).text,
	       page->sampled ? "" : " - waits,");
	for (const struct thread *t = page->account->threads;
	     t && count++ < THREADS_SHOWN; t = t->next) {
		char marks[COLUMNS + 1] = "";

		for (size_t i = 0; i < COLUMNS && (int64_t)i < used; i++)
			marks[i] = column_mark(t, i, ledger->column_width);
		report(page->out, "  %-24.24s |%s|",
		       thread_text(page, t->tid).text, marks);
	}
}

static void print_verdict(const struct page *page, enum verdict verdict,
			  const struct gil *gil)
{
	static const char *const claims[] = {
		[VERDICT_NO] = "not the bottleneck",
		[VERDICT_PARTLY] = "a hindrance at times",
		[VERDICT_YES] = "the bottleneck",
	};

	if (verdict == VERDICT_UNSURE)
		report(page->out,
		       "  One thread keeps the GIL. Sampling cannot tell whether the others want it.");
	else if (page->sampled)
		report(page->out,
		       "  The GIL is probably %s, to judge by the holders alone.",
		       claims[verdict]);
	else
		report(page->out,
		       "  The GIL is %s: threads waited for it %.0f%% of the time.",
		       claims[verdict],
		       100 * account_share(page->account, gil->contended));
}

static void print_account(const struct page *page)
{
	const struct account *account = page->account;
	const enum verdict verdict = account_verdict(page->ledger, account);
	const struct gil gil = account_main_gil(account);

	report(page->out, "Process %d, Python 3.%d%s: %s", account->pid,
	       account->minor, account->free_threaded ? "t" : "",
	       account->command);
	if (verdict == VERDICT_GIL_OFF) {
		report(page->out,
		       "  This is a free-threaded build, and its GIL is off.");
		return;
	}
	if (verdict == VERDICT_UNKNOWN) {
		report(page->out, "  No figures: its GIL never moved, and %s.",
		       account->blind ? "we may not read its memory"
		       : account->unknown_layout
			       ? "its memory layout is unknown"
			       : "is not where we know to look");
		return;
	}
	report(page->out,
	       "  The GIL was held %s%.1f%% of %s, and switched threads %" PRId64
	       " times.",
	       page->sampled ? "~" : "", 100 * account_share(account, gil.held),
	       time_text(account->ended - account->started, false).text,
	       account_switches(account));
	if (account->gil_count > 1)
		report(page->out,
		       "  It has %zu GILs; the shares are those of the busiest.",
		       account->gil_count);
	if (account->blind)
		report(page->out,
		       "  There are no names: we may not read its memory (kernel.yama.ptrace_scope).");
	if (account->unknown_layout)
		report(page->out,
		       "  Names are unknown, as is the memory layout of this Python. Holds and waits are exact.");
	print_verdict(page, verdict, &gil);
	if (!account->threads)
		return;
	print_threads(page);
	print_blame(page);
	print_holders(page);
	print_timelines(page);
}

static void print_doubts(FILE *out, const struct findings *findings)
{
	const struct ledger *ledger = findings->ledger;
	double worst = 0;
	int64_t events = 0;

	for (const struct account *a = ledger->accounts; a; a = a->next) {
		const double share =
			account_share(a, a->events * findings->event_cost);

		events += a->events;
		worst = share > worst ? share : worst;
	}
	if (ledger->sampled)
		report(out,
		       "Method sample: ~ marks an estimate. Nothing was lost, and the overhead is about 0.");
	else if (findings->event_cost)
		report(out,
		       "Method %s: %" PRId64 " events, %" PRId64
		       " lost. At %s each, the overhead was ~%.1f%%.",
		       findings->method, events, ledger->lost,
		       time_text(findings->event_cost, true).text, 100 * worst);
	else
		report(out,
		       "Method %s: %" PRId64 " events, %" PRId64
		       " lost. The overhead could not be measured.",
		       findings->method, events, ledger->lost);
	if (ledger->lost)
		report(out,
		       "Holds and waits around the lost events are left out.");
	if (findings->missed)
		report(out, "%" PRId64 " Python processes could not be traced.",
		       findings->missed);
	if (ledger->omitted_accounts || ledger->omitted_threads)
		report(out,
		       "%" PRId64 " brief processes and %" PRId64
		       " brief threads are only in the timeline.",
		       ledger->omitted_accounts, ledger->omitted_threads);
}

void report_print(FILE *out, const struct findings *findings)
{
	const struct ledger *ledger = findings->ledger;

	for (const struct account *a = ledger->accounts; a; a = a->next) {
		print_account(
			&(struct page){ out, ledger, a, ledger->sampled });
		report(out, "%s", "");
	}
	print_doubts(out, findings);
}

void report_warn_of_gaps(const struct findings *findings)
{
	const struct ledger *ledger = findings->ledger;
	const struct account *blind = NULL, *unknown = NULL;

	for (const struct account *a = ledger->accounts; a; a = a->next) {
		blind = !blind && a->blind ? a : blind;
		unknown = !unknown && a->unknown_layout ? a : unknown;
	}
	if (ledger->lost)
		warning_partial(
			"%" PRId64
			" events were lost, so holds, waits and brief processes around them are missing",
			ledger->lost);
	if (findings->missed)
		warning_partial("%" PRId64
				" Python processes could not be traced",
				findings->missed);
	if (ledger->omitted_accounts || ledger->omitted_threads)
		warning_partial(
			"the report leaves out %" PRId64
			" brief processes and %" PRId64 " brief threads",
			ledger->omitted_accounts, ledger->omitted_threads);
	if (blind)
		warning_partial(
			"function names and sub-interpreters are missing, because we may not read the memory of process %d",
			blind->pid);
	if (unknown)
		warning_partial(
			"function names are unknown and sub-interpreters are left out, because this profbox does not know the memory layout of process %d (Python 3.%d)",
			unknown->pid, unknown->minor);
}

void report_progress(const struct ledger *ledger, int64_t now)
{
	int64_t held = 0, contended = 0, switches = 0, time = 1;
	int count = 0;

	for (const struct account *a = ledger->accounts; a; a = a->next) {
		const struct gil gil = account_main_gil(a);

		switches += account_switches(a);
		if (a->ended)
			continue;
		held += gil.held + (gil.holder ? now - gil.since : 0);
		contended += gil.contended;
		time += now - a->started;
		count++;
	}

	char waits[32] = "";

	if (!ledger->sampled)
		snprintf(waits, sizeof waits, ", contended %" PRId64 "%%",
			 100 * contended / time);
	progress("%s: %d traced; GIL held %" PRId64 "%%%s; %" PRId64
		 " switches, %" PRId64 " events lost",
		 time_text(now - ledger->start, false).text, count,
		 100 * held / time, waits, switches, ledger->lost);
}
