#include "batch.h"

#include <inttypes.h>
#include <stdio.h>

struct change {
    const char *name;
    __typeof__(bitsift_add_batch) *of_keys;
    __typeof__(bitsift_add_int_batch) *of_ints;
};

/* In a set of domains, a mask takes a mail address for its domain, as the tool's dedup does. */
static bitsift_status for_any_names(__typeof__(bitsift_add_batch) *change, bitsift_set *set,
                                    const bitsift_key *keys, size_t count, uint8_t *answers,
                                    size_t *done) {
    bitsift_status status = change(set, keys, count, answers, done);
    if (status != BITSIFT_ERROR_KEY)
        return status;
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    do {
        enum { AT_ONCE = 32 };
        char rooms[AT_ONCE][BITSIFT_NAME_ROOM];
        bitsift_key names[AT_ONCE];
        size_t some = 0, changed;
        for (; some < AT_ONCE && *done + some < count; some++)
            names[some] = bitsift_spell_out_name(info.keys, keys[*done + some], rooms[some]);
        status = change(set, names, some, answers + *done, &changed);
        *done += changed;
    } while (status == BITSIFT_OK && *done < count);
    return status;
}

static bitsift_status dedup_keys(bitsift_set *set, const bitsift_key *keys, size_t count,
                                 uint8_t *answers, size_t *done) {
    return for_any_names(bitsift_add_if_new_batch, set, keys, count, answers, done);
}

/* These change nothing. They fail where a mask would refuse a key, and answer 0. */
static bitsift_status vet_as_given(bitsift_set *set, const bitsift_key *keys, size_t count,
                                   uint8_t *answers, size_t *done) {
    memset(answers, 0, count);
    return bitsift_vet_batch(set, BITSIFT_TO_ADD, keys, count, done);
}

static bitsift_status vet_keys(bitsift_set *set, const bitsift_key *keys, size_t count,
                               uint8_t *answers, size_t *done) {
    return for_any_names(vet_as_given, set, keys, count, answers, done);
}

/* The integers that a set takes are a range, so the least and the greatest speak for all. */
static bitsift_status vet_ints(bitsift_set *set, const int64_t *keys, size_t count,
                               uint8_t *answers, size_t *done) {
    size_t ends[2] = {0, 0};
    for (size_t i = 0; i < count; i++) {
        if (keys[i] < keys[ends[0]])
            ends[0] = i;
        if (keys[i] > keys[ends[1]])
            ends[1] = i;
    }
    memset(answers, 0, count);
    bitsift_status status = BITSIFT_OK;
    for (size_t i = 0; i < 2 && status == BITSIFT_OK; i++) {
        char digits[sizeof "-9223372036854775808"];
        int size = snprintf(digits, sizeof digits, "%" PRId64, keys[ends[i]]);
        status = vet_as_given(set, &(bitsift_key){digits, (size_t)size}, 1, answers, done);
        *done = ends[i];
    }
    return status;
}

static const struct change changes[] = {
    {"vet", vet_keys, vet_ints},
    {"dedup", dedup_keys, bitsift_add_if_new_int_batch},
    {"add", bitsift_add_batch, bitsift_add_int_batch},
    {"add_if_new", bitsift_add_if_new_batch, bitsift_add_if_new_int_batch},
    {"remove", bitsift_remove_batch, bitsift_remove_int_batch},
};

static bitsift_status run_gathered(bitsift_set *set, struct batch *batch, size_t *done) {
    uint8_t *answers = batch->latest_answers;
    size_t count = batch->key_count;
    if (batch->change && batch->holds_ints)
        return batch->change->of_ints(set, batch->ints, count, answers, done);
    if (batch->change)
        return batch->change->of_keys(set, batch->keys, count, answers, done);
    if (batch->holds_ints)
        return bitsift_may_contain_int_batch(set, batch->ints, count, answers);
    return bitsift_may_contain_batch(set, batch->keys, count, answers);
}

static bool keep_answers(const struct batch *batch) {
    Py_ssize_t size = PyByteArray_Size(batch->answers);
    if (PyByteArray_Resize(batch->answers, size + (Py_ssize_t)gathered_rows(batch)) < 0)
        return false;
    char *rows = PyByteArray_AsString(batch->answers) + size;
    size_t keys = 0;
    for (size_t nulls = 0; nulls < batch->null_count; nulls++) {
        size_t row = batch->null_rows[nulls], keys_before = row - nulls;
        memcpy(rows + keys + nulls, batch->latest_answers + keys, keys_before - keys);
        rows[row] = (char)batch->null_answer;
        keys = keys_before;
    }
    memcpy(rows + keys + batch->null_count, batch->latest_answers + keys, batch->key_count - keys);
    return true;
}

