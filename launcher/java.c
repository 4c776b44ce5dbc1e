// Finds and starts Warpline's Java side, and talks to it.
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// These are meant for the user's program.
static const char *const NOT_FOR_JAVA[] = {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "LD_PRELOAD"};

// Most commands are over in a second, so methods must be hotter than usual before they are compiled.
static const char *const JVM_OPTIONS[] = {"-XX:+UseSerialGC",
                                          "-XX:Tier3InvocationThreshold=1000",
                                          "-XX:Tier3MinInvocationThreshold=500",
                                          "-XX:Tier3CompileThreshold=6000",
                                          "-XX:Tier4InvocationThreshold=30000",
                                          "-XX:Tier4MinInvocationThreshold=5000",
                                          "-XX:Tier4CompileThreshold=60000",
                                          "-Xms64m",
                                          "-Xmn48m",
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

static void exec_java_with(char *property, char *const *arguments) {
    enum { OPTION_COUNT = sizeof JVM_OPTIONS / sizeof *JVM_OPTIONS, MAX_EXTRA = 64 };
    char *home = find_home();
    char **command = calloc(OPTION_COUNT + MAX_EXTRA + 16 + count_of(arguments), sizeof *command);
    char **next = command;
    *next++ = format("%s/runtime/bin/java", home);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        *next++ = (char *)JVM_OPTIONS[i];
    }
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
    *next++ = format("-Dwarpline.columns=%d,%d", columns_of(STDOUT_FILENO), columns_of(STDERR_FILENO));
    if (property) {
        *next++ = property;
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
    fail(command[0], strerror(errno),
         "Warpline's Java runtime is missing or broken. Install Warpline again, or link `runtime` to a JDK 25.");
}

void exec_java(char *const *arguments) {
    exec_java_with(NULL, arguments);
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
            fail("its recorder ended before the program started", "killed", "Try again.");
        }
    }
    return texts;
}

// Out of reach of the terminal's signals, and deaf to those that a batch system sends to all of a job's processes.
static void detach(int from_launcher, int to_launcher) {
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
    close_descriptors(STDERR_FILENO + 1, (int[]){from_launcher, to_launcher, -1});
    fcntl(from_launcher, F_SETFD, 0);
    fcntl(to_launcher, F_SETFD, 0);
}

struct channel start_java(char **arguments) {
    int down[2];
    int up[2];
    if (pipe(down) != 0 || pipe(up) != 0) {
        fail("can't make a pipe", strerror(errno), "Raise the limit on open files (ulimit -n).");
    }
    for (int end = 0; end < 2; end++) {
        down[end] = private_descriptor(down[end]);
        up[end] = private_descriptor(up[end]);
    }
    struct channel channel = {.java = fork(), .to_java = down[1], .from_java = up[0]};
    if (channel.java < 0) {
        fail("can't start its recorder", strerror(errno), "Raise the limit on processes (ulimit -u).");
    }
    if (channel.java == 0) {
        detach(down[0], up[1]);
        exec_java_with(format("-Dwarpline.channel=%d,%d,%d", down[0], up[1], getppid()), (char *[]){NULL});
    }
    close(down[0]);
    close(up[1]);
    send_texts(&channel, arguments);
    send_texts(&channel, environ);
    return channel;
}
