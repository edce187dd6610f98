/* What tp-bench needs of the machine. Perfetto itself comes with --out. */
#ifndef TP_NEEDS_H
#define TP_NEEDS_H

#include "lib/need.h"

bool has_proc(struct supervisor *sv, struct lack *lack);

#endif
