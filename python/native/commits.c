/* What becomes of a writer's changes. As with a file, they are kept unless the user says otherwise:
 * closing a set and dropping it both commit. */
#include "native.h"

#include <errno.h>
#include <string.h>

/* A forked child cannot commit. It is told so only if it has changes of its own to lose. */
static bool owes_commit(const Set *self) {
    return self->set && self->path && !self->is_read_only &&
           (self->open_depth == fork_depth || self->change_depth == fork_depth);
}

/* The set must be idle. */
static bitsift_status commit(Set *self) {
    bitsift_status status;
    WITHOUT_GIL(self, CHANGES, NULL, status = bitsift_commit(self->set));
    return status;
}

PyObject *set_commit(PyObject *object, PyObject *unused) {
    (void)unused;
    Set *self = (Set *)object;
    return take_turn_at_set(self, NULL) ? none_or_error(commit(self), self->path) : NULL;
}

/* The set must be idle. */
static PyObject *roll_back(Set *self) {
    bitsift_status status;
    WITHOUT_GIL(self, CHANGES, NULL, status = bitsift_rollback(self->set));
    self->change_depth = self->open_depth;
    return none_or_error(status, self->path);
}

PyObject *set_rollback(PyObject *object, PyObject *unused) {
    (void)unused;
    Set *self = (Set *)object;
    if (!take_turn_at_set(self, NULL))
        return NULL;
    if (!self->path)
        return PyErr_Format(PyExc_ValueError, "only a set from open() has a commit to go back to");
    return roll_back(self);
}

/* The set is closed even if the commit fails, so that its lock is not left behind. */
PyObject *set_close(PyObject *object, PyObject *commits) {
    Set *self = (Set *)object;
    if (!wait_for_turn(self, NULL))
        return NULL;
    /* The set stays open for its guard, and no error hides the one that ended the block. */
    if (self->guards && commits != Py_True)
        return owes_commit(self) ? roll_back(self) : Py_NewRef(Py_None);
    bitsift_status status = commits == Py_True && owes_commit(self) ? commit(self) : BITSIFT_OK;
    if (self->guards && status == BITSIFT_OK)
        return PyErr_Format(PyExc_ValueError, "a Guard still uses the set; close that first");
    if (!self->guards) {
        int cause = errno;
        bitsift_free(self->set);
        self->set = NULL;
        self->is_lost = false;
        errno = cause;
    }
    return none_or_error(status, self->path);
}

/* The message is made here, as the package's modules may be gone when the interpreter ends. */
void commit_or_report(Set *self) {
    bitsift_status status = owes_commit(self) ? commit(self) : BITSIFT_OK;
    if (status == BITSIFT_OK || self->has_reported_loss)
        return;
    self->has_reported_loss = true;
    const char *cause = status == BITSIFT_ERROR_IO ? strerror(errno) : bitsift_status_text(status);
    KEEPING_EXCEPTION({
        PyErr_Format(PyExc_OSError, "cannot commit %R, so its latest changes are lost: %s",
                     self->path, cause);
        PyErr_WriteUnraisable(self->path);
    });
}

PyObject *set_commit_or_report(PyObject *self, PyObject *unused) {
    (void)unused;
    if (!wait_for_turn((Set *)self, NULL))
        return NULL;
    commit_or_report((Set *)self);
    return Py_NewRef(Py_None);
}
