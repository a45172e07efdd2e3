/* The lines of published blocklists, and what decides a lookup in one. */
#include "native.h"

#include <string.h>

/* All that is read from the lists, before any of it goes into a set. */
struct reading {
    bitsift_key_kind kind;
    uint32_t flags;
    PyObject *blocked, *allowed; /* lists of keys */
    PyObject *held;              /* a bytearray of rules */
    PyObject *held_keys;         /* a list of what those point to */
    Py_ssize_t left_out;
};

static bool append_keys(PyObject *list, bitsift_rule rule) {
    bitsift_key key;
    while (bitsift_next_rule_key(&rule, &key))
        if (append_key(list, key) < 0)
            return false;
    return true;
}

static bool hold_rule(struct reading *reading, bitsift_rule rule) {
    Py_ssize_t size = PyByteArray_Size(reading->held);
    if (append_key(reading->held_keys, rule.unread) < 0 ||
        PyByteArray_Resize(reading->held, size + (Py_ssize_t)sizeof rule) < 0)
        return false;
    rule.unread.data =
        PyBytes_AsString(PyList_GetItem(reading->held_keys, size / (Py_ssize_t)sizeof rule));
    memcpy(PyByteArray_AsString(reading->held) + size, &rule, sizeof rule);
    return true;
}

/* Why the line is invalid, or NULL if it is a key. */
static const char *fault_of_plain_line(const struct reading *reading, bitsift_key line,
                                       char *room) {
    size_t size;
    if (bitsift_normalise_for(BITSIFT_TO_ADD, reading->kind, reading->flags, line.data, line.size,
                              room, &size) == BITSIFT_OK)
        return NULL;
    const char *flaw =
        bitsift_key_flaw(reading->kind, reading->flags, BITSIFT_TO_ADD, line.data, line.size);
    return flaw ? flaw : "is neither a rule nor a key of the set's kind";
}

/* A failure leaves an exception. */
static void take_line(struct reading *reading, bitsift_rule_reader *reader, PyObject *bytes,
                      char *room, size_t number) {
    bitsift_key line = {PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes)};
    bitsift_rule rule = bitsift_read_next_rule(reader, reading->kind, line.data, line.size, room);
    const char *fault = rule.effect == BITSIFT_RULE_INVALID ? rule.unread.data : NULL;
    if (rule.effect == BITSIFT_RULE_NONE)
        fault = fault_of_plain_line(reading, line, room);
    if (fault) {
        PyErr_Format(PyExc_ValueError, "line %zu: %.200R %s", number, bytes, fault);
        return;
    }
    reading->left_out += rule.effect == BITSIFT_RULE_LEFT_OUT;
    if (rule.effect == BITSIFT_RULE_NONE)
        PyList_Append(reading->blocked, bytes);
    else if (bitsift_must_hold_rule(&rule))
        hold_rule(reading, rule);
    else
        append_keys(reading->blocked, rule);
}

static bool read_list(struct reading *reading, PyObject *lines) {
    bitsift_rule_reader reader = {0};
    PyObject *line;
    for (size_t number = 1; !PyErr_Occurred() && (line = PyIter_Next(lines)); number++) {
        Py_ssize_t size = PyBytes_Size(line);
        char *room = size < 0 ? NULL : PyMem_Malloc(BITSIFT_RULE_ROOM((size_t)size));
        if (room)
            take_line(reading, &reader, line, room, number);
        else if (size >= 0)
            PyErr_NoMemory();
        PyMem_Free(room);
        Py_DECREF(line);
    }
    return !PyErr_Occurred();
}

static bool release_held_rules(struct reading *reading) {
    size_t count = (size_t)PyList_Size(reading->held_keys);
    bitsift_rule *rules = (bitsift_rule *)PyByteArray_AsString(reading->held);
    if (bitsift_cancel_rules(rules, count) < 0)
        return PyErr_NoMemory() != NULL;
    for (size_t i = 0; i < count; i++)
        if (!append_keys(rules[i].effect == BITSIFT_RULE_ALLOWS ? reading->allowed
                                                                : reading->blocked,
                         rules[i]))
            return false;
    return true;
}

/* Each argument has the lines of one list, as bytes. */
PyObject *set_read_rules(PyObject *self, PyObject *lists) {
    bitsift_set *set = idle_set((Set *)self);
    if (!set)
        return NULL;
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    struct reading reading = {info.keys,
                              info.flags,
                              PyList_New(0),
                              PyList_New(0),
                              PyByteArray_FromStringAndSize(NULL, 0),
                              PyList_New(0),
                              0};
    bool is_sound = reading.blocked && reading.allowed && reading.held && reading.held_keys;
    for (Py_ssize_t i = 0; is_sound && i < PyTuple_Size(lists); i++) {
        PyObject *lines = PyObject_GetIter(PyTuple_GetItem(lists, i));
        is_sound = lines && read_list(&reading, lines);
        Py_XDECREF(lines);
    }
    PyObject *result =
        is_sound && release_held_rules(&reading)
            ? Py_BuildValue("OOn", reading.blocked, reading.allowed, reading.left_out)
            : NULL;
    Py_XDECREF(reading.blocked);
    Py_XDECREF(reading.allowed);
    Py_XDECREF(reading.held);
    Py_XDECREF(reading.held_keys);
    return result;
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
