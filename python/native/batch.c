/* Many keys at once: gathered with the GIL, and run without it. */
#include "native.h"

#include <string.h>

/* Small enough that the keys are still in the cache when they are hashed. */
enum { BATCH_KEYS = 2048 };

struct change {
    const char *name;
    __typeof__(bitsift_add_batch) *of_keys;
    __typeof__(bitsift_add_int_batch) *of_ints;
};

static const struct change changes[] = {
    {"add", bitsift_add_batch, bitsift_add_int_batch},
    {"add_if_new", bitsift_add_if_new_batch, bitsift_add_if_new_int_batch},
    {"remove", bitsift_remove_batch, bitsift_remove_int_batch},
};

struct batch {
    Set *self;
    const struct change *change; /* NULL for a lookup */
    bool holds_ints;
    PyObject *answers; /* a bytearray, or NULL if none are wanted */
    size_t count, held;
    PyObject *owners[BATCH_KEYS]; /* keep the bytes alive while other threads run */
    bitsift_key keys[BATCH_KEYS];
    int64_t ints[BATCH_KEYS];
    uint8_t latest_answers[BATCH_KEYS];
};

static bitsift_status run_gathered(bitsift_set *set, struct batch *batch, size_t *done) {
    uint8_t *answers = batch->latest_answers;
    if (batch->change && batch->holds_ints)
        return batch->change->of_ints(set, batch->ints, batch->count, answers, done);
    if (batch->change)
        return batch->change->of_keys(set, batch->keys, batch->count, answers, done);
    if (batch->holds_ints)
        return bitsift_may_contain_int_batch(set, batch->ints, batch->count, answers);
    return bitsift_may_contain_batch(set, batch->keys, batch->count, answers);
}

static bool keep_answers(const struct batch *batch) {
    Py_ssize_t size = PyByteArray_Size(batch->answers);
    if (PyByteArray_Resize(batch->answers, size + (Py_ssize_t)batch->count) < 0)
        return false;
    memcpy(PyByteArray_AsString(batch->answers) + size, batch->latest_answers, batch->count);
    return true;
}

static void raise_at(const struct batch *batch, size_t index, bitsift_status status) {
    PyObject *key = NULL; /* a lookup never fails because of its key */
    if (batch->change && batch->holds_ints)
        key = PyLong_FromLongLong(batch->ints[index]);
    else if (batch->change)
        key = Py_NewRef(batch->owners[index]);
    raise_status(status, key);
    Py_XDECREF(key);
}

/* False with an exception. */
static bool flush(struct batch *batch) {
    if (batch->count == 0)
        return true;
    bitsift_set *set = take_turn(batch->self, NULL) ? batch->self->set : NULL;
    bitsift_status status = BITSIFT_OK;
    size_t done = 0;
    if (set)
        WITHOUT_GIL(batch->self, batch->change ? CHANGES : READS, NULL,
                    status = run_gathered(set, batch, &done));
    if (status < 0)
        raise_at(batch, done, status);
    bool is_sound = set && status == BITSIFT_OK && (!batch->answers || keep_answers(batch));
    for (size_t i = 0; i < batch->held; i++)
        Py_DECREF(batch->owners[i]);
    batch->count = batch->held = 0;
    return is_sound && PyErr_CheckSignals() == 0;
}

/* Takes over the reference to the item. */
static bool gather(struct batch *batch, PyObject *item) {
    struct key key;
    bool is_sound =
        read_key(item, false, &key) && (!batch->change || screen_key(batch->self, &key));
    if (is_sound &&
        (batch->count == BATCH_KEYS || (batch->count && key.is_int != batch->holds_ints)))
        is_sound = flush(batch);
    if (!is_sound || key.is_int || key.owner)
        Py_DECREF(item);
    if (!is_sound) {
        Py_XDECREF(key.owner);
        return false;
    }
    batch->holds_ints = key.is_int;
    if (key.is_int) {
        batch->ints[batch->count++] = key.value;
    } else {
        batch->owners[batch->held++] = key.owner ? key.owner : item;
        batch->keys[batch->count++] = key.bytes;
    }
    return true;
}

