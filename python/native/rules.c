/* The lines of published blocklists, and what decides a lookup in one. */
#include "native.h"

static PyObject *list_keys(bitsift_rule rule) {
    PyObject *keys = PyList_New(0);
    bitsift_key key;
    while (keys && bitsift_next_rule_key(&rule, &key))
        if (append_key(keys, key) < 0)
            Py_CLEAR(keys);
    return keys;
}

PyObject *read_rule(PyObject *module, PyObject *arguments) {
    (void)module;
    int kind, is_in_adblock_list;
    PyObject *line;
    if (!PyArg_ParseTuple(arguments, "ipS", &kind, &is_in_adblock_list, &line))
        return NULL;
    bitsift_rule rule = bitsift_read_rule((bitsift_key_kind)kind, is_in_adblock_list,
                                          PyBytes_AsString(line), (size_t)PyBytes_Size(line));
    return Py_BuildValue("iN", (int)rule.effect, list_keys(rule));
}

PyObject *starts_adblock_list(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *line;
    if (!PyArg_ParseTuple(arguments, "S", &line))
        return NULL;
    return PyBool_FromLong(
        bitsift_starts_adblock_list(PyBytes_AsString(line), (size_t)PyBytes_Size(line)));
}

static PyObject *explain(const bitsift_set *set, bitsift_key key) {
    char *entry = PyMem_Malloc(BITSIFT_NORMAL_FORM_ROOM(key.size));
    if (!entry)
        return PyErr_NoMemory();
    bitsift_cause cause;
    size_t size;
    bitsift_status found = bitsift_explain(set, key.data, key.size, &cause, entry, &size);
    PyObject *result = found < 0
                           ? raise_status(found, NULL)
                           : Py_BuildValue("NsN", PyBool_FromLong(found), bitsift_cause_name(cause),
                                           PyBytes_FromStringAndSize(entry, (Py_ssize_t)size));
    PyMem_Free(entry);
    return result;
}

PyObject *set_explain(PyObject *self, PyObject *object) {
    struct key key;
    bitsift_set *set = read_key(object, true, &key) ? idle_set((Set *)self) : NULL;
    PyObject *result = set ? explain(set, key.bytes) : NULL;
    Py_XDECREF(key.owner);
    return result;
}
