/* The calls that only a bitmap has. */
#include "native.h"

/* NULL with an exception. */
static bitsift_bitmap *idle_bitmap(PyObject *object, bool will_change) {
    Set *self = (Set *)object;
    bitsift_set *set = idle_set(self);
    if (!set)
        return NULL;
    if (will_change)
        note_change(self);
    if (bitsift_bitmap_of(set) && !(will_change && self->is_read_only))
        return bitsift_bitmap_of(set);
    raise_status(bitsift_bitmap_of(set) ? BITSIFT_ERROR_READ_ONLY : BITSIFT_ERROR_UNSUPPORTED,
                 NULL);
    return NULL;
}

PyObject *bitmap_edit_range(PyObject *self, PyObject *arguments) {
    int adds;
    uint64_t from, to;
    bitsift_bitmap *bitmap =
        PyArg_ParseTuple(arguments, "pkk", &adds, &from, &to) ? idle_bitmap(self, true) : NULL;
    if (!bitmap)
        return NULL;
    if (adds)
        return none_or_error(bitsift_bitmap_set_range(bitmap, from, to), NULL);
    return none_or_error(bitsift_bitmap_clear_range(bitmap, from, to), NULL);
}

/* Returns the size of the result, which it keeps only if asked. */
PyObject *bitmap_combine(PyObject *self, PyObject *arguments) {
    int operation, keeps;
    PyObject *other;
    if (!PyArg_ParseTuple(arguments, "iO!p", &operation, set_type, &other, &keeps) ||
        !take_turn_at_set((Set *)self, (Set *)other))
        return NULL;
    bitsift_bitmap *ours = idle_bitmap(self, keeps),
                   *theirs = ours ? idle_bitmap(other, false) : NULL;
    if (!theirs)
        return NULL;
    uint64_t count = 0;
    bitsift_status status = BITSIFT_OK;
    if (keeps)
        WITHOUT_GIL((Set *)self, CHANGES, (Set *)other,
                    status =
                        bitsift_bitmap_combine(ours, (bitsift_operation)operation, theirs, &count));
    else
        WITHOUT_GIL((Set *)self, READS, (Set *)other,
                    count =
                        bitsift_bitmap_combined_count(ours, (bitsift_operation)operation, theirs));
    return status < 0 ? raise_status(status, NULL) : PyLong_FromUnsignedLong(count);
}

PyObject *bitmap_query(PyObject *self, PyObject *arguments) {
    int selects;
    uint64_t number;
    bitsift_bitmap *bitmap =
        PyArg_ParseTuple(arguments, "pk", &selects, &number) ? idle_bitmap(self, false) : NULL;
    return bitmap ? PyLong_FromLong((long)(selects ? bitsift_bitmap_select
                                                   : bitsift_bitmap_rank)(bitmap, number))
                  : NULL;
}

/* The next values from one on, as the bytes of an array of uint64_t. */
PyObject *bitmap_list(PyObject *self, PyObject *arguments) {
    uint64_t from, values[1024];
    bitsift_bitmap *bitmap =
        PyArg_ParseTuple(arguments, "k", &from) ? idle_bitmap(self, false) : NULL;
    if (!bitmap)
        return NULL;
    size_t count = bitsift_bitmap_list(bitmap, from, values, sizeof values / sizeof *values);
    return PyBytes_FromStringAndSize((const char *)values, (Py_ssize_t)(count * sizeof *values));
}

PyObject *bitmap_compact(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_bitmap *bitmap = take_turn_at_set((Set *)self, NULL) ? idle_bitmap(self, false) : NULL;
    if (!bitmap)
        return NULL;
    bitsift_status status;
    WITHOUT_GIL((Set *)self, CHANGES, NULL, status = bitsift_bitmap_compact(bitmap));
    return none_or_error(status, NULL);
}
