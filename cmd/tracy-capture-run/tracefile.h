/* A .tracy file, as far as it takes to see that a save was cut short. */
#ifndef TRACY_TRACEFILE_H
#define TRACY_TRACEFILE_H

/* What is wrong with it, or NULL. A header that we do not know is no fault. */
const char *tracefile_fault(const char *path);

#endif
