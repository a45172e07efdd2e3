/* The engine's Parquet library. Each call goes on to bitsift._parquet, which has pyarrow. */
#include "jobs.h"

#include "arrow_json.h"

#include <stdlib.h>

/* A reader or a writer. */
struct handle {
    const struct job *job;
    PyObject *object;
    struct json json;
};

/* With the GIL. It takes over the arguments, which are a tuple or NULL. NULL on failure, of which
 * the job then knows. */
static PyObject *call(const struct job *job, PyObject *object, const char *action,
                      PyObject *arguments) {
    PyObject *result = PyObject_CallFunction(job->call_parquet, "OsN", object, action, arguments);
    if (!result)
        PyErr_WriteUnraisable(job->call_parquet);
    if (result == Py_False)
        Py_CLEAR(result);
    return result;
}

static bool call_for_effect(const struct handle *handle, const char *action, PyObject *arguments) {
    PyObject *result = call(handle->job, handle->object, action, arguments);
    Py_XDECREF(result);
    return result != NULL;
}

static PyObject *bytes_of(const void *bytes, size_t size) {
    return PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
}

/* Takes over the item. The list is NULL from the first failure on. */
static void add_item(PyObject **list, PyObject *item) {
    if (*list && (!item || PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static void *open_handle(const struct job *job, const char *action, PyObject *arguments) {
    PyObject *object = call(job, Py_None, action, arguments);
    struct handle *handle = object ? calloc(1, sizeof *handle) : NULL;
    if (handle)
        *handle = (struct handle){.job = job, .object = object};
    else
        Py_XDECREF(object);
    return handle;
}

static void close_handle(void *context) {
    struct handle *handle = context;
    PyGILState_STATE state = PyGILState_Ensure();
    call_for_effect(handle, "close", PyTuple_New(0));
    Py_DECREF(handle->object);
    PyGILState_Release(state);
    free(handle->json.bytes);
    free(handle);
}

/* ---- Reading ---- */

static void *open_reader(void *job, const char *path, const struct field_path *fields,
                         size_t field_count) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < field_count; i++)
        add_item(&list, Py_BuildValue("Ni", bytes_of(fields[i].names, fields[i].size),
                                      fields[i].is_optional));
    void *handle = open_handle(job, "open_reader", Py_BuildValue("yN", path, list));
    PyGILState_Release(state);
    return handle;
}

static bool convert(struct handle *handle, PyObject *of_schema, PyObject *of_array) {
    const struct arrow_schema *schema = PyCapsule_GetPointer(of_schema, "arrow_schema");
    const struct arrow_array *array = schema ? PyCapsule_GetPointer(of_array, "arrow_array") : NULL;
    if (!array)
        return false;
    PyThreadState *thread = PyEval_SaveThread();
    write_json_lines(schema, array, &handle->json);
    PyEval_RestoreThread(thread);
    return !handle->json.state ||
           call_for_effect(handle, "refuse",
                           Py_BuildValue("(i)", handle->json.state == JSON_LACKS_MEMORY));
}

static bool read_rows(void *context, struct json_rows *rows) {
    struct handle *handle = context;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = call(handle->job, handle->object, "read", PyTuple_New(0));
    PyObject *of_schema = NULL, *of_array = NULL;
    unsigned long long bytes_read = 0;
    handle->json.size = 0;
    bool is_sound = result &&
                    PyArg_ParseTuple(result, "K|OO", &bytes_read, &of_schema, &of_array) &&
                    (!of_array || convert(handle, of_schema, of_array));
    if (PyErr_Occurred())
        PyErr_WriteUnraisable(handle->object);
    Py_XDECREF(result);
    PyGILState_Release(state);
    *rows = (struct json_rows){handle->json.bytes, handle->json.size, bytes_read};
    return is_sound;
}

/* ---- Writing ---- */

static void *open_writer(void *job, int fd, const char *const *inputs, size_t input_count) {
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < input_count; i++)
        add_item(&list, PyBytes_FromString(inputs[i]));
    void *handle = open_handle(job, "open_writer", Py_BuildValue("iN", fd, list));
    PyGILState_Release(state);
    return handle;
}

static bool write_rows(void *handle, const struct chosen_rows *rows) {
    PyGILState_STATE state = PyGILState_Ensure();
    bool is_written = call_for_effect(
        handle, "write",
        Py_BuildValue("yNNNN", rows->input, bytes_of(rows->fates, rows->count),
                      bytes_of(rows->field.names, rows->field.size),
                      bytes_of(rows->offsets, (rows->rewritten_count + 1) * sizeof(int64_t)),
                      bytes_of(rows->texts, rows->text_bytes)));
    PyGILState_Release(state);
    return is_written;
}

static bool finish(void *handle) {
    PyGILState_STATE state = PyGILState_Ensure();
    bool is_finished = call_for_effect(handle, "finish", PyTuple_New(0));
    PyGILState_Release(state);
    return is_finished;
}

const struct parquet_library parquet_library = {.open_reader = open_reader,
                                                .read = read_rows,
                                                .open_writer = open_writer,
                                                .write = write_rows,
                                                .finish = finish,
                                                .close = close_handle};
