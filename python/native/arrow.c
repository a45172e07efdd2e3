/* A batch from an Arrow column, such as a Series of pandas or Polars. The keys are read where they
 * lie, with no Python object for a row.
 *
 * A column of any other type than those of arrow_values.h is declined, and so is iterated as any
 * iterable is.
 */
#include "arrow_values.h"

#include <inttypes.h>
#include <stdio.h>

/* ---- Gathering ---- */

struct reader {
    struct batch *batch;
    struct column column;
    char digits[BATCH_ROWS][UUID_TEXT_BYTES]; /* or of an integer */
};

static bitsift_key write_digits(struct reader *reader, size_t index, int64_t bits) {
    char *digits = reader->digits[index];
    int size = snprintf(digits, sizeof *reader->digits, "%" PRIu64, (uint64_t)bits);
    return (bitsift_key){digits, (size_t)size};
}

/* The library takes a number above INT64_MAX only as digits, and a batch has one form. */
static void turn_large_integers_to_digits(struct reader *reader) {
    struct batch *batch = reader->batch;
    bool has_large = false;
    for (size_t i = 0; i < batch->key_count; i++)
        has_large |= batch->ints[i] < 0;
    for (size_t i = 0; has_large && i < batch->key_count; i++)
        batch->keys[i] = write_digits(reader, i, batch->ints[i]);
    batch->holds_ints = !has_large;
}

static bool gather_row(struct reader *reader, const struct arrow_array *array, size_t at) {
    struct batch *batch = reader->batch;
    const struct type *values = reader->column.values;
    if (!find_value(&reader->column, &array, &at))
        return gather_null(batch);
    if (values->encoding == INTEGERS) {
        batch->ints[batch->key_count++] = integer_at(values, array, at);
        return true;
    }
    bitsift_key key = text_at(&reader->column, array, at);
    if (values->encoding == UUIDS)
        key = write_uuid(key, reader->digits[batch->key_count]);
    batch->keys[batch->key_count++] = key;
    return true;
}

static bool run_array(struct reader *reader, const struct arrow_array *array) {
    struct batch *batch = reader->batch;
    const struct type *values = reader->column.values;
    size_t at = (size_t)array->offset, end = at + (size_t)array->length;
    while (at < end) {
        bool is_sound = true;
        while (is_sound && at < end && gathered_rows(batch) < BATCH_ROWS)
            is_sound = gather_row(reader, array, at++);
        batch->holds_ints = values->encoding == INTEGERS;
        if (batch->holds_ints && !values->is_signed)
            turn_large_integers_to_digits(reader);
        if (!is_sound)
            return flush_and_fail(batch);
        if (!flush_batch(batch))
            return false;
    }
    return true;
}

/* ---- The two ways in which a column is handed over ---- */

/* Polars passes the addresses of its objects as binary of their width. */
static bool holds_keys(const struct arrow_schema *schema, struct column *column) {
    return read_schema(schema, column) &&
           (column->indexes || column->fixed_width != sizeof(PyObject *));
}

/* A producer may need the GIL for other threads of its own. */
static int take_next_array(struct arrow_stream *stream, struct arrow_array *array) {
    PyThreadState *thread = PyEval_SaveThread();
    int error = stream->get_next(stream, array);
    PyEval_RestoreThread(thread);
    return error;
}

static enum outcome raise_stream_error(struct arrow_stream *stream, int error) {
    const char *message = stream->get_last_error(stream);
    PyErr_Format(PyExc_OSError, "cannot read the column: %s", message ? message : strerror(error));
    return FAILED;
}

static enum outcome run_stream(struct reader *reader, PyObject *capsule) {
    struct arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!stream)
        return FAILED;
    struct arrow_schema schema;
    int error = stream->get_schema(stream, &schema);
    if (error)
        return raise_stream_error(stream, error);
    bool is_of_keys = holds_keys(&schema, &reader->column);
    schema.release(&schema);
    if (!is_of_keys)
        return DECLINED;
    for (;;) {
        struct arrow_array array;
        error = take_next_array(stream, &array);
        if (error)
            return raise_stream_error(stream, error);
        if (!array.release)
            return DONE;
        bool is_sound = run_array(reader, &array);
        KEEPING_EXCEPTION(array.release(&array));
        if (!is_sound)
            return FAILED;
    }
}

static enum outcome run_pair(struct reader *reader, PyObject *capsules) {
    PyObject *of_schema, *of_array;
    if (!PyArg_ParseTuple(capsules, "OO", &of_schema, &of_array))
        return FAILED;
    const struct arrow_schema *schema = PyCapsule_GetPointer(of_schema, "arrow_schema");
    const struct arrow_array *array = schema ? PyCapsule_GetPointer(of_array, "arrow_array") : NULL;
    if (!array)
        return FAILED;
    if (!holds_keys(schema, &reader->column))
        return DECLINED;
    return run_array(reader, array) ? DONE : FAILED;
}

enum outcome run_arrow_column(struct batch *batch, PyObject *keys) {
    static const char as_pair[] = "__arrow_c_array__", as_stream[] = "__arrow_c_stream__";
    if (PyList_CheckExact(keys))
        return DECLINED; /* a short list should not pay for two failed searches */
    bool is_pair = PyObject_HasAttrString(keys, as_pair);
    if (!is_pair && !PyObject_HasAttrString(keys, as_stream))
        return DECLINED;
    /* The capsules release what they hold. pandas cannot make them without pyarrow, or for a mix
     * of types, but its rows may still be keys. */
    PyObject *capsules = PyObject_CallMethod(keys, is_pair ? as_pair : as_stream, NULL);
    if (!capsules && !PyErr_ExceptionMatches(PyExc_Exception))
        return FAILED;
    if (!capsules) {
        PyErr_Clear();
        return DECLINED;
    }
    struct reader *reader = PyMem_Malloc(sizeof *reader);
    enum outcome outcome = FAILED;
    if (reader) {
        reader->batch = batch;
        outcome = is_pair ? run_pair(reader, capsules) : run_stream(reader, capsules);
    } else {
        PyErr_NoMemory();
    }
    PyMem_Free(reader);
    KEEPING_EXCEPTION(Py_DECREF(capsules));
    return outcome;
}
