/*
 * Reserves the names of heap profiles, so that two tp-bench processes cannot
 * replace each other's. The lock on a profile's .part file is not enough for
 * that, because it lasts only while that one profile is written.
 */
#ifndef TP_RESERVE_H
#define TP_RESERVE_H

/*
 * The descriptor is that of the profile's folder, open for reading. The name
 * stays reserved until the descriptor is closed or the process ends.
 */
int reserve_profile(int folder_fd, const char *path);

#endif
