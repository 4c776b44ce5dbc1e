// Finds and starts Warpline's Java side, and talks to it.
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// These are meant for the user's program.
static const char *const NOT_FOR_JAVA[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "LD_PRELOAD"};

// Most commands are over in a second, so methods must be hotter than usual before they are compiled. The others share
// their cores with the compiler, whose time falls by two fifths when it inlines less. The young generation starts
// small, and grows with a large trace's heap so that most of a chunk dies in it.
static const char *const JVM_OPTIONS[] = {"-XX:+UseSerialGC",
                                          "-XX:Tier3InvocationThreshold=1000",
                                          "-XX:Tier3MinInvocationThreshold=500",
                                          "-XX:Tier3CompileThreshold=6000",
                                          "-XX:Tier4InvocationThreshold=30000",
                                          "-XX:Tier4MinInvocationThreshold=5000",
                                          "-XX:Tier4CompileThreshold=60000",
                                          "-XX:FreqInlineSize=150",
                                          "-XX:InlineSmallCode=1000",
                                          "-XX:LoopOptsCount=5",
                                          "-Xms64m",
                                          "-XX:NewSize=48m",
                                          "-XX:NewRatio=4",
                                          "-XX:-UsePerfData",
                                          "-Xlog:disable",
                                          "-Djava.awt.headless=true",
                                          "--enable-native-access=ALL-UNNAMED"};

char *format(const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    char *text = NULL;
    if (vasprintf(&text, pattern, values) < 0) {
        fail("can't start", strerror(errno), "Free some memory.");
    }
    va_end(values);
    return text;
}

char *find_home(void) {
    char *home = realpath("/proc/self/exe", NULL);
    if (!home) {
        fail("can't find its own folder", strerror(errno), "Mount /proc.");
    }
    *strrchr(home, '/') = 0;
    *strrchr(home, '/') = 0;
    // pip puts a copy of this program among the environment's others.
    char *apart = format("%s/libexec/warpline", home);
    return access(apart, F_OK) == 0 ? apart : home;
}

static size_t count_of(char *const *list) {
    size_t count = 0;
    while (list[count]) {
        count++;
    }
    return count;
}

// Java can't ask a terminal for its width. 0 stands for "not a terminal".
static int columns_of(int descriptor) {
    struct winsize size = {0};
    return ioctl(descriptor, TIOCGWINSZ, &size) != 0 ? 0 : size.ws_col ? size.ws_col : 80;
}

// By default a JVM and its threads' arenas reserve gigabytes that they never use, which `ulimit -v` counts.
static char **fit_address_space(char **next) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < AMPLE_MEMORY) {
        *next++ = format("-Xmx%lluk", (unsigned long long)limit.rlim_cur / 4 / 1024);
        *next++ = "-XX:CompressedClassSpaceSize=64m";
        *next++ = "-XX:ReservedCodeCacheSize=64m";
        setenv("MALLOC_ARENA_MAX", "2", 1);
    }
    return next;
}

static void exec_java_with(char *const *options, int out, int err, char *const *arguments) {
    enum { OPTION_COUNT = sizeof JVM_OPTIONS / sizeof *JVM_OPTIONS, MAX_EXTRA = 64 };
    char *home = find_home();
    char **command = calloc(OPTION_COUNT + MAX_EXTRA + 16 + count_of(options) + count_of(arguments), sizeof *command);
    char **next = command;
    *next++ = format("%s/runtime/bin/java", home);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        *next++ = (char *)JVM_OPTIONS[i];
    }
    next = fit_address_space(next);
    char *cache = find_start_cache(home);
    if (cache) {
        *next++ = format("-XX:AOTCache=%s", cache);
    }
    const char *extra = getenv("WARPLINE_JAVA_OPTIONS");
    char *word = extra ? strtok(strdup(extra), " ") : NULL;
    for (int i = 0; word && i < MAX_EXTRA; i++, word = strtok(NULL, " ")) {
        *next++ = word;
    }
    *next++ = format("-Dwarpline.home=%s", home);
    *next++ = format("-Djava.library.path=%s/lib", home);
    *next++ = format("-Dwarpline.columns=%d,%d", columns_of(out), columns_of(err));
    while (*options) {
        *next++ = *options++;
    }
    *next++ = "-jar";
    *next++ = format("%s/lib/warpline.jar", home);
    memcpy(next, arguments, count_of(arguments) * sizeof *arguments);
    for (size_t i = 0; i < sizeof NOT_FOR_JAVA / sizeof *NOT_FOR_JAVA; i++) {
        unsetenv(NOT_FOR_JAVA[i]);
    }
    // Under any other locale Java can't name a file with an accent.
    setenv("LC_ALL", "C.UTF-8", 1);
    execv(command[0], command);
    fail(
        command[0], strerror(errno),
        "Warpline's Java runtime is missing or broken. Install Warpline again, or link `runtime` to Java 24 or later.");
}

// The copy is "=VALUE", or "" for one that is not set. ChildStarter.java reads them.
static void keep_variable(const char *name) {
    const char *value = getenv(name);
    setenv(format("WARPLINE_USER_%s", name), value ? format("=%s", value) : "", 1);
}

