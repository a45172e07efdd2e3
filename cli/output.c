#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void end_by_signal(int number) {
    show_progress(NULL);
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number); /* the signal was blocked */
}

static _Noreturn void fail_to_write(void) {
    if (errno == EPIPE)
        end_by_signal(SIGPIPE);
    die("cannot write the output: %s", strerror(errno));
}

void write_output(const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(STDOUT_FILENO, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            fail_to_write();
    }
}

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to_write();
}

void sync_output(void) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        fdatasync(STDOUT_FILENO) < 0 && errno != EINVAL)
        fail_to_write();
}

/* The size of the file that the output extends, or 0 if it does not. */
static off_t size_before_output(void) {
    struct stat status;
    if (fstat(STDOUT_FILENO, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;
    bool is_at_end = fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND ||
                     lseek(STDOUT_FILENO, 0, SEEK_CUR) == status.st_size;
    return is_at_end ? status.st_size : 0;
}

void end_torn_line(char terminator) {
    enum { SETTLING_MILLISECONDS = 50 };
    off_t size = size_before_output();
    /* The shell opened it only for writing. */
    int fd = size ? open("/proc/self/fd/1", O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    char last;
    bool is_torn = pread(fd, &last, 1, size - 1) == 1 && last != terminator;
    close(fd);
    if (!is_torn)
        return;
    /* Workers may share the file, and one of them may be in the middle of a write. */
    poll(NULL, 0, SETTLING_MILLISECONDS);
    if (size_before_output() != size)
        return;
    write_output(&terminator, 1);
    warning("the output file ended in the middle of a line; that piece now stands on its own line");
}

void gather_line(struct batch *batch, bitsift_key line, char terminator) {
    struct buffer *output = &batch->output;
    reserve(output, output->size + line.size + 1);
    memcpy(output->bytes + output->size, line.data, line.size);
    output->size += line.size;
    output->bytes[output->size++] = terminator;
}

void gather_lines(struct batch *batch, uint8_t wanted_answer, char terminator) {
    reserve(&batch->output, batch->output.size + batch->text_size);
    char *out = batch->output.bytes + batch->output.size;
    const bitsift_key *lines = batch->lines;
    const uint8_t *answers = batch->answers;
    /* Every line is copied and the unwanted ones are overwritten, which beats guessing a branch. */
    for (size_t i = 0, count = batch->count; i < count; i++) {
        bitsift_key line = lines[i];
        if (line.size <= BATCH_SLACK)
            memcpy(out, line.data, BATCH_SLACK);
        else
            memcpy(out, line.data, line.size);
        out[line.size] = terminator;
        out += (line.size + 1) & -(size_t)(answers[i] == wanted_answer);
    }
    batch->output.size = (size_t)(out - batch->output.bytes);
}

void gather_answers(struct batch *batch, char terminator) {
    for (size_t i = 0; i < batch->count; i++)
        gather_line(batch, (bitsift_key){batch->answers[i] ? "1" : "0", 1}, terminator);
}

void write_values(const bitsift_bitmap *bitmap, char terminator) {
    enum { VALUES = 4096, LOW_DIGITS = 4, LOW_RANGE = 10000, WIDTH = 16 };
    static char low_digits[LOW_RANGE][LOW_DIGITS], text[(VALUES + 1) * WIDTH];
    for (unsigned value = 0; value < LOW_RANGE; value++)
        for (unsigned i = LOW_DIGITS, rest = value; i-- > 0; rest /= 10)
            low_digits[value][i] = (char)('0' + rest % 10);
    /* Ascending values share their leading digits, so those are formatted only when they change. */
    char leading[24] = "";
    size_t leading_size = 0, count;
    uint64_t values[VALUES], base = 0;
    for (uint64_t from = 0; (count = bitsift_bitmap_list(bitmap, from, values, VALUES));
         from = values[count - 1] + 1) {
        char *out = text;
        for (size_t i = 0; i < count; i++) {
            if (values[i] < LOW_RANGE) {
                out += snprintf(out, WIDTH, "%u%c", (unsigned)values[i], terminator);
                continue;
            }
            if (values[i] - base >= LOW_RANGE) {
                base = values[i] - values[i] % LOW_RANGE;
                leading_size = (size_t)snprintf(leading, sizeof leading, "%llu",
                                                (unsigned long long)(base / LOW_RANGE));
            }
            memcpy(out, leading, WIDTH);
            memcpy(out + leading_size, low_digits[values[i] - base], LOW_DIGITS);
            out += leading_size + LOW_DIGITS;
            *out++ = terminator;
        }
        write_output(text, (size_t)(out - text));
    }
}
