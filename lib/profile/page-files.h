/* The part of a page's data that names files and quotes their source lines. */
#ifndef PAGE_FILES_H
#define PAGE_FILES_H

#include "lib/format/json.h"
#include "lib/profile/profile.h"

/* Write the member "files". Returns false without memory. */
bool page_write_files(struct json *data, const struct profile *profile);

#endif
