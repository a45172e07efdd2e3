/* The extension's core: the library's calls on the types Set and Gate. The classes that users see
 * are built on those in Python. */
#ifndef NATIVE_H
#define NATIVE_H

/* A wheel built on any Python must run on 3.11, and two things in later headers do not. From 3.13,
 * a '#' in a format needs the newer interpreter, so none is used. In 3.12, these macros return
 * their object without a reference, which only that version and later can spare. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED
#undef Py_RETURN_RICHCOMPARE

#include "bitsift_front_ends.h"

enum access { READS, CHANGES };

/* The GIL guards the set, so that one key costs no lock. A call that lets go of the GIL marks the
 * set as busy, and every other call first waits for that to end. */
typedef struct {
    PyObject ob_base;
    bitsift_set *set; /* NULL until it is made, and once it is closed or lost */
    PyObject *path;   /* a str or bytes, as given to open; NULL for a set in memory */
    bool is_busy, is_read_only, has_reported_loss;
    bool reads_clock, has_given_time; /* the first only with a window of time, and not the second */
    bool is_lost;                     /* to a fork in the middle of a change */
    enum access access;               /* of the work that keeps it busy */
    Py_ssize_t guards;
    struct waiter *waiters;
    unsigned long turn_depth;   /* the fork_depth of the threads that work or wait */
    unsigned long open_depth;   /* that of the process that opened it */
    unsigned long change_depth; /* that of the last process to open or change it */
} Set;

extern PyTypeObject *set_type;

/* ---- jobs.c ---- */

extern PyMethodDef job_functions[];

/* ---- time.c ---- */

/* Tells the set the system's time, unless its user has given one. */
void read_clock(Set *self);

/* ---- turns.c ---- */

/* How many forks lie between this process and the one that loaded the module. */
extern unsigned long fork_depth;

/* False with an exception. */
bool watch_forks(void);
/* Drops the work and the waiters of threads that a fork left behind. */
void forget_other_processes(Set *self);

static inline void note_change(Set *self) {
    self->change_depth = fork_depth;
}

/* What these wait for holds until Python code next runs. Each is false or NULL with an exception,
 * and `other` may be NULL. */

/* Before a call that keeps the GIL. */
bool wait_while_busy(Set *self);
/* Before work without the GIL: lets those who already wait go first. */
bool wait_for_turn(Set *self, Set *other);
/* The same, for sets that must be open. */
bool take_turn_at_set(Set *self, Set *other);

bitsift_set *raise_unusable(const Set *self);

static inline bitsift_set *idle_set(Set *self) {
    if (self->is_busy && !wait_while_busy(self))
        return NULL;
    if (!self->set)
        return raise_unusable(self);
    if (self->reads_clock)
        read_clock(self);
    return self->set;
}

/* Around work without the GIL, which only reads `other`. They keep errno. */
PyThreadState *begin_work(Set *self, enum access access, Set *other);
void end_work(PyThreadState *thread, Set *self, Set *other);

#define WITHOUT_GIL(self, access, other, work)                                                     \
    do {                                                                                           \
        PyThreadState *thread_ = begin_work(self, access, other);                                  \
        work;                                                                                      \
        end_work(thread_, self, other);                                                            \
    } while (0)

/* ---- set.c ---- */

/* Each raises for an error and returns NULL; `subject` is a key or a path, or NULL. */
PyObject *raise_status(bitsift_status status, PyObject *subject);
PyObject *raise_text(bitsift_status status, const char *text, PyObject *subject);
PyObject *none_or_error(bitsift_status status, PyObject *subject);
PyObject *bool_or_error(bitsift_status status, PyObject *subject);

/* For work that may run Python code, which must not find an exception pending. */
#define KEEPING_EXCEPTION(work)                                                                    \
    do {                                                                                           \
        PyObject *type_, *error_, *traceback_;                                                     \
        PyErr_Fetch(&type_, &error_, &traceback_);                                                 \
        work;                                                                                      \
        PyErr_Restore(type_, error_, traceback_);                                                  \
    } while (0)

/* ---- commits.c ---- */

/* For an idle set, where nothing can be raised. */
void commit_or_report(Set *self);

/* ---- fields.c ---- */

/* For "O&": from a dict as bitsift._options.Options describes it. */
int read_options(PyObject *dict, void *into);
/* For options that the library has refused. Returns NULL. */
PyObject *raise_refusal(const bitsift_options *options);

/* ---- keys.c ---- */

#define KINDS_OF_KEY "a key is a str, bytes, int or UUID"

struct key {
    bool is_int;
    int64_t value;
    bitsift_key bytes;
    PyObject *owner; /* a new reference, unless the bytes lie in the object given */
};

/* With `wants_bytes`, an integer becomes its digits. False with an exception. */
bool read_key(PyObject *object, bool wants_bytes, struct key *key);

/* For the result of a change to the set, whose error says what is wrong with the key. */
PyObject *changed_or_error(const Set *self, bitsift_status status, PyObject *key);

int set_contains(PyObject *self, PyObject *key);

typedef PyObject *method(PyObject *self, PyObject *arguments);
method key_bytes, drop_tracking, set_add, set_add_if_new, set_remove, set_count_copies,
    set_cut_repeats, set_edit_allowlist, set_allow_exception, set_list_allowed;
/* Appends the key as bytes. It fails with an exception. */
bitsift_status append_key(void *list, bitsift_key key);
/* rules.c */
method set_read_rules, set_explain;
/* time.c */
method set_tell_time, set_expire, parse_age;
/* fields.c */
method set_describe, set_find_contradiction, plan;
/* batch.c */
method set_run_batch;
/* storage.c */
method set_create, set_open, set_load, set_dump, set_save, set_refresh;
/* commits.c */
method set_commit, set_rollback, set_close, set_commit_or_report;
/* bitmap.c */
method bitmap_edit_range, bitmap_combine, bitmap_query, bitmap_list, bitmap_compact;
/* gate.c */
extern PyType_Spec gate_spec;

#endif
