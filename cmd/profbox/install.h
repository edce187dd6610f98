/* profbox --install: a symbolic link to this executable for each applet. */
#ifndef INSTALL_H
#define INSTALL_H

#include <limits.h>

/* The real path of this executable. */
int install_find_self(char self[PATH_MAX]);

int install_links(const char *folder);

#endif
