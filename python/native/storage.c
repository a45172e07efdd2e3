/* Where a Set's contents come from and go to. */
#include "native.h"

#include <errno.h>
#include <string.h>

/* In the order of the package's Format. */
static const struct {
    __typeof__(bitsift_load) *read;
    __typeof__(bitsift_save) *write;
} formats[] = {
    {bitsift_load, bitsift_save},
    {bitsift_import_guava, bitsift_export_guava},
    {bitsift_import_bitset, bitsift_export_bitset},
    {bitsift_import_roaring, bitsift_export_roaring},
    {bitsift_import_roaring64, bitsift_export_roaring64},
    {bitsift_import_redis_bitmap, bitsift_export_redis_bitmap},
    {bitsift_import_redisbloom, NULL},
};

enum { BSF };

/* False with an exception. */
static bool is_format(int format) {
    bool is_known = format >= 0 && (size_t)format < sizeof formats / sizeof *formats;
    if (!is_known)
        PyErr_SetString(PyExc_ValueError, "no such format");
    return is_known;
}

/* False with an exception. */
static bool is_unmade(Set *self) {
    if (!wait_for_turn(self, NULL))
        return false;
    bool is_made = self->set || self->path;
    if (is_made)
        PyErr_SetString(PyExc_ValueError, "the set is already made");
    return !is_made;
}

/* After the call that makes the set. False with an exception. */
static bool was_made(Set *self, bitsift_status status, PyObject *name) {
    if (status < 0) {
        raise_status(status, name);
        return false;
    }
    read_clock(self);
    return true;
}

PyObject *set_create(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    bitsift_options options;
    if (!PyArg_ParseTuple(arguments, "O&", read_options, &options) || !is_unmade(self))
        return NULL;
    bitsift_status status = bitsift_create(&options, &self->set);
    if (status == BITSIFT_ERROR_ARGUMENT)
        return raise_refusal(&options);
    return was_made(self, status, NULL) ? Py_NewRef(Py_None) : NULL;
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
        WITHOUT_GIL(self, CHANGES, NULL, status = bitsift_open(path, &options, &self->set));
    } while (was_interrupted(status));
    if (!was_made(self, status, name))
        return NULL;
    self->path = Py_NewRef(name);
    self->open_depth = fork_depth;
    return Py_NewRef(Py_None);
}

PyObject *set_save(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    const char *path;
    PyObject *name;
    int replaces;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "yOp", &path, &name, &replaces))
        return NULL;
    do {
        if (PyErr_CheckSignals() < 0 || !take_turn_at_set(self, NULL))
            return NULL;
        WITHOUT_GIL(self, READS, NULL,
                    status = bitsift_save_file(self->set, path, replaces ? BITSIFT_REPLACE : 0));
    } while (was_interrupted(status));
    if (status == BITSIFT_ERROR_FORMAT)
        return PyErr_Format(
            PyExc_FileExistsError,
            "%R is not a bitsift set, and replace=True replaces only a set; name another file",
            name);
    return none_or_error(status, name);
}

PyObject *set_refresh(PyObject *object, PyObject *unused) {
    (void)unused;
    Set *self = (Set *)object;
    bitsift_status status;
    if (!take_turn_at_set(self, NULL))
        return NULL;
    /* A writer has nothing to catch up with, and must not count as changed. */
    if (!self->is_read_only)
        return Py_NewRef(Py_False);
    WITHOUT_GIL(self, CHANGES, NULL, status = bitsift_refresh(self->set));
    if (status >= 0)
        read_clock(self); /* the file may now be one with a window */
    return bool_or_error(status, self->path);
}

/* Returns the number of bytes left unread. */
PyObject *set_load(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    int format;
    PyObject *data;
    bitsift_options options;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "iSO&", &format, &data, read_options, &options) ||
        !is_format(format) || !is_unmade(self))
        return NULL;
    bitsift_key unread = {PyBytes_AsString(data), (size_t)PyBytes_Size(data)};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    WITHOUT_GIL(self, CHANGES, NULL, status = formats[format].read(&stream, &options, &self->set));
    return was_made(self, status, NULL) ? PyLong_FromSize_t(unread.size) : NULL;
}

struct dump {
    char *bytes; /* NULL to learn only the size */
    size_t size;
};

static ptrdiff_t write_bytes(void *context, const void *buffer, size_t size) {
    struct dump *dump = context;
    if (dump->bytes)
        memcpy(dump->bytes + dump->size, buffer, size);
    dump->size += size;
    return (ptrdiff_t)size;
}

/* The set must be idle. False with an exception. */
static bool write_dump(Set *self, int format, struct dump *dump) {
    bitsift_stream stream = {.write = write_bytes, .context = dump};
    bitsift_status status;
    WITHOUT_GIL(self, READS, NULL, status = formats[format].write(self->set, &stream));
    if (status < 0)
        raise_status(status, NULL);
    return status == BITSIFT_OK;
}

/* No Python code runs between sizing and writing, so the set cannot change. */
PyObject *set_dump(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    int format;
    struct dump sizing = {0};
    if (!PyArg_ParseTuple(arguments, "i", &format) || !is_format(format) ||
        !take_turn_at_set(self, NULL))
        return NULL;
    if (!formats[format].write)
        return raise_status(BITSIFT_ERROR_UNSUPPORTED, NULL);
    if (format == BSF)
        sizing.size = bitsift_saved_size(self->set);
    else if (!write_dump(self, format, &sizing))
        return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)sizing.size);
    if (bytes && !write_dump(self, format, &(struct dump){PyBytes_AsString(bytes), 0}))
        Py_CLEAR(bytes);
    return bytes;
}
