/* profbox --completion: scripts for shells, made from the option tables. */
#ifndef COMPLETION_H
#define COMPLETION_H

#include "lib/base/options.h"

/* Each script completes the program, and also its applets under their own
 * names. */
void completion_print_bash(const struct usage *program);
void completion_print_zsh(const struct usage *program);

#endif
