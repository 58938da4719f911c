// One portable binary that still uses wide vectors.
#ifndef VLIW_SUPPORT_SIMD_H
#define VLIW_SUPPORT_SIMD_H

#include <stdint.h> // for __GLIBC__

// Marks a static function that is compiled for several instruction sets, of which the loader picks
// the best that the processor has. That takes glibc's loader, and ThreadSanitizer cannot run code
// so early.
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define VLIW_THREAD_SANITIZER
#endif
#endif

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__UCLIBC__) &&                           \
    !defined(VLIW_THREAD_SANITIZER) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORIZED
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#endif
