// Text files built into the binary, so that it works from any folder. support/embed.py writes an
// array of these, in the order given and ended by a null name.
#ifndef VLIW_SUPPORT_EMBED_H
#define VLIW_SUPPORT_EMBED_H

typedef struct {
    const char *name; // without its folder
    const char *text;
} EmbeddedFile;

#endif
