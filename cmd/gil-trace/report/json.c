/* The report as JSON. What was not measured is null, never zero. */
#include <math.h>

#include "cmd/gil-trace/report/text.h"

static void write_seconds(struct json *json, const char *key, int64_t ns,
			  bool measured)
{
	json_number(json, key, measured ? (double)ns / 1e9 : NAN);
}

static void write_spans(struct json *json, const char *key,
			const struct spans *spans, bool sampled)
{
	json_object(json, key);
	write_seconds(json, "total_s", spans->total, true);
	json_number(json, "count", sampled ? NAN : (double)spans->count);
	write_seconds(json, "p50_s", spans_percentile(spans, 50),
		      !sampled && spans->count);
	write_seconds(json, "p99_s", spans_percentile(spans, 99),
		      !sampled && spans->count);
	write_seconds(json, "max_s", spans->longest, spans->count);
	json_end(json);
}

static void write_shares(struct json *json, const char *key,
			 const struct share *shares, size_t count, bool sampled)
{
	if (sampled) {
		json_string(json, key, NULL);
		return;
	}
	json_array(json, key);
	for (size_t i = 0; i < count && shares[i].time; i++) {
		json_object(json, NULL);
		json_integer(json, "tid", shares[i].tid);
		write_seconds(json, "wait_s", shares[i].time, true);
		json_end(json);
	}
	json_end(json);
}

static void write_thread(struct json *json, const struct thread *thread,
			 bool sampled)
{
	json_object(json, NULL);
	json_integer(json, "tid", thread->tid);
	json_string(json, "name", thread->name[0] ? thread->name : NULL);
	write_spans(json, "hold", &thread->holds, sampled);
	if (sampled)
		json_string(json, "wait", NULL);
	else
		write_spans(json, "wait", &thread->waits, false);
	write_shares(json, "blocked_by", thread->blockers, THREAD_BLOCKERS,
		     sampled);
	json_end(json);
}

static void write_lists(struct json *json, const struct ledger *ledger,
			const struct account *account)
{
	json_array(json, "threads");
	for (const struct thread *t = account->threads; t; t = t->next)
		write_thread(json, t, ledger->sampled);
	json_end(json);

	json_array(json, "longest_holds");
	for (const struct hold *h = account->longest;
	     h < account->longest + ACCOUNT_LONGEST && h->length; h++) {
		json_object(json, NULL);
		json_integer(json, "tid", h->tid);
		write_seconds(json, "start_s", h->start - ledger->start, true);
		write_seconds(json, "hold_s", h->length, true);
		json_string(json, "function",
			    h->function ? h->function->name : NULL);
		write_shares(json, "victims", h->victims, HOLD_VICTIMS,
			     ledger->sampled);
		json_end(json);
	}
	json_end(json);

	json_array(json, "functions");
	for (const struct function *f = account->functions; f; f = f->next) {
		json_object(json, NULL);
		json_string(json, "function", f->name);
		write_seconds(json, "estimated_hold_s", f->time, true);
		json_end(json);
	}
	json_end(json);
}

static void write_account(struct json *json, const struct findings *findings,
			  const struct account *account)
{
	static const char *const verdicts[] = { "unknown", "gil_off", "unknown",
						"no",	   "partly",  "yes" };
	const struct ledger *ledger = findings->ledger;
	const enum verdict verdict = account_verdict(ledger, account);
	const struct gil gil = account_main_gil(account);
	const bool known = verdict > VERDICT_GIL_OFF;
	char version[16];

	snprintf(version, sizeof version, "3.%d", account->minor);
	json_object(json, NULL);
	json_integer(json, "pid", account->pid);
	json_string(json, "command", account->command);
	json_string(json, "python", version);
	json_bool(json, "free_threaded", account->free_threaded);
	json_string(json, "bottleneck", verdicts[verdict]);
	write_seconds(json, "wall_s", account->ended - account->started, true);
	write_seconds(json, "held_s", gil.held, known);
	write_seconds(json, "contended_s", gil.contended,
		      known && !ledger->sampled);
	json_number(json, "switches",
		    known ? (double)account_switches(account) : NAN);
	json_integer(json, "gils", (int64_t)account->gil_count);
	json_integer(json, "events", account->events);
	write_seconds(json, "estimated_overhead_s",
		      account->events * findings->event_cost,
		      findings->event_cost || ledger->sampled);
	write_lists(json, ledger, account);
	json_end(json);
}

void report_write_json(struct json *json, const struct findings *findings)
{
	const struct ledger *ledger = findings->ledger;

	json_string(json, "method", findings->method);
	json_bool(json, "estimated", ledger->sampled);
	json_integer(json, "lost_events", ledger->lost);
	json_integer(json, "untraced_processes", findings->missed);
	json_integer(json, "omitted_processes", ledger->omitted_accounts);
	json_integer(json, "omitted_threads", ledger->omitted_threads);
	json_array(json, "processes");
	for (const struct account *a = ledger->accounts; a; a = a->next)
		write_account(json, findings, a);
	json_end(json);
}
