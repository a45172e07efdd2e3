#include "common/streams.h"

#include "common/memory.h"
#include "common/scope.h"

struct guard {
    bitsift_stream outer, inner;
    /* The present call. */
    void *into;
    const void *from;
    size_t size;
    ptrdiff_t result;
};

static void call_inner(void *context) {
    struct guard *guard = context;
    guard->result = guard->inner.read
                        ? guard->inner.read(guard->inner.context, guard->into, guard->size)
                        : guard->inner.write(guard->inner.context, guard->from, guard->size);
}

static ptrdiff_t write_guarded(void *context, const void *from, size_t size) {
    struct guard *guard = context;
    guard->from = from;
    guard->size = size;
    return attempt(call_inner, guard) ? guard->result : -1;
}

static ptrdiff_t read_guarded(void *context, void *into, size_t size) {
    ((struct guard *)context)->into = into;
    return write_guarded(context, NULL, size);
}

bitsift_stream *guarded_stream(bitsift_stream stream) {
    struct guard *guard = allocate_zeroed(sizeof *guard);
    guard->inner = stream;
    guard->outer = (bitsift_stream){
        .read = read_guarded, .write = write_guarded, .context = guard, .length = stream.length};
    return &guard->outer;
}
