/* The module, and the life of a Set. */
#include "native.h"

#include "bitsift_fingerprints.h"

#include <errno.h>

PyTypeObject *set_type;

PyObject *raise_text(bitsift_status status, const char *text, PyObject *subject) {
    int cause = errno;
    PyObject *errors = PyImport_ImportModule("bitsift._errors");
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "isiO", status, text, cause,
                                       subject ? subject : Py_None));
    Py_XDECREF(errors);
    return NULL;
}

PyObject *raise_status(bitsift_status status, PyObject *subject) {
    return raise_text(status, bitsift_status_text(status), subject);
}

PyObject *none_or_error(bitsift_status status, PyObject *subject) {
    return status < 0 ? raise_status(status, subject) : Py_NewRef(Py_None);
}

PyObject *bool_or_error(bitsift_status status, PyObject *subject) {
    if (status < 0)
        return raise_status(status, subject);
    PyObject *answer = status ? Py_True : Py_False;
    Py_INCREF(answer);
    return answer;
}

static void set_dealloc(PyObject *object) {
    Set *self = (Set *)object;
    PyTypeObject *type = Py_TYPE(object);
    forget_other_processes(self);
    commit_or_report(self);
    bitsift_free(self->set);
    Py_XDECREF(self->path);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

static PyObject *set_clear(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_set *set = idle_set((Set *)self);
    if (!set)
        return NULL;
    note_change((Set *)self);
    return none_or_error(bitsift_clear(set), NULL);
}

/* For len(), which should not pay for a dict of all the fields. */
static PyObject *set_count(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_set *set = idle_set((Set *)self);
    if (!set)
        return NULL;
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return PyLong_FromUnsignedLongLong(info.count);
}

static PyObject *set_count_short_texts(PyObject *self, PyObject *unused) {
    (void)unused;
    bitsift_set *set = idle_set((Set *)self);
    return set ? PyLong_FromUnsignedLongLong(bitsift_short_texts(set)) : NULL;
}

static PyObject *set_measure(PyObject *object, PyObject *unused) {
    (void)unused;
    Set *self = (Set *)object;
    if (!take_turn_at_set(self, NULL))
        return NULL;
    double fill, rate;
    bitsift_status status;
    WITHOUT_GIL(self, READS, NULL, status = bitsift_measure(self->set, &fill, &rate));
    return status < 0 ? raise_status(status, NULL) : PyFloat_FromDouble(rate);
}

static PyObject *set_merge(PyObject *object, PyObject *arguments) {
    Set *self = (Set *)object, *other;
    bitsift_status status;
    if (!PyArg_ParseTuple(arguments, "O!", set_type, &other) || !take_turn_at_set(self, other))
        return NULL;
    WITHOUT_GIL(self, CHANGES, other, status = bitsift_merge(self->set, other->set));
    bool is_refused = status == BITSIFT_ERROR_MISMATCH || status == BITSIFT_ERROR_FULL;
    const char *obstacle = is_refused ? bitsift_merge_obstacle(self->set, other->set) : NULL;
    return obstacle ? raise_text(status, obstacle, NULL) : none_or_error(status, NULL);
}

static PyObject *set_copy(PyObject *object, PyObject *unused) {
    (void)unused;
    Set *self = (Set *)object, *copy = (Set *)PyType_GenericNew(Py_TYPE(object), NULL, NULL);
    if (copy && take_turn_at_set(self, NULL)) {
        bitsift_status status;
        WITHOUT_GIL(self, READS, NULL, status = bitsift_copy(self->set, &copy->set));
        copy->reads_clock = self->reads_clock;
        copy->has_given_time = self->has_given_time;
        if (status == BITSIFT_OK)
            return (PyObject *)copy;
        raise_status(status, NULL);
    }
    Py_XDECREF((PyObject *)copy);
    return NULL;
}

enum { ADD_METHOD };

static PyMethodDef methods[] = {
    [ADD_METHOD] = {"add", set_add, METH_O, "Adds a key, and returns whether it was new."},
    {"add_if_new", set_add_if_new, METH_O,
     "As add, but a fingerprint table counts no further copy of a key."},
    {"clear", set_clear, METH_NOARGS, "Removes all keys, and the allowlist."},
    {"copy", set_copy, METH_NOARGS, "A copy in memory."},
    {"commit", set_commit, METH_NOARGS, "Makes the changes to a set from open() durable."},
    {"rollback", set_rollback, METH_NOARGS,
     "Discards a writer's changes since its last commit. The set stays open and locked."},
    {"refresh", set_refresh, METH_NOARGS,
     "Brings a reader up to date; returns whether it changed."},
    {"expire", set_expire, METH_NOARGS,
     "With a window: frees what old keys took, as an add does; returns whether the set changed."},
    {"_tell_time", set_tell_time, METH_O, NULL},
    {"_create", set_create, METH_VARARGS, NULL},
    {"_open", set_open, METH_VARARGS, NULL},
    {"_load", set_load, METH_VARARGS, NULL},
    {"_dump", set_dump, METH_VARARGS, NULL},
    {"_save", set_save, METH_VARARGS, NULL},
    {"_describe", set_describe, METH_NOARGS, NULL},
    {"_find_contradiction", set_find_contradiction, METH_O, NULL},
    {"_count", set_count, METH_NOARGS, NULL},
    {"_count_short_texts", set_count_short_texts, METH_NOARGS, NULL},
    {"_close", set_close, METH_O, NULL},
    {"_commit_or_report", set_commit_or_report, METH_NOARGS, NULL},
    {"_measure", set_measure, METH_NOARGS, NULL},
    {"_merge", set_merge, METH_VARARGS, NULL},
    {"_run_batch", set_run_batch, METH_VARARGS, NULL},
    {"_remove", set_remove, METH_O, NULL},
    {"_count_copies", set_count_copies, METH_O, NULL},
    {"_explain", set_explain, METH_O, NULL},
    {"_cut_repeats", set_cut_repeats, METH_O, NULL},
    {"_read_rules", set_read_rules, METH_VARARGS, NULL},
    {"_allow_exception", set_allow_exception, METH_O, NULL},
    {"_edit_allowlist", set_edit_allowlist, METH_VARARGS, NULL},
    {"_list_allowed", set_list_allowed, METH_NOARGS, NULL},
    {"_edit_range", bitmap_edit_range, METH_VARARGS, NULL},
    {"_combine", bitmap_combine, METH_VARARGS, NULL},
    {"_query", bitmap_query, METH_VARARGS, NULL},
    {"_list", bitmap_list, METH_VARARGS, NULL},
    {"_compact", bitmap_compact, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, PyType_GenericNew},
    {Py_tp_dealloc, set_dealloc},
    {Py_tp_methods, methods},
    {Py_sq_contains, set_contains},
    {0},
};

static PyType_Spec set_spec = {"bitsift._native.Set", sizeof(Set), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};

/* The method `add` again, as a subclass's own. The interpreter has a much faster way to call a C
 * method, but only on an object whose exact type is the one that the method belongs to. */
static PyObject *own_add(PyObject *module, PyObject *subclass) {
    (void)module;
    if (!PyType_Check(subclass) || !PyType_IsSubtype((PyTypeObject *)subclass, set_type))
        return PyErr_Format(PyExc_TypeError, "%R is no kind of set", subclass);
    return PyDescr_NewMethod((PyTypeObject *)subclass, &methods[ADD_METHOD]);
}

static PyMethodDef functions[] = {
    {"drop_tracking", drop_tracking, METH_O, NULL},
    {"key_bytes", key_bytes, METH_O, NULL},
    {"own_add", own_add, METH_O, NULL},
    {"plan", plan, METH_O, NULL},
    {"parse_age", parse_age, METH_O, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "bitsift._native", .m_size = -1,
                                 .m_methods = functions};

/* A list of an enum's words, in the order of its values. False with an exception. */
static bool add_names(PyObject *module, const char *label, const char *(*name_of)(unsigned)) {
    PyObject *names = PyList_New(0);
    for (unsigned value = 0; names && name_of(value); value++) {
        PyObject *name = PyUnicode_FromString(name_of(value));
        if (!name || PyList_Append(names, name) < 0)
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    bool is_added = names && PyModule_AddObjectRef(module, label, names) == 0;
    Py_XDECREF(names);
    return is_added;
}

static const char *option_name(unsigned index) {
    const bitsift_field *field = bitsift_option_field(index);
    return field ? field->name : NULL;
}

/* Each structure's abilities, by its name. False with an exception. */
static bool add_structures(PyObject *module) {
    PyObject *structures = PyDict_New();
    for (unsigned i = 0; structures && bitsift_structure_name(i); i++) {
        PyObject *abilities = PyLong_FromUnsignedLong(bitsift_abilities(i));
        if (!abilities ||
            PyDict_SetItemString(structures, bitsift_structure_name(i), abilities) < 0)
            Py_CLEAR(structures);
        Py_XDECREF(abilities);
    }
    bool is_added = structures && PyModule_AddObjectRef(module, "STRUCTURES", structures) == 0;
    Py_XDECREF(structures);
    return is_added;
}

__attribute__((visibility("default"))) PyObject *PyInit__native(void);

PyObject *PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition);
    PyObject *gate_type = module ? PyType_FromSpec(&gate_spec) : NULL;
    set_type = gate_type ? (PyTypeObject *)PyType_FromSpec(&set_spec) : NULL;
    if (!set_type || !watch_forks() || PyModule_AddType(module, set_type) < 0 ||
        PyModule_AddType(module, (PyTypeObject *)gate_type) < 0 || !add_structures(module) ||
        PyModule_AddFunctions(module, job_functions) < 0 ||
        !add_names(module, "KEY_KINDS", bitsift_key_kind_name) ||
        !add_names(module, "FUNNELS", bitsift_funnel_name) ||
        !add_names(module, "OPTIONS", option_name) ||
        PyModule_AddIntConstant(module, "SECRET_BYTES", BITSIFT_SECRET_BYTES) < 0 ||
        PyModule_AddStringConstant(module, "version", bitsift_version()) < 0)
        Py_CLEAR(module);
    Py_XDECREF(gate_type);
    return module;
}
