/* A task of the engine, from a dict with the names of struct task, and its findings. */
#include "jobs.h"

/* Of a tuple of bytes. */
static int read_strings(PyObject *tuple, void *place) {
    struct strings *strings = place;
    if (!PyTuple_Check(tuple)) {
        PyErr_SetString(PyExc_TypeError, "a task's strings come in a tuple");
        return 0;
    }
    *strings = (struct strings){strings_of(tuple), (size_t)PyTuple_Size(tuple)};
    return strings->each != NULL;
}

bool read_task(PyObject *dict, struct task *task) {
    static char *keywords[] = {"step",           "history",       "report",    "work_folder",
                               "draft_suffix",   "lease",         "key_file",  "secrets",
                               "are_seen_lists", "answer_files",  "key_files", "unanswered_files",
                               "partition",      "expected_keys", "names",     "first_run",
                               "labels",         "first_label",   NULL};
    PyObject *nothing = PyTuple_New(0);
    int step = 0, are_seen_lists = 0;
    bool is_read =
        nothing &&
        PyArg_ParseTupleAndKeywords(
            nothing, dict, "i|y#yyyyyy#pO&O&KKKO&KO&K", keywords, &step, &task->history.data,
            &task->history.size, &task->report, &task->work_folder, &task->draft_suffix,
            &task->lease, &task->key_file, &task->secrets.data, &task->secrets.size,
            &are_seen_lists, read_strings, &task->answer_files, read_strings, &task->key_files,
            &task->unanswered_files, &task->partition, &task->expected_keys, read_strings,
            &task->names, &task->first_run, read_strings, &task->labels, &task->first_label);
    Py_XDECREF(nothing);
    task->step = (enum step)step;
    task->are_seen_lists = are_seen_lists;
    return is_read;
}

void free_task(struct task *task) {
    PyMem_Free((void *)task->answer_files.each);
    PyMem_Free((void *)task->key_files.each);
    PyMem_Free((void *)task->names.each);
    PyMem_Free((void *)task->labels.each);
}

static PyObject *bytes_of(bitsift_key bytes) {
    return PyBytes_FromStringAndSize(bytes.data, (Py_ssize_t)bytes.size);
}

PyObject *describe_findings(const struct findings *findings) {
    PyObject *lists = PyList_New(0);
    for (size_t i = 0; lists && i < findings->list_count; i++) {
        const struct planned_list *list = &findings->lists[i];
        PyObject *item = Py_BuildValue("yyN", list->path, list->name, bytes_of(list->history));
        if (!item || PyList_Append(lists, item) < 0)
            Py_CLEAR(lists);
        Py_XDECREF(item);
    }
    return Py_BuildValue("NNsKKK", lists, bytes_of(findings->history),
                         findings->recipe ? findings->recipe : "",
                         (unsigned long long)findings->most_keys,
                         (unsigned long long)findings->keys, (unsigned long long)findings->runs);
}
