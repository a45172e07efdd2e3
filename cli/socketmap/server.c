/* Answers Postfix's socketmap lookups from a set's file, on one thread. The set is refreshed before
 * each lookup, so that a change to the file shows at once. While the file cannot be read the answer
 * is TEMP, which makes Postfix defer the mail rather than let it through or refuse it. */
#include "socketmap/server.h"

#include "backends/local/opening.h"
#include "backends/status.h"
#include "records/comments.h"
#include "socketmap/connection.h"
#include "socketmap/listen.h"

#include <event2/listener.h>
#include <signal.h>
#include <string.h>

struct table {
    struct service service; /* first, so that `answer` can find the rest */
    bitsift_set *set;
    const char *path, *reply;
    bitsift_key_kind kind;                 /* as of the last refresh */
    const bitsift_key_kind *accepted_kind; /* that --keys names, or NULL */
    bool logs_hits, is_failing;
    struct buffer sender, entry;
};

/* Postfix sends an address without its quotes, and never a comment or a URL. But the sender
 * "a@spam.example #"@ok.example would count as being at spam.example, and "http://ok.example/"@
 * spam.example as a URL at ok.example. So such a '#' or ':' becomes a space. No user with either
 * can be listed without its quotes, so that loses no match. */
static bitsift_key as_mere_address(struct table *table, bitsift_key key) {
    const char *text = key.data, *at = memrchr(text, '@', key.size);
    if (!at || !has_comments(table->kind))
        return key;
    struct buffer *sender = &table->sender;
    sender->size = 0;
    append(sender, text, key.size);
    for (char *each = sender->bytes + 1; each < sender->bytes + (at - text); each++)
        if ((*each == '#' && each[-1] == ' ') || (*each == ':' && text[0] != '"'))
            *each = ' ';
    return (bitsift_key){sender->bytes, sender->size};
}

static bitsift_status look_up(struct table *table, bitsift_key asked, bitsift_cause *cause) {
    bitsift_key key = as_mere_address(table, asked);
    struct buffer *entry = &table->entry;
    reserve(entry, BITSIFT_NORMAL_FORM_ROOM(key.size));
    tell_time(table->set);
    bitsift_status status =
        bitsift_explain(table->set, key.data, key.size, cause, entry->bytes, &entry->size);
    if (status == BITSIFT_YES && table->logs_hits)
        say("hit: %s by %s %s", long_quoted_phrase(asked.data, asked.size).text,
            bitsift_cause_name(*cause), long_quoted_phrase(entry->bytes, entry->size).text);
    return status;
}

/* Any other set finds a sender only if it was added in just that spelling, and blocks no domain. */
static bool has_fitting_kind(const struct table *table) {
    return table->accepted_kind ? table->kind == *table->accepted_kind : has_comments(table->kind);
}

static struct reply defer(struct table *table, const char *cause, const char *reply) {
    if (!table->is_failing)
        say("%s: %s; answering TEMP", table->path, cause);
    table->is_failing = true;
    return (struct reply){"TEMP", reply};
}

static struct reply answer(struct service *service, bitsift_key key) {
    struct table *table = (struct table *)service;
    bitsift_status status = bitsift_refresh(table->set);
    if (status == BITSIFT_YES)
        table->kind = describe_set(table->set).keys;
    if (status >= 0 && !has_fitting_kind(table))
        return defer(table,
                     "it has been replaced by a set of another key kind; rebuild it with "
                     "the old --keys",
                     "the set has the wrong key kind");
    if (status == BITSIFT_YES && table->is_failing) {
        warning("%s: reading it again", table->path);
        table->is_failing = false;
    }
    bitsift_cause cause = BITSIFT_BY_NOTHING;
    if (status >= 0)
        status = look_up(table, key, &cause);
    if (status < 0)
        return defer(table, explain_status(status), bitsift_status_text(status));
    if (status == BITSIFT_YES)
        return (struct reply){"OK", table->reply};
    /* After a miss on a client's name, Postfix would go on to its address. The value OK would stop
     * that too, but would let the mail past all of Postfix's later checks. */
    return cause == BITSIFT_BY_ALLOWLIST ? (struct reply){"OK", "DUNNO"}
                                         : (struct reply){"NOTFOUND", ""};
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int size, void *service) {
    (void)listener, (void)peer, (void)size;
    open_connection(service, fd);
}

static void resume_accepting(evutil_socket_t fd, short what, void *listener) {
    (void)fd, (void)what;
    evconnlistener_enable(listener);
}

/* When descriptors have run out, trying again at once would only spin. */
static void pause_accepting(struct evconnlistener *listener, void *service) {
    evconnlistener_disable(listener);
    event_base_once(((struct service *)service)->events, -1, EV_TIMEOUT, resume_accepting, listener,
                    &(struct timeval){.tv_usec = 100000});
}

static void on_signal(evutil_socket_t number, short what, void *events) {
    (void)number, (void)what;
    event_base_loopbreak(events);
}

static void free_events(void *events) {
    event_base_free(events);
}

int serve_socketmap(const char *path, const char *reply, const struct job *job) {
    /* Service managers send SIGHUP to ask for a reload, which each lookup does already. */
    signal(SIGHUP, SIG_IGN);
    struct opened_set opened = open_set(path, job, 0);
    struct event_base *events = hold(event_base_new(), free_events);
    struct table table = {.service = {.events = events, .answer = answer},
                          .set = opened.set,
                          .path = path,
                          .reply = reply,
                          .kind = opened.info.keys,
                          .accepted_kind = GIVEN(job, KEYS) ? &job->set.keys : NULL,
                          .logs_hits = GIVEN(job, LOG_HITS)};
    const char *kind = bitsift_key_kind_name(table.kind);
    if (!has_fitting_kind(&table))
        die("%s: the set's keys are of the kind %s, so it would not find a sender by its domain; "
            "rebuild it with --keys domain or --keys access, or serve it as it is with --keys %s",
            path, kind, kind);
    if (!events)
        die("cannot start the event loop");

    int fd = listen_at(job->socketmap);
    struct event *stops[] = {evsignal_new(events, SIGINT, on_signal, events),
                             evsignal_new(events, SIGTERM, on_signal, events)};
    if (!stops[0] || !stops[1] || event_add(stops[0], NULL) < 0 || event_add(stops[1], NULL) < 0)
        die("cannot start the event loop");
    struct evconnlistener *listener =
        evconnlistener_new(events, on_accept, &table, LEV_OPT_CLOSE_ON_FREE, 0, fd);
    if (!listener)
        die("cannot start the event loop");
    evconnlistener_set_error_cb(listener, pause_accepting);
    announce_readiness();

    int result = event_base_dispatch(events);

    stop_listening(job->socketmap);
    close_connections(&table.service);
    evconnlistener_free(listener);
    event_free(stops[0]);
    event_free(stops[1]);
    return result < 0 ? JOB_FAILED : 0;
}
