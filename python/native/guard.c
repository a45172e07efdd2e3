/* The library's guard. The GIL is held throughout, except as the loader lets go of it. */
#include "native.h"

typedef struct {
    PyObject ob_base;
    Set *owner; /* NULL once it is closed */
    bitsift_guard *guard;
    Py_ssize_t loads; /* under way */
} Guard;

static PyObject *guard_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    Set *owner;
    Py_ssize_t max_misses;
    if (!PyArg_ParseTuple(arguments, "O!n", set_type, &owner, &max_misses))
        return NULL;
    Guard *self = (Guard *)PyType_GenericNew(type, arguments, keywords);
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

static PyObject *guard_close(PyObject *object, PyObject *unused) {
    (void)unused;
    Guard *self = (Guard *)object;
    if (self->loads)
        return PyErr_Format(PyExc_ValueError, "a lookup is still under way");
    bitsift_guard_free(self->guard);
    self->guard = NULL;
    if (self->owner)
        self->owner->guards--;
    Py_CLEAR(self->owner);
    return Py_NewRef(Py_None);
}

static void guard_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    Py_XDECREF(guard_close(self, NULL));
    PyObject_Free(self);
    Py_DECREF(type);
}

/* For a call that is about to add or remove a key, give that. NULL with an exception. */
static bitsift_guard *idle_guard(Guard *self, const struct key *changed) {
    Set *owner = self->owner;
    if (owner) {
        Py_INCREF((PyObject *)owner); /* another thread may close the guard meanwhile */
        bool is_idle = (!changed || screen_key(owner, changed)) && idle_set(owner);
        if (changed)
            note_change(owner);
        Py_DECREF((PyObject *)owner);
        if (!is_idle)
            return NULL;
    }
    if (!self->guard)
        PyErr_SetString(PyExc_ValueError, "the guard is closed");
    return self->guard;
}

struct loading {
    PyObject *load, *key, *value;
};

static bitsift_status call_loader(void *context, bitsift_key key) {
    (void)key;
    struct loading *loading = context;
    loading->value = PyObject_CallFunctionObjArgs(loading->load, loading->key, NULL);
    return !loading->value ? BITSIFT_ERROR_IO : loading->value != Py_None;
}

static PyObject *guard_get(PyObject *object, PyObject *arguments) {
    Guard *self = (Guard *)object;
    struct loading loading = {0};
    struct key key;
    if (!PyArg_ParseTuple(arguments, "OO", &loading.key, &loading.load))
        return NULL;
    if (read_key(loading.key, true, &key) && idle_guard(self, NULL)) {
        self->loads++;
        bitsift_status status =
            bitsift_guard_get(self->guard, key.bytes.data, key.bytes.size, call_loader, &loading);
        self->loads--;
        if (!loading.value && !PyErr_Occurred())
            loading.value = none_or_error(status, NULL);
    }
    Py_XDECREF(key.owner);
    return loading.value;
}

static PyObject *change_key(PyObject *self, PyObject *object,
                            __typeof__(bitsift_guard_add) *change) {
    struct key key;
    bitsift_guard *guard = read_key(object, true, &key) ? idle_guard((Guard *)self, &key) : NULL;
    PyObject *result =
        guard ? bool_or_error(change(guard, key.bytes.data, key.bytes.size), object) : NULL;
    Py_XDECREF(key.owner);
    return result;
}

static PyObject *guard_add(PyObject *self, PyObject *key) {
    return change_key(self, key, bitsift_guard_add);
}

static PyObject *guard_remove(PyObject *self, PyObject *key) {
    return change_key(self, key, bitsift_guard_remove);
}

static PyObject *guard_forget(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Guard *)self, NULL);
    if (!guard)
        return NULL;
    bitsift_guard_forget(guard);
    return Py_NewRef(Py_None);
}

static PyObject *guard_counts(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Guard *)self, NULL);
    if (!guard)
        return NULL;
    bitsift_guard_counts counts = bitsift_guard_describe(guard);
    return Py_BuildValue("kkkk", counts.blocked, counts.remembered, counts.leaked, counts.found);
}

static PyMethodDef methods[] = {
    {"get", guard_get, METH_VARARGS, NULL},
    {"add", guard_add, METH_O, NULL},
    {"remove", guard_remove, METH_O, NULL},
    {"forget", guard_forget, METH_NOARGS, NULL},
    {"counts", guard_counts, METH_NOARGS, NULL},
    {"close", guard_close, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, guard_new}, {Py_tp_dealloc, guard_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec guard_spec = {"bitsift._native.Guard", sizeof(Guard), 0, Py_TPFLAGS_DEFAULT, slots};
