/* The library's guard, as the gate that bitsift._gates describes. It keeps the GIL, except while it
 * changes a file or ends a rebuild. */
#include "native.h"

#include <errno.h>
#include <string.h>

typedef struct {
    PyObject ob_base;
    Set *owner; /* NULL once it is closed */
    bitsift_guard *guard;
    Py_ssize_t tasks;       /* the lookups, changes and rebuilds that are under way */
    PyTypeObject *key_type; /* of the latest lookup; only ever compared */
    bitsift_status doubt;   /* as last reported */
} Gate;

static const char copy_after_fork[] =
    "this process was forked, and has only a copy of the guard's set, so the others would deny the "
    "key; give the guard a saved set that is open for reading, or a filter in a server";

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
            return raise_text(status,
                              "a filter with a window, or one that compares texts, would come to "
                              "deny the database's keys",
                              NULL);
        return set ? raise_status(status, NULL) : NULL;
    }
    self->owner = (Set *)Py_NewRef((PyObject *)owner);
    owner->guards++;
    return (PyObject *)self;
}

static PyObject *gate_close(PyObject *object, PyObject *unused) {
    (void)unused;
    Gate *self = (Gate *)object;
    if (self->tasks)
        return PyErr_Format(PyExc_ValueError, "a lookup, insert or rebuild is still under way");
    bitsift_guard_free(self->guard);
    self->guard = NULL;
    if (self->owner)
        self->owner->guards--;
    Py_CLEAR(self->owner);
    return Py_NewRef(Py_None);
}

static void gate_dealloc(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ((Gate *)self)->tasks = 0; /* an event loop may have ended with some under way */
    Py_XDECREF(gate_close(self, NULL));
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

/* NULL with an exception. */
static bitsift_guard *idle_guard(Gate *self) {
    Set *owner = self->owner;
    if (owner) {
        Py_INCREF((PyObject *)owner); /* another thread may close the guard meanwhile */
        bool is_idle = idle_set(owner) != NULL;
        Py_DECREF((PyObject *)owner);
        if (!is_idle)
            return NULL;
    }
    if (!self->guard)
        PyErr_SetString(PyExc_ValueError, "the guard is closed");
    return self->guard;
}

/* ---- Lookups ---- */

static const char *text_for_doubt(bitsift_status doubt) {
    if (doubt == BITSIFT_ERROR_IO && errno)
        return strerror(errno);
    if (doubt == BITSIFT_ERROR_MISMATCH)
        return "the file was replaced, and may lack keys until it is rebuilt";
    if (doubt == BITSIFT_ERROR_FORKED)
        return "this process has only a copy, and the one that forked it has inserted keys since";
    return bitsift_status_text(doubt);
}

/* Calls the subclass's `report_doubt` when the cause changes. False with an exception. */
static bool report_doubt(Gate *self) {
    errno = 0; /* it stays so if the failure is an earlier one */
    bitsift_status doubt = bitsift_guard_doubt(self->guard, NULL);
    bool is_news = doubt < 0 && doubt != self->doubt;
    self->doubt = doubt;
    if (!is_news)
        return true;
    PyObject *path = self->owner->path ? self->owner->path : Py_None;
    PyObject *result =
        PyObject_CallMethod((PyObject *)self, "report_doubt", "Os", path, text_for_doubt(doubt));
    Py_XDECREF(result);
    return result != NULL;
}

/* Gives the library's ticket and the key in one bytes object, which `end` must get. */
static PyObject *begin_query(Gate *self, const bitsift_guard_ticket *ticket, bitsift_key key) {
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(sizeof *ticket + key.size));
    if (!bytes)
        return NULL;
    memcpy(PyBytes_AsString(bytes), ticket, sizeof *ticket);
    memcpy(PyBytes_AsString(bytes) + sizeof *ticket, key.data, key.size);
    self->tasks++;
    if (ticket->may_remember || report_doubt(self))
        return bytes;
    self->tasks--;
    Py_DECREF(bytes);
    return NULL;
}

/* Gives None for a key that is known to be missing. */
static PyObject *screen(Gate *self, bitsift_key key, const bitsift_key *spelling,
                        PyTypeObject *type) {
    if (!idle_guard(self))
        return NULL;
    /* 7, "7" and b"7" are one key to the library, but a database may have only one of them. */
    if (type != self->key_type)
        bitsift_guard_forget(self->guard);
    self->key_type = type;
    bitsift_guard_ticket ticket;
    if (bitsift_guard_begin_as(self->guard, key.data, key.size, spelling, &ticket) == BITSIFT_NO)
        return Py_NewRef(Py_None);
    return begin_query(self, &ticket, spelling ? *spelling : key);
}

