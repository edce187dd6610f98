/* The ledger, for people and as JSON. */
#ifndef GIL_TEXT_H
#define GIL_TEXT_H

#include "cmd/gil-trace/analyse/stats.h"
#include "lib/format/json.h"

struct findings {
	const struct ledger *ledger;
	const char *method;
	int64_t missed;	    /* Pythons that could not be traced */
	int64_t event_cost; /* in nanoseconds; 0 if unknown */
};

/* findings.c. What both forms of the report say of an account. */
enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_GIL_OFF,
	VERDICT_UNSURE, /* there are figures, but they do not say */
	VERDICT_NO,
	VERDICT_PARTLY,
	VERDICT_YES,
};

enum verdict account_verdict(const struct ledger *ledger,
			     const struct account *account);
double account_share(const struct account *account, int64_t time);
int64_t account_switches(const struct account *account);

/* Put threads, functions and shares in order, the largest first. */
void ledger_sort(struct ledger *ledger);

/* report.c */
void report_print(FILE *out, const struct findings *findings);
void report_warn_of_gaps(const struct findings *findings);
void report_progress(const struct ledger *ledger, int64_t now);

/* report-json.c */
void report_write_json(struct json *json, const struct findings *findings);

#endif
