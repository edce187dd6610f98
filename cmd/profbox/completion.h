/* profbox --completion: scripts for shells, made from the option tables. */
#ifndef COMPLETION_H
#define COMPLETION_H

#include "lib/base/options.h"

/* For the program and, under their own names too, its subcommands. */
void completion_print_bash(const struct usage *program);
void completion_print_zsh(const struct usage *program);

#endif
