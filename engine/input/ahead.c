/* One compressed stream can be unpacked only in order, and that takes longer than all the rest of a
 * run. So each worker takes the next compressed file, and unpacks it into a queue of blocks. The
 * reader empties the queues one after another, which keeps the order.
 *
 * What is unpacked early has to wait in memory. So all the queues share one budget, and a worker
 * rests while that is spent. The file that is being read may always have a few blocks, or the files
 * behind it could starve it. A file whose unpacker needs much memory is not begun early at all. */
#include "input/ahead.h"

#include "common/memory.h"
#include "common/threads.h"

#include <string.h>
#include <sys/queue.h>

enum {
    BLOCK_BYTES = 512 << 10,
    MOST_MOVED_BYTES = 64 << 10,
    ASSURED_BLOCKS = 4,
    BLOCKS_FOR_EACH_WORKER = 64,
    MOST_WORKERS = 8,
    MOST_EARLY_WINDOW_BYTES = 64 << 20,
};

struct block {
    STAILQ_ENTRY(block) link;
    struct buffer text;
    uint64_t bytes_read; /* of its file, up to its end */
};

STAILQ_HEAD(blocks, block);

struct queue {
    bool is_wanted, has_large_window;
    struct blocks blocks;
    size_t block_count;      /* with those being filled and emptied */
    enum read_result ending; /* READ_BYTES until the last block is in */
    struct failure *failure;
};

struct ahead {
    const struct lists *lists;
    struct stop stop;
    struct thread *workers[MOST_WORKERS];
    unsigned worker_count;

    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t has_text, has_room;
    struct queue *queues; /* one for each list */
    size_t next_to_unpack, being_read;
    size_t block_count, budget;
    struct blocks spare;
};

/* ---- The workers. Each of these is called with the lock held. ---- */

/* NULL if the run is over. */
static struct block *await_room(struct ahead *ahead, size_t index) {
    struct queue *queue = &ahead->queues[index];
    while (!ahead->stop.is_requested) {
        bool is_assured = index == ahead->being_read && queue->block_count < ASSURED_BLOCKS;
        if (is_assured || ahead->block_count < ahead->budget) {
            queue->block_count++;
            ahead->block_count++;
            struct block *block = STAILQ_FIRST(&ahead->spare);
            if (!block)
                return allocate_zeroed(sizeof *block);
            STAILQ_REMOVE_HEAD(&ahead->spare, link);
            return block;
        }
        sleep_on(&ahead->has_room);
    }
    return NULL;
}

/* For a full block. One that ends with a line can be handed to the reader with no copy. */
static void move_last_line(struct buffer *text, char terminator, struct buffer *unended) {
    const char *end = text->bytes + text->size;
    const char *last = memrchr(end - MOST_MOVED_BYTES, terminator, MOST_MOVED_BYTES);
    size_t whole = last ? (size_t)(last + 1 - text->bytes) : text->size;
    append(unended, text->bytes + whole, text->size - whole);
    text->size = whole;
}

/* `unended` has the start of a line that the last block left. */
static enum read_result fill_block(struct ahead *ahead, struct source *source, struct block *block,
                                   struct buffer *unended, struct failure *failure) {
    block->text.size = 0;
    if (!source)
        return READ_FAILURE;
    struct read_request request = {.into = &block->text,
                                   .size = BLOCK_BYTES - unended->size,
                                   .stop = &ahead->stop,
                                   .failure = failure};
    give_up_lock();
    reserve(&block->text, BLOCK_BYTES);
    append(&block->text, unended->bytes, unended->size);
    unended->size = 0;
    enum read_result result = source->functions->read(source, &request);
    if (block->text.size == BLOCK_BYTES && result == READ_BYTES)
        move_last_line(&block->text, ahead->lists->syntax.terminator, unended);
    take_lock(&ahead->lock);
    block->bytes_read = source->bytes_read;
    return result;
}

static void unpack_list(struct ahead *ahead, size_t index) {
    struct queue *queue = &ahead->queues[index];
    struct failure failure = {0};
    while (queue->has_large_window && ahead->being_read < index && !ahead->stop.is_requested)
        sleep_on(&ahead->has_room);
    struct source *source = open_list(ahead->lists, index, &failure);
    struct buffer unended = {0};
    reserve(&unended, 0);
    while (queue->ending == READ_BYTES) {
        struct block *block = await_room(ahead, index);
        if (!block)
            break;
        queue->ending = fill_block(ahead, source, block, &unended, &failure);
        STAILQ_INSERT_TAIL(&queue->blocks, block, link);
        if (queue->ending == READ_FAILURE) {
            queue->failure = resize(NULL, sizeof failure);
            *queue->failure = failure;
        }
        if (index == ahead->being_read)
            pthread_cond_signal(&ahead->has_text);
    }
    release(unended.bytes);
    if (source)
        source->functions->close(source);
}

static void work(void *context) {
    struct ahead *ahead = context;
    take_lock(&ahead->lock);
    while (ahead->next_to_unpack < ahead->lists->count && !ahead->stop.is_requested) {
        size_t index = ahead->next_to_unpack++;
        if (ahead->queues[index].is_wanted)
            unpack_list(ahead, index);
    }
    give_up_lock();
}

/* ---- The reader's side ---- */

struct queue_source {
    struct source source;
    struct ahead *ahead;
    struct queue *queue;
    struct block *block; /* that is being emptied, or NULL */
    size_t taken;        /* of its bytes */
};

