/* The figures of a trace for people: on a terminal, or as Markdown. */
#ifndef TP_TABLES_H
#define TP_TABLES_H

#include "cmd/tp-bench/measurements.h"

void trial_print(FILE *out, const struct bench *bench,
		 const struct trial *trial);
void tables_write_markdown(FILE *out, const struct bench *bench);

#endif