static bool run_iterable(struct batch *batch, PyObject *iterable) {
    PyObject *iterator = PyObject_GetIter(iterable), *item, *type, *error, *traceback;
    if (!iterator)
        return false;
    do {
        item = PyIter_Next(iterator);
    } while (item && gather(batch, item));
    /* As with set.update, the keys before a failure still go in. */
    PyErr_Fetch(&type, &error, &traceback);
    Py_DECREF(iterator);
    if (!flush(batch)) {
        Py_XDECREF(type);
        Py_XDECREF(error);
        Py_XDECREF(traceback);
        return false;
    }
    PyErr_Restore(type, error, traceback);
    return !type;
}

static int64_t integer_at(const Py_buffer *view, bool is_signed, Py_ssize_t index) {
    uint64_t bits = 0;
    const char *at =
        (const char *)view->buf + index * (view->strides ? view->strides[0] : view->itemsize);
    /* A copy of a constant size is a single load. */
    if (view->itemsize == sizeof bits)
        memcpy(&bits, at, sizeof bits);
    else
        memcpy(&bits, at, (size_t)view->itemsize);
    int unused_bits = 64 - 8 * (int)view->itemsize;
    return is_signed ? (int64_t)(bits << unused_bits) >> unused_bits : (int64_t)bits;
}

/* Whether it is a row of machine integers that all fit int64_t. Any other is simply iterated. */
static bool holds_integers(const Py_buffer *view, bool *is_signed) {
    const char *format = view->format ? view->format + strspn(view->format, "@=<") : "B";
    if (view->ndim != 1 || strlen(format) != 1 || !strchr("bhilqnBHILQN", *format) ||
        view->itemsize > 8)
        return false;
    *is_signed = *format >= 'a'; /* the capital letters are the unsigned types */
    if (*is_signed || view->itemsize < 8)
        return true;
    for (Py_ssize_t i = 0; i < view->shape[0]; i++)
        if (integer_at(view, false, i) < 0)
            return false;
    return true;
}

static bool run_buffer(struct batch *batch, const Py_buffer *view, bool is_signed) {
    batch->holds_ints = true;
    for (Py_ssize_t at = 0; at < view->shape[0];) {
        size_t count = 0;
        while (count < BATCH_KEYS && at < view->shape[0])
            batch->ints[count++] = integer_at(view, is_signed, at++);
        batch->count = count;
        if (!flush(batch))
            return false;
    }
    return true;
}

static bool run_keys(struct batch *batch, PyObject *keys) {
    Py_buffer view;
    if (!PyObject_CheckBuffer(keys) || PyObject_GetBuffer(keys, &view, PyBUF_RECORDS_RO) < 0) {
        PyErr_Clear();
        return run_iterable(batch, keys);
    }
    bool is_signed;
    bool is_sound = holds_integers(&view, &is_signed) ? run_buffer(batch, &view, is_signed)
                                                      : run_iterable(batch, keys);
    PyBuffer_Release(&view);
    return is_sound;
}

PyObject *set_run_batch(PyObject *self, PyObject *arguments) {
    PyObject *keys, *answers;
    const char *action;
    if (!PyArg_ParseTuple(arguments, "OsO", &keys, &action, &answers))
        return NULL;
    if (PyUnicode_Check(keys) || PyBytes_Check(keys) || PyByteArray_Check(keys))
        return PyErr_Format(PyExc_TypeError, "this is one key, not a batch; put it in a list");
    struct batch *batch = PyMem_Malloc(sizeof *batch);
    if (!batch)
        return PyErr_NoMemory();
    batch->self = (Set *)self;
    batch->change = NULL;
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (strcmp(action, changes[i].name) == 0)
            batch->change = &changes[i];
    batch->holds_ints = false;
    batch->answers = PyByteArray_Check(answers) ? answers : NULL;
    batch->count = batch->held = 0;
    bool is_sound = run_keys(batch, keys);
    PyMem_Free(batch);
    return is_sound ? Py_NewRef(Py_None) : NULL;
}
