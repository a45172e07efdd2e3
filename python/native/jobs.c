/* The engine's jobs. Each is a capsule that one thread runs once, as another watches or cancels. */
#include "jobs.h"

static const char capsule_name[] = "bitsift job";

static void hear(void *context, const struct message *message) {
    const struct job *job = context;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = PyObject_CallFunction(job->hear, "yii", message->text, message->is_warning,
                                             message->system_error);
    if (!result)
        PyErr_WriteUnraisable(job->hear);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

static void watch(void *context, const struct progress *progress) {
    struct job *job = context;
    if (progress->bytes == 0)
        return;
    job->total_bytes = progress->total_bytes;
    job->bytes = progress->bytes;
    job->records = progress->records;
}

static bool write_records(void *context, const void *bytes, size_t size) {
    const struct job *job = context;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result =
        PyObject_CallFunction(job->write, "N", PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size));
    bool is_written = result == Py_True;
    if (!result)
        PyErr_WriteUnraisable(job->write);
    Py_XDECREF(result);
    PyGILState_Release(state);
    return is_written;
}

/* It does not wait for the capsule's end, as an exception may keep that for long. */
static void end_job(struct job *job) {
    if (job && job->scope) {
        close_scope(job->scope);
        job->scope = NULL;
    }
}

static void free_job(PyObject *capsule) {
    struct job *job = PyCapsule_GetPointer(capsule, capsule_name);
    end_job(job);
    Py_DECREF(job->hear);
    Py_DECREF(job->write);
    Py_DECREF(job->call_parquet);
    PyMem_Free(job);
}

static PyObject *open_job(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *hear_function, *write_function, *call_parquet = Py_None;
    int output;
    if (!PyArg_ParseTuple(arguments, "OOi|O", &hear_function, &write_function, &output,
                          &call_parquet))
        return NULL;
    struct job *job = PyMem_Calloc(1, sizeof *job);
    PyObject *capsule = job ? PyCapsule_New(job, capsule_name, free_job) : NULL;
    if (!capsule) {
        PyMem_Free(job);
        return PyErr_NoMemory();
    }
    job->hear = Py_NewRef(hear_function);
    job->write = Py_NewRef(write_function);
    job->call_parquet = Py_NewRef(call_parquet);
    job->scope =
        open_scope(&(struct caller){.context = job,
                                    .hear = hear,
                                    .watch = watch,
                                    .output = output,
                                    .parquet = &parquet_library,
                                    .write = write_function == Py_None ? NULL : write_records});
    if (job->scope)
        return capsule;
    PyErr_SetFromErrno(PyExc_OSError);
    Py_DECREF(capsule);
    return NULL;
}

const char **strings_of(PyObject *tuple) {
    const char **strings = PyMem_Calloc((size_t)PyTuple_Size(tuple) + 1, sizeof *strings);
    if (!strings)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; strings && i < PyTuple_Size(tuple); i++) {
        PyObject *item = PyTuple_GetItem(tuple, i);
        if (item != Py_None && PyBytes_AsStringAndSize(item, (char **)&strings[i], NULL) < 0) {
            PyMem_Free(strings);
            return NULL;
        }
    }
    return strings;
}

static PyObject *describe_result(enum job_status status, const struct result *result,
                                 const struct findings *findings) {
    PyObject *lists = PyList_New(0);
    for (size_t i = 0; lists && i < result->list_count; i++) {
        const struct list_result *list = &result->lists[i];
        PyObject *item = Py_BuildValue("yyKK", list->input, list->output,
                                       (unsigned long long)list->counts.records,
                                       (unsigned long long)list->counts.kept);
        if (!item || PyList_Append(lists, item) < 0)
            Py_CLEAR(lists);
        Py_XDECREF(item);
    }
    return Py_BuildValue("idNN", (int)status, result->seconds, lists, describe_findings(findings));
}

_Static_assert(sizeof(struct setting) == 2 * sizeof(char *),
               "settings come as names and values by turns");

static PyObject *run_opened_job(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *settings, *operands, *task_dict;
    struct task task = {0};
    struct description description = {0};
    if (!PyArg_ParseTuple(arguments, "OsO!O!O!", &capsule, &description.command, &PyTuple_Type,
                          &settings, &PyTuple_Type, &operands, &PyDict_Type, &task_dict))
        return NULL;
    struct job *job = PyCapsule_GetPointer(capsule, capsule_name);
    const char **setting_strings = job ? strings_of(settings) : NULL;
    const char **operand_strings = setting_strings ? strings_of(operands) : NULL;
    PyObject *outcome = NULL;
    description.task = PyDict_Size(task_dict) ? &task : NULL;
    if (operand_strings && (!description.task || read_task(task_dict, &task))) {
        description.settings = (const struct setting *)setting_strings;
        description.setting_count = (size_t)PyTuple_Size(settings) / 2;
        description.operands = operand_strings;
        description.operand_count = (size_t)PyTuple_Size(operands);
        struct result result;
        PyThreadState *thread = PyEval_SaveThread();
        enum job_status status = run_job(job->scope, &description, &result);
        PyEval_RestoreThread(thread);
        outcome = describe_result(status, &result, &task.findings);
    }
    end_job(job);
    free_task(&task);
    PyMem_Free(setting_strings);
    PyMem_Free(operand_strings);
    return outcome;
}

static PyObject *read_given_address(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    const char *text;
    struct job *job = PyArg_ParseTuple(arguments, "Oy", &capsule, &text)
                          ? PyCapsule_GetPointer(capsule, capsule_name)
                          : NULL;
    if (!job)
        return NULL;
    struct address address;
    if (read_address(job->scope, text, &address) != JOB_SUCCEEDED || !address.host)
        return Py_NewRef(Py_None);
    return Py_BuildValue("yiNiyyy", address.host, address.port, PyBool_FromLong(address.uses_tls),
                         address.database, address.key, address.user, address.password);
}

static PyObject *cancel_job(PyObject *module, PyObject *capsule) {
    (void)module;
    struct job *job = PyCapsule_GetPointer(capsule, capsule_name);
    if (job && job->scope)
        cancel_scope(job->scope);
    return job ? Py_NewRef(Py_None) : NULL;
}

static PyObject *watch_job(PyObject *module, PyObject *capsule) {
    (void)module;
    struct job *job = PyCapsule_GetPointer(capsule, capsule_name);
    return job ? Py_BuildValue("KKK", atomic_load(&job->records), atomic_load(&job->bytes),
                               atomic_load(&job->total_bytes))
               : NULL;
}

PyMethodDef job_functions[] = {
    {"open_job", open_job, METH_VARARGS, NULL},
    {"run_job", run_opened_job, METH_VARARGS, NULL},
    {"read_address", read_given_address, METH_VARARGS, NULL},
    {"cancel_job", cancel_job, METH_O, NULL},
    {"watch_job", watch_job, METH_O, NULL},
    {0},
};
