/* profbox --doctor: what works on this machine, and how to fix the rest.
 */
#ifndef DOCTOR_H
#define DOCTOR_H

/* The path is that of --json, or NULL. An unmet need does not fail the run. */
int doctor_examine(const char *json_path);

#endif
