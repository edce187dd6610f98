#include "cmd/tracy-capture-run/record/tracyrec.h"

void tracyrec_write_header(FILE *out, uint32_t protocol)
{
	const struct tracyrec_header header = { TRACYREC_MAGIC,
						TRACYREC_VERSION, protocol };

	fwrite(&header, sizeof header, 1, out);
}

void tracyrec_write_chunk(FILE *out, enum chunk kind, const void *bytes,
			  size_t size)
{
	const uint32_t head =
		(uint32_t)kind << CHUNK_KIND_SHIFT | (uint32_t)size;

	fwrite(&head, sizeof head, 1, out);
	fwrite(bytes, 1, size, out);
}
