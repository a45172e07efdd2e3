/* Where a Set's contents come from and go to. */
#include "native.h"

#include <errno.h>
#include <string.h>

static const bitsift_format own_format = {
    .name = "bsf", .read = bitsift_load, .write = bitsift_save};

/* Any name but another program's stands for bitsift's own. */
static const bitsift_format *format_named(const char *name) {
    for (size_t i = 0; i < BITSIFT_FORMAT_COUNT; i++)
        if (strcmp(bitsift_formats[i].name, name) == 0)
            return &bitsift_formats[i];
    return &own_format;
}

/* False with an exception. */
static bool fits_format(const bitsift_set *set, const bitsift_format *format) {
    const char *obstacle = format->write ? bitsift_export_obstacle(set, format) : "structure";
    if (!obstacle)
        return true;
    if (strcmp(obstacle, "range") == 0)
        PyErr_Format(PyExc_ValueError,
                     "a value is out of range, as this format ends at 2**%u - 1; use to_roaring64",
                     format->value_bits);
    else if (strcmp(obstacle, "stages") == 0)
        PyErr_SetString(PyExc_ValueError, "the filter has grown since from_guava, and Guava has no "
                                          "stages; grow=False there keeps it from that");
    else if (strcmp(obstacle, "structure") == 0 || strcmp(obstacle, "allowed") == 0)
        PyErr_SetString(PyExc_ValueError, "Guava needs layout=\"classic\" and an empty allowlist");
    else
        PyErr_SetString(PyExc_ValueError,
                        "Guava takes keys as they are spelled, and so would deny some that this "
                        "set has; it needs keys=\"text\" without ignore_case, or keys=\"int\"");
    return false;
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
    const char *format;
    PyObject *data;
    bitsift_options options;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "sSO&", &format, &data, read_options, &options) ||
        !is_unmade(self))
        return NULL;
    bitsift_key unread = {PyBytes_AsString(data), (size_t)PyBytes_Size(data)};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    WITHOUT_GIL(self, CHANGES, NULL,
                status = format_named(format)->read(&stream, &options, &self->set));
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
static bool write_dump(Set *self, const bitsift_format *format, struct dump *dump) {
    bitsift_stream stream = {.write = write_bytes, .context = dump};
    bitsift_status status;
    WITHOUT_GIL(self, READS, NULL, status = format->write(self->set, &stream));
    if (status < 0)
        raise_status(status, NULL);
    return status == BITSIFT_OK;
}

/* No Python code runs between sizing and writing, so the set cannot change. */
PyObject *set_dump(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object;
    const char *name;
    struct dump sizing = {0};
    if (!PyArg_ParseTuple(arguments, "s", &name) || !take_turn_at_set(self, NULL))
        return NULL;
    const bitsift_format *format = format_named(name);
    if (format == &own_format)
        sizing.size = bitsift_saved_size(self->set);
    else if (!fits_format(self->set, format) || !write_dump(self, format, &sizing))
        return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)sizing.size);
    if (bytes && !write_dump(self, format, &(struct dump){PyBytes_AsString(bytes), 0}))
        Py_CLEAR(bytes);
    return bytes;
}
