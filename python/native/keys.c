/* Python objects as keys, and the calls on one key. */
#include "native.h"

#include "bitsift_features.h"

static bool take_bytes(PyObject *bytes, struct key *key) {
    char *data;
    Py_ssize_t size;
    if (!bytes || PyBytes_AsStringAndSize(bytes, &data, &size) < 0)
        return false;
    key->bytes = (bitsift_key){data, (size_t)size};
    return true;
}

static bool take_text(PyObject *text, struct key *key) {
    Py_ssize_t size;
    key->bytes.data = PyUnicode_AsUTF8AndSize(text, &size);
    key->bytes.size = (size_t)size;
    return key->bytes.data != NULL;
}

static bool take_integer(PyObject *object, bool wants_bytes, struct key *key) {
    int overflow;
    key->value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (key->value == -1 && PyErr_Occurred())
        return false;
    key->is_int = !overflow && !wants_bytes;
    return key->is_int ||
           ((key->owner = PyNumber_ToBase(object, 10)) && take_text(key->owner, key));
}

/* NULL for any other object. None can be a UUID until the program has imported that module. */
static PyObject *uuid_class_of(PyObject *object) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "uuid");
    PyObject *class = module ? PyObject_GetAttrString(module, "UUID") : NULL;
    if (class && PyType_Check(class) && PyObject_TypeCheck(object, (PyTypeObject *)class))
        return class;
    Py_XDECREF(class);
    PyErr_Clear();
    return NULL;
}

/* It takes the base class's text, so that UUIDs that are equal are one key. */
static bool take_uuid(PyObject *object, struct key *key) {
    PyObject *class = uuid_class_of(object);
    if (!class) {
        PyErr_Format(PyExc_TypeError, KINDS_OF_KEY ", not %R%s", (PyObject *)Py_TYPE(object),
                     PyFloat_Check(object) ? "; for integers with gaps, pandas needs the type Int64"
                                           : "");
        return false;
    }
    key->owner = PyObject_CallMethod(class, "__str__", "(O)", object);
    Py_DECREF(class);
    return key->owner && take_text(key->owner, key);
}

static bool read_rare_key(PyObject *object, bool wants_bytes, struct key *key) {
    if (PyUnicode_Check(object))
        /* As Python decodes bytes that are not UTF-8, so that such a line matches the tool's. */
        key->owner = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
    else if (PyBytes_Check(object) || PyByteArray_Check(object) || PyMemoryView_Check(object))
        key->owner = PyBytes_FromObject(object); /* a copy, which no other thread can change */
    else if (PyIndex_Check(object))
        return take_integer(object, wants_bytes, key);
    else
        return take_uuid(object, key);
    return take_bytes(key->owner, key);
}

bool read_key(PyObject *object, bool wants_bytes, struct key *key) {
    key->is_int = false;
    key->owner = NULL;
    if (PyUnicode_CheckExact(object)) {
        if (take_text(object, key))
            return true;
        PyErr_Clear();
    } else if (PyBytes_CheckExact(object)) {
        return take_bytes(object, key);
    } else if (PyLong_CheckExact(object)) {
        return take_integer(object, wants_bytes, key);
    }
    return read_rare_key(object, wants_bytes, key);
}

static const char *flaw_of(const bitsift_set *set, bitsift_key_use use, bitsift_key key) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return bitsift_key_flaw(info.keys, info.flags, use, key.data, key.size);
}

PyObject *changed_or_error(const Set *self, bitsift_status status, PyObject *object) {
    if (status != BITSIFT_ERROR_KEY)
        return bool_or_error(status, object);
    struct key key;
    if (!read_key(object, true, &key))
        return NULL;
    const char *flaw = self->set ? flaw_of(self->set, BITSIFT_TO_ADD, key.bytes) : NULL;
    Py_XDECREF(key.owner);
    return flaw ? PyErr_Format(PyExc_ValueError, "%.200R %s", object, flaw)
                : raise_status(status, object);
}

PyObject *set_add(PyObject *self, PyObject *object) {
    struct key key;
    bitsift_set *set = read_key(object, false, &key) ? idle_set((Set *)self) : NULL;
    note_change((Set *)self);
    PyObject *is_new =
        !set ? NULL
             : changed_or_error((Set *)self,
                                key.is_int ? bitsift_add_int(set, key.value)
                                           : bitsift_add(set, key.bytes.data, key.bytes.size),
                                object);
    Py_XDECREF(key.owner);
    return is_new;
}

int set_contains(PyObject *self, PyObject *object) {
    struct key key;
    bitsift_set *set = read_key(object, false, &key) ? idle_set((Set *)self) : NULL;
    int found = !set         ? -1
                : key.is_int ? bitsift_may_contain_int(set, key.value)
                             : bitsift_may_contain(set, key.bytes.data, key.bytes.size);
    if (set && found < 0)
        raise_status((bitsift_status)found, NULL);
    Py_XDECREF(key.owner);
    return found < 0 ? -1 : found;
}

typedef bitsift_status key_change(bitsift_set *set, const void *key, size_t size);

static PyObject *change_key(PyObject *self, PyObject *object, key_change *change) {
    struct key key;
    bitsift_set *set = read_key(object, true, &key) ? idle_set((Set *)self) : NULL;
    note_change((Set *)self);
    PyObject *changed =
        set ? changed_or_error((Set *)self, change(set, key.bytes.data, key.bytes.size), object)
            : NULL;
    Py_XDECREF(key.owner);
    return changed;
}