static PyObject *gate_begin(PyObject *self, PyObject *object) {
    struct key key;
    PyObject *result = read_key(object, true, &key)
                           ? screen((Gate *)self, key.bytes, &key.bytes, Py_TYPE(object))
                           : NULL;
    Py_XDECREF(key.owner);
    return result;
}

static PyObject *gate_begin_as(PyObject *self, PyObject *arguments) {
    PyObject *object, *asked, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "OO", &object, &asked))
        return NULL;
    struct key key, spelling = {0};
    bool is_spelled = asked != Py_None;
    if (read_key(object, true, &key) && (!is_spelled || read_key(asked, true, &spelling)))
        result =
            screen((Gate *)self, key.bytes, is_spelled ? &spelling.bytes : NULL, Py_TYPE(asked));
    Py_XDECREF(key.owner);
    Py_XDECREF(spelling.owner);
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
    if (!self->tasks || size < sizeof ticket)
        return PyErr_Format(PyExc_ValueError, "no such lookup is under way");
    self->tasks--;
    memcpy(&ticket, PyBytes_AsString(bytes), sizeof ticket);
    if (was_found != Py_None)
        bitsift_guard_end(self->guard, PyBytes_AsString(bytes) + sizeof ticket,
                          size - sizeof ticket, &ticket,
                          was_found == Py_True ? BITSIFT_YES : BITSIFT_NO);
    return Py_NewRef(Py_None);
}

static PyObject *gate_forget(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Gate *)self);
    if (!guard)
        return NULL;
    bitsift_guard_forget(guard);
    return Py_NewRef(Py_None);
}

static PyObject *gate_counts(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Gate *)self);
    if (!guard)
        return NULL;
    bitsift_guard_counts counts = bitsift_guard_describe(guard);
    uint64_t unchecked;
    bitsift_guard_doubt(guard, &unchecked);
    return Py_BuildValue("kkkkk", counts.blocked, counts.remembered, counts.leaked, counts.found,
                         unchecked);
}

static PyObject *gate_is_whole(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_guard *guard = idle_guard((Gate *)self);
    return guard ? PyBool_FromLong(bitsift_guard_doubt(guard, NULL) == BITSIFT_OK) : NULL;
}

/* ---- Changes ---- */

struct change {
    enum { BEGIN_INSERT, ADD, REMOVE } kind;
    const bitsift_key *keys;
    size_t count;
    bitsift_guard_insert *insert;
    bitsift_status status;
};

static void run_change(bitsift_guard *guard, struct change *change) {
    const bitsift_key *keys = change->keys;
    if (change->kind == BEGIN_INSERT)
        change->status = bitsift_guard_begin_insert(guard, keys, change->count, &change->insert);
    else if (change->kind == ADD)
        change->status = bitsift_guard_add(guard, keys->data, keys->size);
    else
        change->status = bitsift_guard_remove(guard, keys->data, keys->size);
}

/* False with an exception. */
static bool try_change(Gate *self, struct change *change) {
    Set *owner = self->owner;
    if (!owner->path) {
        run_change(self->guard, change);
    } else if (owner->is_read_only) {
        /* The library opens the file anew, so lookups need not wait for its lock. */
        PyThreadState *thread = PyEval_SaveThread();
        run_change(self->guard, change);
        PyEval_RestoreThread(thread);
    } else if (take_turn_at_set(owner, NULL)) {
        WITHOUT_GIL(owner, CHANGES, NULL, run_change(self->guard, change));
    }
    return !PyErr_Occurred();
}

/* False with an exception, but not for the change's own failure. */
static bool make_change(Gate *self, struct change *change) {
    if (!idle_guard(self))
        return false;
    self->tasks++;
    bool was_tried = try_change(self, change);
    /* A signal ends a wait for the file's lock. Unless its handler raises, the wait goes on. */
    while (was_tried && change->status == BITSIFT_ERROR_IO && errno == EINTR)
        was_tried = PyErr_CheckSignals() == 0 && try_change(self, change);
    self->tasks--;
    return was_tried;
}

static PyObject *result_of_change(const Gate *self, bitsift_status status, PyObject *key) {
    if (status == BITSIFT_ERROR_FORKED)
        return raise_text(status, copy_after_fork, NULL);
    if (status == BITSIFT_ERROR_UNSUPPORTED)
        return raise_text(status, "a Bloom filter cannot remove keys; use layout=\"table\"", NULL);
    if (status == BITSIFT_ERROR_IO || !key)
        return bool_or_error(status, self->owner->path);
    return changed_or_error(self->owner, status, key);
}

static PyObject *change_key(PyObject *self, PyObject *object, struct change change) {
    struct key key;
    change.keys = &key.bytes;
    PyObject *result = read_key(object, true, &key) && make_change((Gate *)self, &change)
                           ? result_of_change((Gate *)self, change.status, object)
                           : NULL;
    Py_XDECREF(key.owner);
    return result;
}

