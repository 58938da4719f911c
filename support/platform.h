// What differs between operating systems. Each function has a way for Linux and a portable way.
#ifndef VLIW_SUPPORT_PLATFORM_H
#define VLIW_SUPPORT_PLATFORM_H

#include <stdbool.h>

// A pipe that programs which we start do not inherit. False, with errno set, if there is none.
bool platform_pipe(int ends[2]);
char **platform_environment(void);

#endif
