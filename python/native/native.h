/* The extension's core: the library's calls on one type. The classes that users see are built on it
 * in Python. */
#ifndef NATIVE_H
#define NATIVE_H

/* A wheel built on any Python must run on 3.11, and two things in later headers do not. From 3.13,
 * a '#' in a format needs the newer interpreter, so none is used. In 3.12, these macros return
 * their object without a reference, which only that version and later can spare. */
#define Py_LIMITED_API 0x030b0000
#include <Python.h>
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#undef Py_RETURN_RICHCOMPARE

#include "bitsift.h"

/* The GIL guards the set, so that one key costs no lock. A call that lets go of the GIL marks the
 * set as busy, and every other call first waits for that to end. */
typedef struct {
    PyObject ob_base;
    bitsift_set *set; /* NULL until it is made, and once it is closed */
    bool is_busy, is_read_only;
    Py_ssize_t guards;
    PyThread_type_lock lock; /* held while busy */
} Set;

extern PyTypeObject *set_type;

void wait_while_busy(Set *self);

/* The set, usable until Python code next runs; or NULL, with an exception. */
static inline bitsift_set *idle_set(Set *self) {
    if (self->is_busy)
        wait_while_busy(self);
    if (!self->set)
        PyErr_SetString(PyExc_ValueError, "the set is closed");
    return self->set;
}

/* Around work without the GIL, on one or two idle sets. They keep errno. */
PyThreadState *begin_work(Set *self, Set *other);
void end_work(PyThreadState *thread, Set *self, Set *other);

#define WITHOUT_GIL(self, other, work)                                                             \
    do {                                                                                           \
        PyThreadState *thread_ = begin_work(self, other);                                          \
        work;                                                                                      \
        end_work(thread_, self, other);                                                            \
    } while (0)

/* Each raises for an error and returns NULL; `subject` is a key or a path, or NULL. */
PyObject *raise_status(bitsift_status status, PyObject *subject);
PyObject *none_or_error(bitsift_status status, PyObject *subject);
PyObject *bool_or_error(bitsift_status status, PyObject *subject);

/* ---- keys.c ---- */

struct key {
    bool is_int;
    int64_t value;
    bitsift_key bytes;
    PyObject *owner; /* a new reference, unless the bytes lie in the object given */
};

/* With `wants_bytes`, an integer becomes its digits. False with an exception. */
bool read_key(PyObject *object, bool wants_bytes, struct key *key);

int set_contains(PyObject *self, PyObject *key);

typedef PyObject *method(PyObject *self, PyObject *arguments);
method set_add, set_edit_allowlist, set_list_allowed;
/* batch.c */
method set_run_batch;
/* storage.c */
method set_create, set_open, set_load, set_dump, set_save, set_commit, set_refresh;
/* bitmap.c */
method bitmap_discard, bitmap_edit_range, bitmap_combine, bitmap_query, bitmap_list;
/* guard.c */
extern PyType_Spec guard_spec;

/* Waits until both are idle at once. False with an exception. */
bool idle_pair(Set *self, Set *other);

#endif
