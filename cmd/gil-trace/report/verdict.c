/* Conclusions from the ledger. */
#include "cmd/gil-trace/report/text.h"
#include "lib/base/array.h"

/* Shares of the time during which some thread was waiting. */
#define BOTTLENECK 0.5
#define HINDRANCE 0.1

/* When sampling: held this much, and this much by all but the busiest thread.
 */
#define SATURATED 0.9
#define SHARED 0.1

double account_share(const struct account *account, int64_t time)
{
	return account->ended > account->started
		       ? (double)time /
				 (double)(account->ended - account->started)
		       : 0;
}

int64_t account_switches(const struct account *account)
{
	int64_t switches = 0;

	for (size_t i = 0; i < account->gil_count; i++)
		switches += account->gils[i].switches;
	return switches;
}

static enum verdict guess_verdict(const struct account *account, int64_t held)
{
	int64_t busiest = 0;

	for (const struct thread *t = account->threads; t; t = t->next)
		if (t->holds.total > busiest)
			busiest = t->holds.total;
	if (account_share(account, held - busiest) < SHARED)
		return account->has_threads &&
				       account_share(account, held) >= SATURATED
			       ? VERDICT_UNSURE
			       : VERDICT_NO;
	return account_share(account, held) >= SATURATED ? VERDICT_YES
							 : VERDICT_PARTLY;
}

enum verdict account_verdict(const struct ledger *ledger,
			     const struct account *account)
{
	const struct gil gil = account_main_gil(account);
	const double contended = account_share(account, gil.contended);

	if (account->gil_off)
		return VERDICT_GIL_OFF;
	if (!gil.known)
		return VERDICT_UNKNOWN;
	if (ledger->sampled)
		return guess_verdict(account, gil.held);
	return contended >= BOTTLENECK	? VERDICT_YES
	       : contended >= HINDRANCE ? VERDICT_PARTLY
					: VERDICT_NO;
}

static int compare_shares(const void *a, const void *b)
{
	const struct share *first = a, *second = b;

	return (first->time < second->time) - (first->time > second->time);
}

/* The lists are short, and this is done once. */
static void sort_threads(struct thread **head)
{
	struct thread *rest = *head;

	for (*head = NULL; rest;) {
		struct thread *item = rest, **link = head;

		rest = rest->next;
		while (*link && (*link)->holds.total > item->holds.total)
			link = &(*link)->next;
		item->next = *link;
		*link = item;
	}
}

static void sort_functions(struct function **head)
{
	for (; *head; head = &(*head)->next) {
		struct function **most = head, *item;

		for (struct function **link = head; *link;
		     link = &(*link)->next)
			if ((*link)->time > (*most)->time)
				most = link;
		item = *most;
		*most = item->next;
		item->next = *head;
		*head = item;
	}
}

void ledger_sort(struct ledger *ledger)
{
	for (struct account *a = ledger->accounts; a; a = a->next) {
		sort_threads(&a->threads);
		sort_functions(&a->functions);
		for (struct thread *t = a->threads; t; t = t->next)
			sort(t->blockers, THREAD_BLOCKERS, sizeof *t->blockers,
			     compare_shares);
		for (size_t i = 0; i < ACCOUNT_LONGEST; i++)
			sort(a->longest[i].victims, HOLD_VICTIMS,
			     sizeof(struct share), compare_shares);
	}
}
