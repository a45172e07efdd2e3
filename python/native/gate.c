/* The library's guard, as the gate that bitsift._guard describes. It never lets go of the GIL. */
#include "native.h"

#include <string.h>

typedef struct {
    PyObject ob_base;
    Set *owner; /* NULL once it is closed */
    bitsift_guard *guard;
    Py_ssize_t loads;       /* under way */
    PyTypeObject *key_type; /* of the latest lookup; only ever compared */
} Gate;

static PyObject *gate_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    Set *owner;
    Py_ssize_t max_misses;
    if (!PyArg_ParseTuple(arguments, "O!n", set_type, &owner, &max_misses))
        return NULL;
    Gate *self = (Gate *)PyType_GenericNew(type, arguments, keywords);
    bitsift_set *set = self ? idle_set(owner) : NULL;
    bitsift_status status =
        set ? bitsift_guard_create(set, (size_t)max_misses, &self->guard) : BITSIFT_OK;
    if (!set || status < 0) {
        Py_XDECREF((PyObject *)self);
        if (status == BITSIFT_ERROR_UNSUPPORTED)
            return raise_text(
                status, "a filter with a window would come to deny the database's keys", NULL);
        return set ? raise_status(status, NULL) : NULL;
    }
    self->owner = (Set *)Py_NewRef((PyObject *)owner);
    owner->guards++;
    return (PyObject *)self;
}

static PyObject *gate_close(PyObject *object, PyObject *unused) {
    (void)unused;
    Gate *self = (Gate *)object;
    if (self->loads)
        return PyErr_Format(PyExc_ValueError, "a lookup is still under way");
    bitsift_guard_free(self->guard);
    self->guard = NULL;
    if (self->owner)
        self->owner->guards--;
    Py_CLEAR(self->owner);
    return Py_NewRef(Py_None);
}

static void gate_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ((Gate *)self)->loads = 0; /* an event loop may have ended with lookups under way */
    Py_XDECREF(gate_close(self, NULL));
    PyObject_Free(self);
    Py_DECREF(type);
}

/* NULL with an exception. */
static bitsift_guard *idle_guard(Gate *self, bool changes_set) {
    Set *owner = self->owner;
    if (owner) {
        Py_INCREF((PyObject *)owner); /* another thread may close the guard meanwhile */
        bool is_idle = idle_set(owner) != NULL;
        if (changes_set)
            note_change(owner);
        Py_DECREF((PyObject *)owner);
        if (!is_idle)
            return NULL;
    }
    if (!self->guard)
        PyErr_SetString(PyExc_ValueError, "the guard is closed");
    return self->guard;
}

static PyObject *ticket_with_key(const bitsift_guard_ticket *ticket, bitsift_key key) {
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(sizeof *ticket + key.size));
    if (bytes) {
        memcpy(PyBytes_AsString(bytes), ticket, sizeof *ticket);
        memcpy(PyBytes_AsString(bytes) + sizeof *ticket, key.data, key.size);
    }
    return bytes;
}

/* Gives None for a key that is known to be missing. Otherwise it gives the library's ticket and the
 * key in one bytes object, which `end` must get. */
static PyObject *gate_begin(PyObject *object, PyObject *key_object) {
    Gate *self = (Gate *)object;
    struct key key;
    PyObject *result = NULL;
    if (read_key(key_object, true, &key) && idle_guard(self, false)) {
        /* 7, "7" and b"7" are one key to the library, but a database may have only one of them. */
        if (Py_TYPE(key_object) != self->key_type)
            bitsift_guard_forget(self->guard);
        self->key_type = Py_TYPE(key_object);
        bitsift_guard_ticket ticket;
        bitsift_status status =
            bitsift_guard_begin(self->guard, key.bytes.data, key.bytes.size, &ticket);
        if (status == BITSIFT_YES)
            result = ticket_with_key(&ticket, key.bytes);
        else
            result = none_or_error(status, NULL);
        self->loads += status == BITSIFT_YES && result;
    }
    Py_XDECREF(key.owner);
    return result;
}

/* Takes whether the database had the key, or None if this lookup did not learn that. */
static PyObject *gate_end(PyObject *object, PyObject *arguments) {
    Gate *self = (Gate *)object;
    PyObject *bytes, *was_found;
    bitsift_guard_ticket ticket;
    if (!PyArg_ParseTuple(arguments, "SO", &bytes, &was_found))
        return NULL;
    size_t size = (size_t)PyBytes_Size(bytes);
    if (!self->loads || size < sizeof ticket)
        return PyErr_Format(PyExc_ValueError, "no such lookup is under way");
    self->loads--;
    memcpy(&ticket, PyBytes_AsString(bytes), sizeof ticket);
    if (was_found != Py_None)
        bitsift_guard_end(self->guard, PyBytes_AsString(bytes) + sizeof ticket,
                          size - sizeof ticket, &ticket,
                          was_found == Py_True ? BITSIFT_YES : BITSIFT_NO);
    return Py_NewRef(Py_None);
}

static PyObject *change_key(PyObject *self, PyObject *object,
                            __typeof__(bitsift_guard_add) *change) {
    struct key key;
    bitsift_guard *guard = read_key(object, true, &key) ? idle_guard((Gate *)self, true) : NULL;
    PyObject *result = NULL;
    if (guard) {
        bitsift_status status = change(guard, key.bytes.data, key.bytes.size);
        result = status == BITSIFT_ERROR_UNSUPPORTED
                     ? raise_text(status, "a Bloom filter cannot remove keys; use layout=\"table\"",
                                  NULL)
                     : changed_or_error(((Gate *)self)->owner, status, object);
    }
    Py_XDECREF(key.owner);
    return result;
}

static PyObject *gate_add(PyObject *self, PyObject *key) {
    return change_key(self, key, bitsift_guard_add);
}

static PyObject *gate_remove(PyObject *self, PyObject *key) {
    return change_key(self, key, bitsift_guard_remove);
}

static PyObject *gate_forget(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Gate *)self, false);
    if (!guard)
        return NULL;
    bitsift_guard_forget(guard);
    return Py_NewRef(Py_None);
}

static PyObject *gate_counts(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Gate *)self, false);
    if (!guard)
        return NULL;
    bitsift_guard_counts counts = bitsift_guard_describe(guard);
    return Py_BuildValue("kkkk", counts.blocked, counts.remembered, counts.leaked, counts.found);
}

static PyMethodDef methods[] = {
    {"begin", gate_begin, METH_O, NULL},
    {"end", gate_end, METH_VARARGS, NULL},
    {"add", gate_add, METH_O, NULL},
    {"remove", gate_remove, METH_O, NULL},
    {"forget", gate_forget, METH_NOARGS, NULL},
    {"counts", gate_counts, METH_NOARGS, NULL},
    {"close", gate_close, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, gate_new}, {Py_tp_dealloc, gate_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec gate_spec = {"bitsift._native.Gate", sizeof(Gate), 0, Py_TPFLAGS_DEFAULT, slots};
