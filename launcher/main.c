#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Commands that start no program need no launcher: Java takes this process
// over, with its terminal and descriptors.
static const char *const DIRECT_COMMANDS[] = {"report", "sql",    "convert", "diff", "view",
                                              "config", "doctor", "in-code", "merge"};

static const char *const NEW_COMMANDS[] = {"try-fixes", "analyze-kernels", "live", "attach"};

enum { WATCHER_NICENESS = 10 };

static struct channel channel;
static pid_t program;
static bool program_was_run;
static int program_status;
// nvprof and model have exit statuses of their own, which Java works out.
static bool java_decides_status;
static int java_status;
// Java has said that it is about to exit, so its status is meant.
static bool java_is_done;
// The whole group has had SIGINT, as from the terminal.
static bool group_was_interrupted;
// And the program died of it, or was no longer there to deal with it.
static bool interrupt_is_fatal;

void fail(const char *what, const char *detail, const char *fix) {
    fprintf(stderr, "warpline: %s: %s.\n  %s\n", what, detail, fix);
    _exit(1);
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static int shell_status(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

// Each change is NAME=VALUE to set, or NAME to remove.
static void exec_program(char **command, char **changes) {
    for (char **change = changes; *change; change++) {
        if (strchr(*change, '=')) {
            putenv(*change);
        } else {
            unsetenv(*change);
        }
    }
    restore_signals();
    execvp(command[0], command);
}

static void run_program(char **command, char **changes) {
    int failure[2];
    int error = pipe2(failure, O_CLOEXEC) == 0 ? 0 : errno;
    int64_t start = now();
    program = error ? -1 : fork();
    if (program == 0) {
        exec_program(command, changes);
        error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    if (program < 0) {
        error = error ? error : errno;
    } else {
        close(failure[1]);
        error = read(failure[0], &error, sizeof error) > 0 ? error : 0;
        close(failure[0]);
    }
    program = error ? 0 : program;
    program_was_run = !error;
    send_number(&channel, error ? -error : program);
    send_number(&channel, start);
}

// A pipe that the program closes must really close, so we keep only standard
// error.
static void let_go_of_descriptors(int signals) {
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDOUT_FILENO; standard++) {
        if (standard != signals && standard != nothing) {
            dup2(nothing, standard);
        }
    }
    close_descriptors(STDERR_FILENO + 1,
                      (int[]){signals, channel.to_java, channel.from_java, channel.log, witness_socket, -1});
}

static void reap_children(void) {
    int status = 0;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (WIFSTOPPED(status)) {
            // Ctrl-Z: stop when the program does, so that the shell sees the job as
            // it really is.
            if (child == program && WSTOPSIG(status) != SIGSTOP) {
                signal_self(WSTOPSIG(status));
            }
        } else if (child == program) {
            program = 0;
            program_status = shell_status(status);
            int64_t fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
            interrupt_is_fatal = group_was_interrupted && fatal_signal == SIGINT;
            send_number(&channel, (int64_t)group_was_interrupted << 48 | fatal_signal << 32 | program_status);
            send_number(&channel, now());
        } else if (child == channel.java) {
            channel.java = 0;
            java_status = status;
        }
    }
}

static void on_signal(int number) {
    if (number == SIGCHLD) {
        reap_children();
    } else if (program) {
        if (witness_saw(number)) {
            group_was_interrupted |= number == SIGINT;
        } else {
            kill(program, number);
        }
    } else if ((number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
               !is_ignored(number)) {
        // A first Ctrl-C may have been meant for the program, so the summary goes on.
        static int count;
        if (channel.java && (!program_was_run || ++count > 1)) {
            kill(channel.java, SIGKILL);
        }
        if (program_was_run) {
            interrupt_is_fatal |= number == SIGINT && witness_saw(number);
        } else if (number == SIGINT && !java_decides_status) {
            die_of_interrupt();
        } else {
            _exit(128 + number);
        }
    }
}

static void on_message(int signals, char **arguments) {
    char **command = receive_texts(&channel);
    char **changes = command ? receive_texts(&channel) : NULL;
    if (changes && command[0] && !program_was_run) {
        start_witness(arguments);
        run_program(command, changes);
        if (program_was_run) {
            let_go_of_descriptors(signals);
        }
    } else {
        java_is_done = changes != NULL;
        close(channel.from_java);
        channel.from_java = -1;
    }
}

static void on_java_ended(void) {
    if (program_was_run && (WIFSIGNALED(java_status) || !java_is_done)) {
        fprintf(stderr,
                "warpline: the recorder ended early (%s). The program is not affected.\n"
                "  The next command that opens the trace will finish it.\n",
                why_java_failed(&channel, java_status));
    }
}

static void serve(int signals, char **arguments) {
    for (bool java_has_ended = false; !java_has_ended || program;) {
        struct pollfd sources[] = {{.fd = signals, .events = POLLIN}, {.fd = channel.from_java, .events = POLLIN}};
        // Java's last message may still be unread when it has gone.
        poll(sources, 2, channel.java || java_has_ended ? -1 : 0);
        struct signalfd_siginfo signal_info;
        if (sources[0].revents && read(signals, &signal_info, sizeof signal_info) > 0) {
            // A write to a Java that has died raises SIGPIPE, which is nothing to the program.
            if (signal_info.ssi_pid != (uint32_t)getpid()) {
                on_signal((int)signal_info.ssi_signo);
            }
        } else if (sources[1].revents) {
            on_message(signals, arguments);
        } else if (!channel.java && !java_has_ended) {
            java_has_ended = true;
            on_java_ended();
        }
    }
}

static bool is_on_path(const char *program_name) {
    const char *path = getenv("PATH");
    for (size_t length = 0; path; path = path[length] ? path + length + 1 : NULL) {
        length = strcspn(path, ":");
        char *file = format("%.*s%s%s", (int)length, path, length ? "/" : "", program_name);
        struct stat status;
        bool found = stat(file, &status) == 0 && S_ISREG(status.st_mode) && access(file, X_OK) == 0;
        free(file);
        if (found) {
            return true;
        }
    }
    return false;
}

static bool is_new(const char *command) {
    for (size_t i = 0; i < sizeof NEW_COMMANDS / sizeof *NEW_COMMANDS; i++) {
        if (strcmp(command, NEW_COMMANDS[i]) == 0) {
            return true;
        }
    }
    return false;
}

int main(int count, char **arguments) {
    const char *slash = strrchr(arguments[0], '/');
    bool is_nvprof = strcmp(slash ? slash + 1 : arguments[0], "nvprof") == 0;
    for (size_t i = 0; !is_nvprof && count > 1 && i < sizeof DIRECT_COMMANDS / sizeof *DIRECT_COMMANDS; i++) {
        if (strcmp(arguments[1], DIRECT_COMMANDS[i]) == 0) {
            if (strcmp(arguments[1], "report") == 0 || strcmp(arguments[1], "sql") == 0) {
                make_start_cache(find_home());
            }
            exec_java(arguments + 1);
        }
    }
    // A command that came after the first release must not hide a program of its name.
    bool is_new_command = !is_nvprof && count > 1 && is_new(arguments[1]);
    if (is_new_command && !is_on_path(arguments[1])) {
        if (strcmp(arguments[1], "live") == 0) {
            // It gives way to the program that it watches.
            setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WATCHER_NICENESS);
        }
        keep_user_variables();
        exec_java(arguments + 1);
    }
    java_decides_status =
        is_nvprof || (count > 1 && (strcmp(arguments[1], "nvprof") == 0 || strcmp(arguments[1], "model") == 0));
    int signals = take_signals();
    if (is_nvprof) {
        arguments[0] = "nvprof";
    } else if (is_new_command) {
        arguments[0] = "record";
    }
    bool keeps_first = is_nvprof || is_new_command;
    char **words = arguments + !keeps_first;
    if (signals < 0) {
        run_unrecorded(words, strerror(errno));
    }
    channel = start_java(words);
    serve(signals, arguments + keeps_first);
    stop_witness();
    if (!program_was_run && !java_is_done) {
        run_unrecorded(words, why_java_failed(&channel, java_status));
    }
    if (program_was_run) {
        make_start_cache(find_home());
    }
    if (interrupt_is_fatal && !java_decides_status) {
        die_of_interrupt();
    }
    // Once the program has run, the status is its own, whatever became of the recording.
    return !program_was_run || (java_decides_status && WIFEXITED(java_status)) ? shell_status(java_status)
                                                                               : program_status;
}
