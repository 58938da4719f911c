// What differs between operating systems. Whatever has a way for Linux has a portable way too.
#ifndef VLIW_SUPPORT_PLATFORM_H
#define VLIW_SUPPORT_PLATFORM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

// How many processors this process may use.
unsigned platform_processors(void);
// qsort_r as glibc has it. Other systems have none, or one with its arguments in another order.
void platform_sort(void *items, size_t count, size_t size,
                   int (*compare)(const void *a, const void *b, void *context), void *context);
// A pipe that programs which we start do not inherit. False, with errno set, if there is none.
bool platform_pipe(int ends[2]);
char **platform_environment(void);
// For a process that makes many short calls or trials, each of which would otherwise take its
// megabyte or two from the system again, a page fault at a time.
void platform_keep_freed_memory(void);
// The same with hundreds of megabytes, for a process that is ours alone. Each pass over a large
// program frees about as much as the next one takes.
void platform_hoard_freed_memory(void);
// A block of many megabytes is then filled with far fewer page faults.
void platform_prefer_huge_pages(void *block, size_t bytes);
// With a stack as large as a main thread's. The default on macOS and musl is far smaller.
bool platform_start_thread(pthread_t *thread, void *(*work)(void *context), void *context);

// Sends what has been written to the disk without waiting, so that a later fsync has less to do.
// Only a hint: it does nothing to a descriptor that is no file.
void platform_start_writing_out(int descriptor);

#endif
