#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Commands that start no program need no launcher: Java takes this process
// over, with its terminal and descriptors.
static const char *const DIRECT_COMMANDS[] = {"report", "sql",    "convert", "diff", "view",
                                              "config", "doctor", "in-code", "merge"};

static struct channel channel;
static pid_t program;
static bool program_was_run;
static int program_status;
// nvprof and model have exit statuses of their own, which Java works out.
static bool java_decides_status;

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
    close_descriptors(STDERR_FILENO + 1, (int[]){signals, channel.to_java, channel.from_java, witness_socket, -1});
}

static void on_java_ended(int status) {
    channel.java = 0;
    if (program_was_run && WIFSIGNALED(status)) {
        fprintf(stderr,
                "warpline: the recorder was killed by signal %d. The program is "
                "not affected.\n"
                "  The next command that opens the trace will finish it.\n",
                WTERMSIG(status));
    }
    // Once the program has run, the status is its own, whatever became of the
    // recording.
    if (!program_was_run || (java_decides_status && WIFEXITED(status))) {
        program_status = shell_status(status);
    }
}

static void reap_children(void) {
    int status = 0;
    for (pid_t child; (child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
        if (WIFSTOPPED(status)) {
            // Ctrl-Z: stop when the program does, so that the shell sees the job as
            // it really is.
            if (child == program && WSTOPSIG(status) != SIGSTOP) {
                stop_self(WSTOPSIG(status));
            }
        } else if (child == program) {
            program = 0;
            program_status = shell_status(status);
            send_number(&channel, program_status);
            send_number(&channel, now());
        } else if (child == channel.java) {
            on_java_ended(status);
        }
    }
}

static void on_signal(int number) {
    if (number == SIGCHLD) {
        reap_children();
    } else if (program) {
        if (!witness_saw(number)) {
            kill(program, number);
        }
    } else if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) {
        // Ctrl-C that has just ended the program is not meant for the summary too.
        static int count;
        if (!program_was_run || ++count > 1) {
            kill(channel.java, SIGKILL);
        }
        if (!program_was_run) {
            _exit(128 + number);
        }
    }
}

static void serve(int signals, char **arguments) {
    while (channel.java || program) {
        struct pollfd sources[] = {{.fd = signals, .events = POLLIN}, {.fd = channel.from_java, .events = POLLIN}};
        poll(sources, 2, -1);
        struct signalfd_siginfo signal_info;
        if (sources[0].revents && read(signals, &signal_info, sizeof signal_info) > 0) {
            // A write to a Java that has died raises SIGPIPE, which is nothing to the
            // program.
            if (signal_info.ssi_pid != (uint32_t)getpid()) {
                on_signal((int)signal_info.ssi_signo);
            }
        } else if (sources[1].revents) {
            char **command = receive_texts(&channel);
            char **changes = command ? receive_texts(&channel) : NULL;
            if (changes && command[0] && !program_was_run) {
                start_witness(arguments);
                run_program(command, changes);
                let_go_of_descriptors(signals);
            } else {
                close(channel.from_java);
                channel.from_java = -1;
            }
        }
    }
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
    java_decides_status =
        is_nvprof || (count > 1 && (strcmp(arguments[1], "nvprof") == 0 || strcmp(arguments[1], "model") == 0));
    int signals = take_signals();
    if (is_nvprof) {
        arguments[0] = "nvprof";
    }
    channel = start_java(arguments + !is_nvprof);
    serve(signals, arguments + is_nvprof);
    stop_witness();
    if (program_was_run) {
        make_start_cache(find_home());
    }
    return program_status;
}