static PyObject *key_at(const struct batch *batch, size_t index) {
    if (batch->holds_ints)
        return PyLong_FromLongLong(batch->ints[index]);
    if (batch->owner_count)
        return Py_NewRef(batch->owners[index]);
    bitsift_key key = batch->keys[index];
    return PyUnicode_DecodeUTF8(key.data, (Py_ssize_t)key.size, "surrogateescape");
}

static void raise_at(const struct batch *batch, size_t index, bitsift_status status) {
    /* A lookup never fails because of its key. */
    PyObject *key = batch->change ? key_at(batch, index) : NULL;
    if (key)
        changed_or_error(batch->self, status, key);
    else if (!PyErr_Occurred())
        raise_status(status, NULL);
    Py_XDECREF(key);
}

bool flush_batch(struct batch *batch) {
    if (gathered_rows(batch) == 0)
        return true;
    bitsift_set *set = take_turn_at_set(batch->self, NULL) ? batch->self->set : NULL;
    bitsift_status status = BITSIFT_OK;
    size_t done = 0;
    if (set && batch->key_count)
        WITHOUT_GIL(batch->self, batch->change ? CHANGES : READS, NULL,
                    status = run_gathered(set, batch, &done));
    if (status < 0)
        raise_at(batch, done, status);
    bool is_sound = set && status == BITSIFT_OK && (!batch->answers || keep_answers(batch));
    for (size_t i = 0; i < batch->owner_count; i++)
        Py_DECREF(batch->owners[i]);
    batch->earlier_rows += gathered_rows(batch);
    batch->key_count = batch->null_count = batch->owner_count = 0;
    return is_sound && PyErr_CheckSignals() == 0;
}

bool flush_and_fail(struct batch *batch) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    if (flush_batch(batch)) {
        PyErr_Restore(type, error, traceback);
    } else {
        Py_XDECREF(type);
        Py_XDECREF(error);
        Py_XDECREF(traceback);
    }
    return false;
}

bool gather_null(struct batch *batch) {
    size_t row = gathered_rows(batch);
    if (batch->null_answer == NULLS_ARE_REFUSED) {
        PyErr_Format(PyExc_TypeError,
                     "row %zu is null, and " KINDS_OF_KEY "; drop the nulls, or give "
                     "new_mask or contains_mask the answer for them as nulls=",
                     batch->earlier_rows + row);
        return false;
    }
    batch->null_rows[batch->null_count++] = (uint16_t)row;
    return true;
}

static bool run_keys(struct batch *batch, PyObject *keys) {
    enum outcome outcome = run_buffer(batch, keys);
    if (outcome == DECLINED)
        outcome = run_arrow_column(batch, keys);
    return outcome == DECLINED ? run_iterable(batch, keys) : outcome == DONE;
}

PyObject *set_run_batch(PyObject *self, PyObject *arguments) {
    PyObject *keys, *answers, *nulls;
    const char *action;
    if (!PyArg_ParseTuple(arguments, "OsOO", &keys, &action, &answers, &nulls))
        return NULL;
    if (PyUnicode_Check(keys) || PyBytes_Check(keys) || PyByteArray_Check(keys))
        return PyErr_Format(PyExc_TypeError, "this is one key, not a batch; put it in a list");
    struct batch *batch = PyMem_Malloc(sizeof *batch);
    if (!batch)
        return PyErr_NoMemory();
    batch->self = (Set *)self;
    batch->change = NULL;
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        if (strcmp(action, changes[i].name) == 0)
            batch->change = &changes[i];
    batch->answers = PyByteArray_Check(answers) ? answers : NULL;
    batch->null_answer = nulls == Py_None ? NULLS_ARE_REFUSED : nulls == Py_True;
    batch->holds_ints = false;
    batch->earlier_rows = batch->key_count = batch->null_count = batch->owner_count = 0;
    bool is_sound = run_keys(batch, keys);
    PyMem_Free(batch);
    return is_sound ? Py_NewRef(Py_None) : NULL;
}
