/*
 * Which function of an older profile is which of a newer one, although lines
 * have shifted, the checkout has moved or a file has been renamed.
 */
#ifndef MATCH_H
#define MATCH_H

#include "lib/profile/totals.h"

/*
 * For each function of the new profile, the index of the old one that it
 * continues, or 0. No old function is used twice, and only sampled functions
 * are matched. The caller frees the list. Returns NULL if memory runs out.
 */
uint32_t *match_functions(const struct totals *old, const struct totals *new);

#endif