static PyObject *gate_add(PyObject *self, PyObject *key) {
    return change_key(self, key, (struct change){.kind = ADD});
}

static PyObject *gate_remove(PyObject *self, PyObject *key) {
    return change_key(self, key, (struct change){.kind = REMOVE});
}

/* False with an exception. */
static bool view_all(PyObject *tuple, bitsift_key *keys, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        char *data;
        Py_ssize_t size;
        if (PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &data, &size) < 0)
            return false;
        keys[i] = (bitsift_key){data, (size_t)size};
    }
    return true;
}

/* Takes a tuple of bytes, and gives a number that `end_insert` must get once. */
static PyObject *gate_begin_insert(PyObject *object, PyObject *tuple) {
    Gate *self = (Gate *)object;
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count < 0)
        return NULL;
    bitsift_key *keys = PyMem_Calloc((size_t)count, sizeof *keys);
    if (!keys)
        return PyErr_NoMemory();
    struct change change = {.kind = BEGIN_INSERT, .keys = keys, .count = (size_t)count};
    PyObject *result = NULL;
    if (view_all(tuple, keys, count) && make_change(self, &change)) {
        self->tasks += change.status == BITSIFT_OK;
        PyObject *only_key = count == 1 ? PyTuple_GetItem(tuple, 0) : NULL;
        result = change.status < 0 ? result_of_change(self, change.status, only_key)
                                   : PyLong_FromVoidPtr(change.insert);
    }
    PyMem_Free(keys);
    return result;
}

static PyObject *gate_end_insert(PyObject *object, PyObject *insert) {
    Gate *self = (Gate *)object;
    bitsift_guard_end_insert(self->guard, PyLong_AsVoidPtr(insert));
    self->tasks--;
    return Py_NewRef(Py_None);
}

/* ---- Rebuilding ---- */

/* Gives the mark, whether all recent inserts are known, and whether the set has a file. */
static PyObject *gate_open_rebuild(PyObject *object, PyObject *unused) {
    (void)unused;
    Gate *self = (Gate *)object;
    if (!idle_guard(self))
        return NULL;
    uint64_t mark;
    bool has_all_inserts = bitsift_guard_begin_rebuild(self->guard, &mark);
    self->tasks++;
    return Py_BuildValue("kNN", mark, PyBool_FromLong(has_all_inserts),
                         PyBool_FromLong(self->owner->path != NULL));
}

/* Takes the mark, and a draft or None. The draft and the set trade their contents. */
static PyObject *gate_close_rebuild(PyObject *object, PyObject *arguments) {
    Gate *self = (Gate *)object;
    Set *owner = self->owner, *draft;
    unsigned long mark;
    if (!PyArg_ParseTuple(arguments, "kO", &mark, &draft))
        return NULL;
    bitsift_status status;
    if ((PyObject *)draft == Py_None || !take_turn_at_set(owner, draft)) {
        bitsift_guard_end_rebuild(self->guard, mark, NULL);
        self->tasks--;
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    WITHOUT_GIL(owner, CHANGES, NULL,
                status = bitsift_guard_end_rebuild(self->guard, mark, draft->set));
    self->tasks--;
    if (status == BITSIFT_ERROR_FORKED)
        return raise_text(status, copy_after_fork, NULL);
    if (status == BITSIFT_ERROR_MISMATCH)
        return PyErr_Format(PyExc_RuntimeError, "the set was changed during the rebuild, and not "
                                                "through a guard, or an add failed");
    if (status == BITSIFT_OK) {
        bitsift_set *old = owner->set;
        owner->set = draft->set;
        draft->set = old;
    }
    return none_or_error(status, owner->path);
}

static PyMethodDef methods[] = {
    {"begin", gate_begin, METH_O, NULL},
    {"begin_as", gate_begin_as, METH_VARARGS, NULL},
    {"end", gate_end, METH_VARARGS, NULL},
    {"forget", gate_forget, METH_NOARGS, NULL},
    {"counts", gate_counts, METH_NOARGS, NULL},
    {"is_whole", gate_is_whole, METH_NOARGS, NULL},
    {"add", gate_add, METH_O, NULL},
    {"remove", gate_remove, METH_O, NULL},
    {"begin_insert", gate_begin_insert, METH_O, NULL},
    {"end_insert", gate_end_insert, METH_O, NULL},
    {"open_rebuild", gate_open_rebuild, METH_NOARGS, NULL},
    {"close_rebuild", gate_close_rebuild, METH_VARARGS, NULL},
    {"close", gate_close, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, gate_new}, {Py_tp_dealloc, gate_dealloc}, {Py_tp_methods, methods}, {0}};

PyType_Spec gate_spec = {"bitsift._native.Gate", sizeof(Gate), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
