// The JVM's ahead-of-time cache. It fits only the very files that it was made from, down to their dates, so a package
// can't hold it. An installation that has lib/warm-up makes one in the user's cache, after its first command.
#include "launcher.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_turned_off(void) {
    const char *setting = getenv("WARPLINE_START_CACHE");
    return setting && strcmp(setting, "off") == 0;
}

static char *own_cache(const char *home) {
    char *cache = format("%s/lib/warpline.aot", home);
    return access(cache, F_OK) == 0 ? cache : NULL;
}

// Named after the installation's folder and the date of its jar.
static char *users_cache(const char *home) {
    const char *chosen = getenv("XDG_CACHE_HOME");
    const char *user = getenv("HOME");
    const char *base = chosen && chosen[0] == '/' ? chosen : user && user[0] == '/' ? format("%s/.cache", user) : NULL;
    struct stat jar;
    if (!base || access(format("%s/lib/warm-up", home), X_OK) != 0 ||
        stat(format("%s/lib/warpline.jar", home), &jar) != 0) {
        return NULL;
    }
    uint64_t hash = 0xcbf29ce484222325; // FNV-1a
    for (const char *letter = home; *letter; letter++) {
        hash = (hash ^ (uint8_t)*letter) * 0x100000001b3;
    }
    return format("%s/warpline/start/%016llx-%lld.aot", base, (unsigned long long)hash, (long long)jar.st_mtime);
}

char *find_start_cache(const char *home) {
    char *cache = is_turned_off() ? NULL : own_cache(home) ? own_cache(home) : users_cache(home);
    struct stat file;
    // An empty one stands for a warm-up that failed.
    return cache && stat(cache, &file) == 0 && file.st_size > 0 ? cache : NULL;
}

// The lock goes with the descriptor to the warm-up, so that of a job's many ranks only one runs it.
static bool lock_folder_of(const char *file) {
    char *folder = strdup(file);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(folder, 0700);
        *slash = '/';
    }
    *strrchr(folder, '/') = 0;
    int lock = open(format("%s/lock", folder), O_RDWR | O_CREAT, 0600);
    return lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
}

// It holds nothing that a caller might wait for: no pipe, no terminal, no folder.
static void exec_warm_up(const char *home, char *cache) {
    setsid();
    setpriority(PRIO_PROCESS, 0, 19);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    close_descriptors(STDIN_FILENO, (int[]){-1});
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        open("/dev/null", O_RDWR);
    }
    if (chdir("/") == 0 && lock_folder_of(cache) && access(cache, F_OK) != 0) {
        char *script = format("%s/lib/warm-up", home);
        execv(script, (char *[]){script, cache, NULL});
    }
}

void make_start_cache(const char *home) {
    char *cache = is_turned_off() || own_cache(home) ? NULL : users_cache(home);
    pid_t child = cache && access(cache, F_OK) != 0 ? fork() : -1;
    if (child == 0) {
        if (fork() == 0) {
            exec_warm_up(home, cache);
        }
        _exit(0);
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}
