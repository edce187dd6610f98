/* The kinds of code in a profile: JavaScript, V8, garbage collection, native,
 * kernel and unknown. */
#ifndef D8_KINDS_H
#define D8_KINDS_H

#include "lib/profile/profile.h"

enum kind {
	KIND_JAVASCRIPT,
	KIND_V8,
	KIND_GC,
	KIND_NATIVE,
	KIND_KERNEL,
	KIND_UNKNOWN,
	KINDS,
};

extern const struct profile_type javascript_profile_type;

/* Folded stacks do not say what kind a function is, so they have only one. */
extern const struct profile_type folded_profile_type;

#endif
