#include "cmd/d8-perf/v8/kinds.h"

static const struct profile_kind kinds[KINDS] = {
	[KIND_JAVASCRIPT] = { "javascript", "JavaScript", 0xf2cf5b,
			      .is_own = true },
	[KIND_V8] = { "v8", "V8", 0x9fd18b },
	/* The collector works through many helpers that have no telling name.
	 */
	[KIND_GC] = { "gc", "garbage collection", 0xf0a58f,
		      .absorbs = 1 << KIND_V8 | 1 << KIND_NATIVE |
				 1 << KIND_UNKNOWN },
	[KIND_NATIVE] = { "native", "other native code", 0x93c4ea },
	[KIND_KERNEL] = { "kernel", "kernel", 0xcdb0e8 },
	[KIND_UNKNOWN] = { "unknown", "unknown", 0xcccccc },
};

const struct profile_type javascript_profile_type = { kinds, KINDS,
						      "JavaScript" };

static const struct profile_kind any_kind = { "unknown", "code", 0xf2cf5b };

const struct profile_type folded_profile_type = { &any_kind, 1 };
