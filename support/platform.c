#include "support/platform.h"

#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    STACK_BYTES = 8 << 20,
    KEPT_BYTES = 4 << 20,
    LARGEST_HEAP_BLOCK = 32 << 20, // the most that glibc allows
    THREAD_HEAP_BYTES = 64 << 20,  // glibc unmaps an empty one unless its padding is as large
    LEAST_HUGE_BYTES = 4 << 20,    // two huge pages, so that a whole one lies in the block
};

unsigned platform_processors(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

// glibc keeps twice as much as the largest block that has been freed; see M_MMAP_THRESHOLD in
// mallopt(3). Setting that limit outright would stop it from growing for the host.
void platform_keep_freed_memory(void) {
    void *volatile block = malloc(KEPT_BYTES);
    free(block);
}

void platform_hoard_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TOP_PAD, THREAD_HEAP_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * THREAD_HEAP_BYTES);
#endif
}

void platform_start_writing_out(int descriptor) {
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)descriptor;
#endif
}

void platform_prefer_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (bytes < LEAST_HUGE_BYTES)
        return;
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

static _Thread_local struct {
    int (*compare)(const void *a, const void *b, void *context);
    void *context;
} sorting;

static int compare_in_context(const void *a, const void *b) {
    return sorting.compare(a, b, sorting.context);
}

void platform_sort(void *items, size_t count, size_t size,
                   int (*compare)(const void *a, const void *b, void *context), void *context) {
    sorting.compare = compare;
    sorting.context = context;
    qsort(items, count, size, compare_in_context);
}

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

bool platform_start_thread(pthread_t *thread, void *(*work)(void *context), void *context) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    bool is_started = pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0 &&
                      pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}
