/* Decodes the messages of the DevTools protocol that --pid has a use for. */
#ifndef D8_PROTOCOL_H
#define D8_PROTOCOL_H

#include "lib/base/base.h"

enum {
	UUID_LENGTH = 36,
	PAUSED_FRAMES_MAX = 64, /* the outer ones are dropped */
};

/* Where a frame of a paused thread stands, in the protocol's own numbers. */
struct script_location {
	uint32_t script, line, column;
};

/* Texts point into the decoded message. What it lacks is 0, "" or NULL. */
struct protocol_message {
	int id;		    /* of the request that this answers */
	const char *error;  /* why that request failed, or "" */
	char *profile;	    /* the text of a .cpuprofile, not yet parsed */
	const char *method; /* of a notification, or "" */
	uint32_t session;   /* the worker that the notification is about */
	const char *title;  /* of that worker, or "" */
	char *inner;	    /* a message from that worker */
	struct script_location frames[PAUSED_FRAMES_MAX];
	size_t frame_count;
};

/* The text is overwritten. Returns NULL, or what is wrong with it. */
const char *protocol_decode(struct protocol_message *message, char *text);

/* Find the path of the WebSocket in node's answer to GET /json/list. */
bool protocol_find_uuid(char uuid[UUID_LENGTH + 1], const char *list);

#endif
