/* Where a Set's contents come from and go to. */
#include "native.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum format { NATIVE, GUAVA, BITSET };

/* For "O&": from the tuple bitsift._options.Options. */
static int read_options(PyObject *tuple, void *into) {
    bitsift_options *options = into;
    *options = (bitsift_options)BITSIFT_OPTIONS_INIT;
    return PyArg_ParseTuple(tuple, "iikdkkIkIi", &options->structure, &options->keys,
                            &options->capacity, &options->error_rate, &options->max_bytes,
                            &options->seed, &options->flags, &options->bits, &options->hashes,
                            &options->funnel);
}

/* False with an exception. */
static bool is_unmade(Set *self) {
    wait_while_busy(self);
    if (self->set)
        PyErr_SetString(PyExc_ValueError, "the set is already made");
    return !self->set;
}

PyObject *set_create(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    bitsift_options options;
    if (!PyArg_ParseTuple(arguments, "O&", read_options, &options) || !is_unmade(self))
        return NULL;
    return none_or_error(bitsift_create(&options, &self->set), NULL);
}

/* A signal ends a wait for the lock; unless its handler raises, the wait goes on. */
static bool was_interrupted(bitsift_status status) {
    return status == BITSIFT_ERROR_IO && errno == EINTR;
}

PyObject *set_open(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    const char *path;
    PyObject *name;
    bitsift_options options;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "yOO&", &path, &name, read_options, &options))
        return NULL;
    do {
        if (PyErr_CheckSignals() < 0 || !is_unmade(self))
            return NULL;
        self->is_read_only = !(options.flags & (BITSIFT_WRITE | BITSIFT_CREATE));
        WITHOUT_GIL(self, NULL, status = bitsift_open(path, &options, &self->set));
    } while (was_interrupted(status));
    return none_or_error(status, name);
}

PyObject *set_save(PyObject *self, PyObject *arguments) {
    const char *path;
    PyObject *name;
    int replaces;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "yOp", &path, &name, &replaces))
        return NULL;
    do {
        bitsift_set *set = PyErr_CheckSignals() < 0 ? NULL : idle_set((Set *)self);
        if (!set)
            return NULL;
        WITHOUT_GIL((Set *)self, NULL,
                    status = bitsift_save_file(set, path, replaces ? BITSIFT_REPLACE : 0));
    } while (was_interrupted(status));
    return none_or_error(status, name);
}

static PyObject *run_on_file(PyObject *self, bitsift_status (*call)(bitsift_set *),
                             PyObject *(*result)(bitsift_status, PyObject *)) {
    bitsift_set *set = idle_set((Set *)self);
    bitsift_status status;
    if (!set)
        return NULL;
    WITHOUT_GIL((Set *)self, NULL, status = call(set));
    return result(status, NULL);
}

PyObject *set_commit(PyObject *self, PyObject *unused) {
    (void)unused;
    return run_on_file(self, bitsift_commit, none_or_error);
}

PyObject *set_refresh(PyObject *self, PyObject *unused) {
    (void)unused;
    return run_on_file(self, bitsift_refresh, bool_or_error);
}

struct cursor {
    char *at;
    size_t left;
};

static ptrdiff_t read_bytes(void *context, void *buffer, size_t size) {
    struct cursor *cursor = context;
    size = size < cursor->left ? size : cursor->left;
    memcpy(buffer, cursor->at, size);
    *cursor = (struct cursor){cursor->at + size, cursor->left - size};
    return (ptrdiff_t)size;
}

PyObject *set_load(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    int format;
    const char *data;
    Py_ssize_t size;
    bitsift_options options;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "iy#O&", &format, &data, &size, read_options, &options) ||
        !is_unmade(self))
        return NULL;
    struct cursor cursor = {(char *)data, (size_t)size};
    bitsift_stream stream = {.read = read_bytes, .context = &cursor, .length = cursor.left};
    WITHOUT_GIL(self, NULL,
                status = (format == GUAVA    ? bitsift_import_guava
                          : format == BITSET ? bitsift_import_bitset
                                             : bitsift_load)(&stream, &options, &self->set));
    return status < 0 ? raise_status(status, NULL) : PyLong_FromSize_t(cursor.left);
}

static ptrdiff_t write_bytes(void *context, const void *buffer, size_t size) {
    struct cursor *cursor = context;
    if (size > cursor->left)
        return -1;
    memcpy(cursor->at, buffer, size);
    *cursor = (struct cursor){cursor->at + size, cursor->left - size};
    return (ptrdiff_t)size;
}

static uint64_t dump_size(bitsift_set *set, enum format format) {
    enum { GUAVA_HEADER_BYTES = 6, MOST_BITSET_BYTES = 1 << 28 };
    if (format == NATIVE)
        return bitsift_saved_size(set);
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    if (format == GUAVA)
        return info.structure == BITSIFT_CLASSIC ? GUAVA_HEADER_BYTES + info.bytes : 0;
    uint64_t size =
        bitsift_bitmap_of(set) ? bitsift_bitmap_to_bytes(bitsift_bitmap_of(set), NULL, 0) : 0;
    return size > MOST_BITSET_BYTES ? 0 : size; /* the export then says why not */
}

PyObject *set_dump(PyObject *self, PyObject *arguments) {
    int format;
    bitsift_set *set = PyArg_ParseTuple(arguments, "i", &format) ? idle_set((Set *)self) : NULL;
    PyObject *bytes =
        set ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)dump_size(set, (enum format)format))
            : NULL;
    if (!bytes)
        return NULL;
    struct cursor cursor = {PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
    bitsift_stream stream = {.write = write_bytes, .context = &cursor};
    bitsift_status status;
    WITHOUT_GIL((Set *)self, NULL,
                status = (format == GUAVA    ? bitsift_export_guava
                          : format == BITSET ? bitsift_export_bitset
                                             : bitsift_save)(set, &stream));
    if (status == BITSIFT_OK)
        return bytes;
    raise_status(status, NULL);
    Py_DECREF(bytes);
    return NULL;
}
