/* The time of a set with a window. It comes from the system's clock before each call, until the
 * user gives one. */
#include "native.h"

#include <time.h>

void read_clock(Set *self) {
    if (self->has_given_time)
        return;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t milliseconds = (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
    self->reads_clock = bitsift_tell_time(self->set, milliseconds) == BITSIFT_YES;
}

/* Takes milliseconds, or None for the system's clock. */
PyObject *set_tell_time(PyObject *object, PyObject *time) {
    Set *self = (Set *)object;
    uint64_t milliseconds = time == Py_None ? 0 : PyLong_AsUnsignedLongLong(time);
    if (PyErr_Occurred() || !idle_set(self))
        return NULL;
    self->has_given_time = time != Py_None;
    self->reads_clock = !self->has_given_time;
    return none_or_error(bitsift_tell_time(self->set, milliseconds), NULL);
}

PyObject *set_expire(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_set *set = idle_set((Set *)self);
    if (!set)
        return NULL;
    note_change((Set *)self);
    return bool_or_error(bitsift_expire(set), NULL);
}

/* Gives the seconds, or None. */
PyObject *parse_age(PyObject *module, PyObject *text) {
    (void)module;
    Py_ssize_t size;
    const char *age = PyUnicode_AsUTF8AndSize(text, &size);
    uint64_t seconds;
    if (!age)
        return NULL;
    if (bitsift_parse_age(age, (size_t)size, &seconds) < 0)
        return Py_NewRef(Py_None);
    return PyLong_FromUnsignedLongLong(seconds);
}