void keep_user_variables(void) {
    keep_variable("LC_ALL");
    keep_variable("MALLOC_ARENA_MAX");
    for (size_t i = 0; i < sizeof NOT_FOR_JAVA / sizeof *NOT_FOR_JAVA; i++) {
        keep_variable(NOT_FOR_JAVA[i]);
    }
}

void exec_java(char *const *arguments) {
    exec_java_with((char *[]){NULL}, STDOUT_FILENO, STDERR_FILENO, arguments);
    __builtin_unreachable();
}

static void send_bytes(const struct channel *channel, const void *bytes, size_t length) {
    for (ssize_t sent = 0; length > 0 && (sent = write(channel->to_java, bytes, length)) > 0; length -= (size_t)sent) {
        bytes = (const char *)bytes + sent;
    }
}

void send_number(const struct channel *channel, int64_t number) { send_bytes(channel, &number, sizeof number); }

static void send_texts(const struct channel *channel, char *const *texts) {
    send_number(channel, (int64_t)count_of(texts));
    for (; *texts; texts++) {
        send_number(channel, (int64_t)strlen(*texts));
        send_bytes(channel, *texts, strlen(*texts));
    }
}

static bool receive_bytes(const struct channel *channel, void *bytes, size_t length) {
    for (ssize_t got = 0; length > 0 && (got = read(channel->from_java, bytes, length)) > 0; length -= (size_t)got) {
        bytes = (char *)bytes + got;
    }
    return length == 0;
}

char **receive_texts(const struct channel *channel) {
    size_t count = 0;
    char **texts = receive_bytes(channel, &count, sizeof count) ? calloc(count + 1, sizeof *texts) : NULL;
    for (size_t i = 0, length = 0; texts && i < count; i++) {
        if (!receive_bytes(channel, &length, sizeof length) || !(texts[i] = calloc(length + 1, 1)) ||
            !receive_bytes(channel, texts[i], length)) {
            for (size_t k = 0; k <= i; k++) {
                free(texts[k]);
            }
            free(texts);
            return NULL;
        }
    }
    return texts;
}

// Out of reach of the terminal's signals, and deaf to those that a batch system sends to all of a job's processes.
static void detach(int from_launcher, int to_launcher, int log) {
    setsid();
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    close(STDIN_FILENO);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        if (fcntl(standard, F_GETFD) < 0) {
            open("/dev/null", O_RDWR);
        }
    }
    close_descriptors(STDERR_FILENO + 1, (int[]){from_launcher, to_launcher, log, -1});
    fcntl(from_launcher, F_SETFD, 0);
    fcntl(to_launcher, F_SETFD, 0);
}

// A JVM that fails prints on standard output too. So it gets the log for both, and Launcher.java is told the real ones.
static void exec_recorder(int from_launcher, int to_launcher, int log, pid_t launcher) {
    detach(from_launcher, to_launcher, log);
    int out = dup(STDOUT_FILENO);
    int err = dup(STDERR_FILENO);
    dup2(getenv("WARPLINE_DEBUG") ? STDERR_FILENO : log, STDERR_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    char *channel = format("-Dwarpline.channel=%d,%d,%d,%d,%d", from_launcher, to_launcher, launcher, out, err);
    // A crash leaves no file in the program's folder.
    exec_java_with(
        (char *[]){channel, "-XX:+ErrorFileToStderr", "-XX:-CreateCoredumpOnCrash", "-XX:-DumpReplayDataOnError", NULL},
        out, err, (char *[]){NULL});
}

static bool open_pipe(int ends[2], int flags) {
    return pipe2(ends, flags) == 0 && (ends[0] = private_descriptor(ends[0])) >= 0 &&
           (ends[1] = private_descriptor(ends[1])) >= 0;
}

struct channel start_java(char **arguments) {
    int down[2];
    int up[2];
    int log[2];
    pid_t launcher = getpid();
    pid_t java =
        open_pipe(down, O_CLOEXEC) && open_pipe(up, O_CLOEXEC) && open_pipe(log, O_CLOEXEC | O_NONBLOCK) ? fork() : -1;
    if (java < 0) {
        run_unrecorded(arguments, strerror(errno));
    }
    if (java == 0) {
        exec_recorder(down[0], up[1], log[1], launcher);
    }
    close(down[0]);
    close(up[1]);
    close(log[1]);
    struct channel channel = {.java = java, .to_java = down[1], .from_java = up[0], .log = log[0]};
    send_texts(&channel, arguments);
    send_texts(&channel, environ);
    return channel;
}

const char *why_java_failed(const struct channel *channel, int status) {
    static const char OWN[] = "warpline: ";
    static char text[1024];
    char *rest = NULL;
    char *line = read(channel->log, text, sizeof text - 1) > 0 ? strtok_r(text, "\n", &rest) : NULL;
    for (; line; line = strtok_r(NULL, "\n", &rest)) {
        line += strncmp(line, OWN, strlen(OWN)) == 0 ? strlen(OWN) : strspn(line, "# ");
        if (*line && !strstr(line, "Error occurred during initialization")) {
            char *last = line + strlen(line) - 1;
            if (*last == '.' || *last == ':') {
                *last = 0;
            }
            return line;
        }
    }
    return WIFSIGNALED(status) ? format("Java was killed by signal %d", WTERMSIG(status))
                               : format("Java ended with status %d", WEXITSTATUS(status));
}
