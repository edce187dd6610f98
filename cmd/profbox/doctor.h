/* profbox --doctor: what works on this machine, and what would mend the rest.
 */
#ifndef DOCTOR_H
#define DOCTOR_H

/* The path is that of --json, or NULL. Finding a lack is no failure. */
int doctor_examine(const char *json_path);

#endif
