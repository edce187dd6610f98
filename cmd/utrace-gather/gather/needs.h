/*
 * What profbox --doctor checks for utrace-gather: access to the kernel log.
 * Mesa is not checked, because the launcher may bring its own.
 */
#ifndef UTRACE_NEEDS_H
#define UTRACE_NEEDS_H

#include "cmd/utrace-gather/gather/kmsg.h"
#include "lib/proc/need.h"

/* Whether kmsg_open() could open a log. If not, the problem is filled in. */
bool need_kernel_log(const struct kmsg *kmsg, struct problem *problem);

#endif
