/* Seccomp filters that make this kernel look like a less helpful one. */
#ifndef FILTER_H
#define FILTER_H

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/base/base.h"

#define LOAD(field)                                                            \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS(test, value, skip)                                              \
	BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, skip)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

/* As under qemu-user. */
static struct sock_filter no_subreaper[] = {
	LOAD(nr),
	UNLESS(BPF_JEQ, SYS_prctl, 3),
	LOAD(args),
	UNLESS(BPF_JEQ, PR_SET_CHILD_SUBREAPER, 1),
	RETURN(SECCOMP_RET_ERRNO | EINVAL),
	RETURN(SECCOMP_RET_ALLOW),
};

/* As when the workload has become another user. */
static struct sock_filter no_kill[] = {
	LOAD(nr),
	UNLESS(BPF_JEQ, SYS_kill, 1),
	RETURN(SECCOMP_RET_ERRNO | EPERM),
	RETURN(SECCOMP_RET_ALLOW),
};

/* Docker's default, for a container without the capability. */
static struct sock_filter docker[] = {
	LOAD(nr),
	UNLESS(BPF_JEQ, SYS_perf_event_open, 1),
	RETURN(SECCOMP_RET_ERRNO | EPERM),
	UNLESS(BPF_JEQ, SYS_syslog, 1),
	RETURN(SECCOMP_RET_ERRNO | EPERM),
	RETURN(SECCOMP_RET_ALLOW),
};

/* What a high perf_event_paranoid does, which a test may not set. */
static struct sock_filter paranoid[] = {
	LOAD(nr),
	UNLESS(BPF_JEQ, SYS_perf_event_open, 1),
	RETURN(SECCOMP_RET_ERRNO | EACCES),
	RETURN(SECCOMP_RET_ALLOW),
};

/* geteuid says that we are not root. */
static struct sock_filter not_root[] = {
	LOAD(nr),
	UNLESS(BPF_JEQ, SYS_geteuid, 1),
	RETURN(SECCOMP_RET_ERRNO | EPERM),
	RETURN(SECCOMP_RET_ALLOW),
};

#define TRAP_IF(call) UNLESS(BPF_JEQ, call, 1), RETURN(SECCOMP_RET_TRAP)

enum {
	ARM_PRIVATE_CALLS = 0xf0000,
};

/* SIGSYS for FIFOs, for hard links, and for all after statx, the last of 4.14.
 */
static struct sock_filter android[] = {
	LOAD(nr),
#ifdef SYS_mknod
	TRAP_IF(SYS_mknod),
	TRAP_IF(SYS_link),
#endif
	TRAP_IF(SYS_mknodat),
	TRAP_IF(SYS_linkat),
	UNLESS(BPF_JGT, SYS_statx, 2),
	BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, ARM_PRIVATE_CALLS, 1, 0),
	RETURN(SECCOMP_RET_TRAP),
	RETURN(SECCOMP_RET_ALLOW),
};

static const struct {
	const char *name;
	struct sock_fprog program;
} filters[] = {
	{ "no-subreaper", { LENGTH(no_subreaper), no_subreaper } },
	{ "docker", { LENGTH(docker), docker } },
	{ "paranoid", { LENGTH(paranoid), paranoid } },
	{ "android", { LENGTH(android), android } },
	{ "not-root", { LENGTH(not_root), not_root } },
	{ "no-kill", { LENGTH(no_kill), no_kill } },
};

static bool filter_install(const char *name)
{
	for (size_t i = 0; i < LENGTH(filters); i++)
		if (!strcmp(filters[i].name, name))
			return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
			       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
				      &filters[i].program);
	return false;
}

#endif
