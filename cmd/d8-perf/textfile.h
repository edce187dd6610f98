/* A text file in one piece, which may be one of /proc that tells no size. */
#ifndef D8_TEXTFILE_H
#define D8_TEXTFILE_H

/* For you to free; or NULL. */
char *read_text(const char *path);

#endif
