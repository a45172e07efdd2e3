/* The JVM leaves native code about 80 KB of stack, and dies if that takes more. The library can, so
 * a call on a stack that is nearly used up is refused, and becomes a StackOverflowError. */
#include "native.h"

#include <pthread.h>

/* The deepest calls need about 110 KB, with the JVM's guard pages, which lie inside the stack. */
enum { NEEDED_BYTES = 160 << 10 };

static _Thread_local uintptr_t lowest_frame = UINTPTR_MAX;

__attribute__((noinline)) static uintptr_t find_lowest_frame(void) {
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    return lowest_frame = (uintptr_t)bottom + NEEDED_BYTES;
}

bool has_enough_stack(void) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return frame >= lowest_frame || frame >= find_lowest_frame();
}
