/* Turning --name or a program's name into a safe part of a file name. */
#ifndef TRACY_TRACE_NAME_H
#define TRACY_TRACE_NAME_H

struct trace_name {
	char text[200];
};

/* Only letters, digits and "_.-" remain. A Bazel label stays readable. */
struct trace_name trace_name_clean(const char *name);

#endif
