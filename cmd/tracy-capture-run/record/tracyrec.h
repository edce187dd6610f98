/*
 * The .tracyrec format of tracyrec(5), and the functions that write it. Write
 * errors stay in the stream for the caller to check.
 */
#ifndef TRACY_TRACYREC_H
#define TRACY_TRACYREC_H

#include <stdio.h>

#include "lib/base/base.h"

#define TRACYREC_EXTENSION ".tracyrec"
#define TRACYREC_MAGIC "TRACYREC"

enum {
	TRACYREC_VERSION = 1,
	CHUNK_KIND_SHIFT = 24,
};

struct tracyrec_header {
	char magic[sizeof TRACYREC_MAGIC - 1];
	uint32_t version, protocol;
};

/* A chunk starts with 32 bits: its kind in the top 8, and its size. */
enum chunk {
	/* 0, so that a frame is stored exactly as the client sent it. */
	CHUNK_FRAME = 0,
	CHUNK_WELCOME = 'W',
	CHUNK_QUERIES = 'Q',
	CHUNK_END = 'E',
};

/*
 * Why a recording ends. This is the first byte of CHUNK_END, except for END_CUT
 * and END_DAMAGED, which the reader detects.
 */
enum end {
	END_FINISHED, /* the client sent its terminate item */
	END_HUNG_UP,  /* the connection closed first */
	END_STOPPED,  /* the recorder disconnected first */
	END_CUT,
	END_DAMAGED,
};

/* Details of the end, in the optional second byte of CHUNK_END. */
enum end_flag {
	END_LAUNCHED = 1 << 0, /* the recorder ran the command */
	END_DIED = 1 << 1,     /* the client's process was seen to be gone */
	END_STALLED = 1 << 2,  /* the recorder hung up on a silent connection */
};

void tracyrec_write_header(FILE *out, uint32_t protocol);
void tracyrec_write_chunk(FILE *out, enum chunk kind, const void *bytes,
			  size_t size);

#endif
