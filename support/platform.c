#include "support/platform.h"

#include <fcntl.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#endif

bool platform_pipe(int ends[2]) {
#ifdef __linux__
    return pipe2(ends, O_CLOEXEC) == 0;
#else
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#endif
}

char **platform_environment(void) {
#ifdef __APPLE__
    return *_NSGetEnviron(); // a shared library there cannot name `environ`
#else
    return environ;
#endif
}
