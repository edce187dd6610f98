/* profbox --install: a symbolic link to this executable for each applet. */
#ifndef INSTALL_H
#define INSTALL_H

int install_links(const char *folder);

#endif
