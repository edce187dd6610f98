/* What the supervisor's files share. */
#ifndef SUPERVISOR_INTERNAL_H
#define SUPERVISOR_INTERNAL_H

#include "lib/proc/supervisor.h"

/* signals.c */
int signals_open(struct supervisor *sv);
void signals_read(struct supervisor *sv);
void signals_restore(const struct supervisor *sv, bool for_tool);

/* descriptors.c */
void descriptors_fill_standard(void);
void descriptors_hide_from_tool(const char *const *argv);
void descriptors_give_up(void);

/* events.c: without watches, for waits that would not read them. */
struct event next_event(struct supervisor *sv, int64_t deadline, bool watches);
int reserve_poll_slot(struct supervisor *sv);

/* children.c */
void child_init(struct child *child, const char *name);
void child_enlist(struct supervisor *sv, struct child *child, pid_t pid);
void child_delist(struct supervisor *sv, struct child *child);
void child_mark_ended(struct child *child);
struct child *find_child(const struct supervisor *sv, pid_t pid);
void reap_children(struct supervisor *sv);

/* follow.c */
void follow_poll(struct child *child);
int64_t follow_deadline(const struct child *child);

/* stop.c */
void child_escalate(struct supervisor *sv, struct child *child);

#endif
