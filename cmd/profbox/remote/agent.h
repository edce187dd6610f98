/*
 * The target's side of "profbox --on". The agent speaks frames on its stdin and
 * stdout, runs the applet as "profbox --staged", and sends back what it wrote.
 * If the connection is lost, it stops the applet and keeps the results.
 */
#ifndef REMOTE_AGENT_H
#define REMOTE_AGENT_H

/* Fails without a reply unless our executable, at this path, has this hash. */
int agent_main(const char *path, const char *hash);

#endif