PyObject *set_add_if_new(PyObject *self, PyObject *object) {
    return change_key(self, object, bitsift_add_if_new);
}

/* As with a built-in set, what cannot be a member is simply absent. */
static bitsift_status unless_malformed(bitsift_status status) {
    return status == BITSIFT_ERROR_KEY || status == BITSIFT_ERROR_RANGE ? BITSIFT_NO : status;
}

/* A key with a flaw may well be a member. */
static bitsift_status remove_key(bitsift_set *set, const void *key, size_t size) {
    bitsift_status status = bitsift_remove(set, key, size);
    if (status == BITSIFT_ERROR_KEY && flaw_of(set, BITSIFT_TO_REMOVE, (bitsift_key){key, size}))
        return status;
    return unless_malformed(status);
}

PyObject *set_remove(PyObject *self, PyObject *object) {
    return change_key(self, object, remove_key);
}

PyObject *set_count_copies(PyObject *self, PyObject *object) {
    struct key key;
    bitsift_set *set = read_key(object, true, &key) ? idle_set((Set *)self) : NULL;
    PyObject *result = NULL;
    if (set) {
        uint64_t copies;
        bitsift_status status =
            unless_malformed(bitsift_count_copies(set, key.bytes.data, key.bytes.size, &copies));
        result = status < 0 ? raise_status(status, NULL) : PyLong_FromUnsignedLongLong(copies);
    }
    Py_XDECREF(key.owner);
    return result;
}

static PyObject *cut_repeats(Set *self, bitsift_set *set, bitsift_key text) {
    char *rest = PyMem_Malloc(text.size + 1);
    if (!rest)
        return PyErr_NoMemory();
    size_t size;
    note_change(self);
    bitsift_status is_left = bitsift_cut_repeats(set, text.data, text.size, rest, &size);
    PyObject *result = is_left == BITSIFT_YES  ? PyBytes_FromStringAndSize(rest, (Py_ssize_t)size)
                       : is_left == BITSIFT_NO ? Py_NewRef(Py_None)
                                               : NULL;
    PyMem_Free(rest);
    if (is_left == BITSIFT_ERROR_UNSUPPORTED)
        return raise_text(is_left, "cut_repeats needs a filter with paragraphs=True", NULL);
    return is_left < 0 ? raise_status(is_left, NULL) : result;
}

PyObject *set_cut_repeats(PyObject *self, PyObject *object) {
    struct key key;
    bitsift_set *set = read_key(object, true, &key) ? idle_set((Set *)self) : NULL;
    PyObject *rest = set ? cut_repeats((Set *)self, set, key.bytes) : NULL;
    Py_XDECREF(key.owner);
    return rest;
}

PyObject *set_edit_allowlist(PyObject *self, PyObject *arguments) {
    PyObject *object;
    int allows;
    if (!PyArg_ParseTuple(arguments, "Op", &object, &allows))
        return NULL;
    bitsift_set *set = idle_set((Set *)self);
    if (!set)
        return NULL;
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    if (bitsift_compares_texts(&info))
        return raise_text(BITSIFT_ERROR_UNSUPPORTED,
                          "a filter that compares texts has no allowlist", NULL);
    return change_key(self, object, allows ? bitsift_allow : bitsift_unallow);
}

PyObject *set_allow_exception(PyObject *self, PyObject *object) {
    return change_key(self, object, bitsift_allow_exception);
}

/* Making bytes runs no Python code, so the set stays idle throughout. */
bitsift_status append_key(void *list, bitsift_key key) {
    PyObject *bytes = PyBytes_FromStringAndSize(key.data, (Py_ssize_t)key.size);
    int result = bytes ? PyList_Append(list, bytes) : -1;
    Py_XDECREF(bytes);
    return result < 0 ? BITSIFT_ERROR_MEMORY : BITSIFT_OK;
}

PyObject *set_list_allowed(PyObject *self, PyObject *unused) {
    (void)unused;
    PyObject *list = PyList_New(0);
    bitsift_set *set = list ? idle_set((Set *)self) : NULL;
    bitsift_status status = set ? bitsift_list_allowed(set, append_key, list) : BITSIFT_OK;
    if (status < 0 && !PyErr_Occurred())
        raise_status(status, NULL);
    if (!set || status < 0)
        Py_CLEAR(list);
    return list;
}

PyObject *key_bytes(PyObject *module, PyObject *object) {
    (void)module;
    struct key key;
    PyObject *bytes = read_key(object, true, &key)
                          ? PyBytes_FromStringAndSize(key.bytes.data, (Py_ssize_t)key.bytes.size)
                          : NULL;
    Py_XDECREF(key.owner);
    return bytes;
}

/* Gives a URL's normal form without its tracking parameters. */
PyObject *drop_tracking(PyObject *module, PyObject *url) {
    (void)module;
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(url, &size);
    if (!text)
        return NULL;
    size_t normal_size;
    char *normal = PyMem_Malloc(BITSIFT_NORMAL_FORM_ROOM((size_t)size));
    if (!normal)
        return PyErr_NoMemory();
    bitsift_status status = bitsift_normalise_with_flags(BITSIFT_KEYS_URL, BITSIFT_DROP_TRACKING,
                                                         text, (size_t)size, normal, &normal_size);
    PyObject *result = status < 0 ? raise_status(status, url)
                                  : PyUnicode_FromStringAndSize(normal, (Py_ssize_t)normal_size);
    PyMem_Free(normal);
    return result;
}