/* With the lock held. */
static void give_back_block(struct queue_source *reading) {
    struct ahead *ahead = reading->ahead;
    if (!reading->block)
        return;
    STAILQ_INSERT_HEAD(&ahead->spare, reading->block, link);
    reading->block = NULL;
    reading->queue->block_count--;
    ahead->block_count--;
    pthread_cond_broadcast(&ahead->has_room);
}

/* READ_BYTES if there is one, which may be empty. */
static enum read_result take_next_block(struct queue_source *reading) {
    struct ahead *ahead = reading->ahead;
    struct queue *queue = reading->queue;
    take_lock(&ahead->lock);
    give_back_block(reading);
    while (STAILQ_EMPTY(&queue->blocks) && queue->ending == READ_BYTES)
        sleep_on(&ahead->has_text);
    reading->block = STAILQ_FIRST(&queue->blocks);
    reading->taken = 0;
    if (reading->block)
        STAILQ_REMOVE_HEAD(&queue->blocks, link);
    enum read_result result = reading->block ? READ_BYTES : queue->ending;
    give_up_lock();
    return result;
}

/* A buffer that a long line has swollen stays with the reader, or all the blocks could swell. */
static bool may_swap(const struct block *block, const struct read_request *request) {
    return request->into->size == 0 && block->text.size <= request->size &&
           request->into->capacity <= 2 * (size_t)BLOCK_BYTES;
}

static enum read_result read_queue(struct source *source, const struct read_request *request) {
    struct queue_source *reading = (struct queue_source *)source;
    if (is_stopped(request->stop))
        return READ_STOP;
    while (!reading->block || reading->taken == reading->block->text.size) {
        enum read_result result = take_next_block(reading);
        if (result == READ_FAILURE)
            *request->failure = *reading->queue->failure;
        if (result != READ_BYTES)
            return result;
    }
    struct block *block = reading->block;
    source->bytes_read = block->bytes_read;
    if (reading->taken == 0 && may_swap(block, request)) {
        struct buffer empty = *request->into;
        *request->into = block->text;
        block->text = empty;
        return READ_BYTES;
    }
    size_t left = block->text.size - reading->taken;
    size_t size = left < request->size ? left : request->size;
    append(request->into, block->text.bytes + reading->taken, size);
    reading->taken += size;
    return READ_BYTES;
}

static void close_queue(struct source *source) {
    struct queue_source *reading = (struct queue_source *)source;
    take_lock(&reading->ahead->lock);
    give_back_block(reading);
    give_up_lock();
    release(reading);
}

struct source *open_list_ahead(struct ahead *ahead, size_t index) {
    static const struct source_functions functions = {.read = read_queue, .close = close_queue};
    if (!ahead || !ahead->queues[index].is_wanted)
        return NULL;
    take_lock(&ahead->lock);
    ahead->being_read = index;
    pthread_cond_broadcast(&ahead->has_room);
    give_up_lock();
    struct queue_source *reading = allocate_zeroed(sizeof *reading);
    reading->source = (struct source){.functions = &functions, .name = ahead->lists->paths[index]};
    reading->ahead = ahead;
    reading->queue = &ahead->queues[index];
    return &reading->source;
}

/* ---- Start and end ---- */

struct ahead *start_ahead(const struct lists *lists, unsigned threads) {
    if (threads == 1 || are_typed(lists) || lists->count == 0)
        return NULL;
    struct ahead *ahead = resize(NULL, sizeof *ahead);
    *ahead = (struct ahead){.lists = lists,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .has_text = PTHREAD_COND_INITIALIZER,
                            .has_room = PTHREAD_COND_INITIALIZER,
                            .queues = allocate_zeroed(lists->count * sizeof *ahead->queues)};
    STAILQ_INIT(&ahead->spare);
    open_stop(&ahead->stop);
    size_t workers = 0;
    for (size_t i = 0; i < lists->count; i++) {
        struct queue *queue = &ahead->queues[i];
        STAILQ_INIT(&queue->blocks);
        queue->is_wanted = is_packed_file(lists, i);
        queue->has_large_window =
            queue->is_wanted && window_of_file(lists, i) > MOST_EARLY_WINDOW_BYTES;
        if (queue->is_wanted && workers < threads && workers < MOST_WORKERS)
            workers++;
    }
    ahead->budget = workers > 1 ? workers * BLOCKS_FOR_EACH_WORKER : 0;
    if (lists->most_waiting_bytes)
        ahead->budget = smaller(ahead->budget, lists->most_waiting_bytes / BLOCK_BYTES);
    while (ahead->worker_count < workers &&
           (ahead->workers[ahead->worker_count] = start_thread(work, ahead)))
        ahead->worker_count++;
    if (ahead->worker_count)
        return ahead;
    end_ahead(ahead);
    return NULL;
}

static void free_blocks(struct blocks *blocks) {
    struct block *block = STAILQ_FIRST(blocks);
    while (block) {
        struct block *next = STAILQ_NEXT(block, link);
        release(block->text.bytes);
        release(block);
        block = next;
    }
}

void end_ahead(struct ahead *ahead) {
    if (!ahead)
        return;
    take_lock(&ahead->lock);
    request_stop(&ahead->stop);
    pthread_cond_broadcast(&ahead->has_room);
    give_up_lock();
    for (unsigned i = 0; i < ahead->worker_count; i++)
        join_thread(ahead->workers[i]);
    for (size_t i = 0; i < ahead->lists->count; i++) {
        free_blocks(&ahead->queues[i].blocks);
        release(ahead->queues[i].failure);
    }
    free_blocks(&ahead->spare);
    close_stop(&ahead->stop);
    release(ahead->queues);
    release(ahead);
}
