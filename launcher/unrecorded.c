// Runs the program when Java can't. Only then does the launcher read the command line, and only to find the program.
#include "launcher.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// The two UnrecordedTests hold these lists to Java's. Each word has a space on both sides.
static const char OTHER_COMMANDS[] = " model demo completion man-page warm-up ";
static const char FLAGS_WITH_VALUE[] = " --output --profile-from-start --delay --duration --keep-last --sample-rate"
                                       " --cupti --mine --capture-dir --capture-limit --env --preset --config"
                                       " --duty --trigger --stall-after --metrics-file ";
static const char NVPROF_SWITCHES[] =
    " -s -f --print-summary --print-gpu-summary --print-api-summary --print-summary-per-gpu --print-gpu-trace"
    " --print-api-trace --print-openacc-summary --dependency-analysis --csv --quiet --force-overwrite"
    " --profile-child-processes --print-dependency-analysis-trace --print-openacc-trace --print-openacc-constructs"
    " --print-openmp-summary --query-metrics --query-events --analysis-metrics --profile-all-processes"
    " --print-nvlink-topology --print-pci-topology ";
static const char HELP_FLAGS[] = " -h --help -V --version ";

static bool is_in(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; at[1]; at = strchr(at + 1, ' ')) {
        if (strcspn(at + 1, " ") == length && strncmp(at + 1, word, length) == 0) {
            return true;
        }
    }
    return false;
}

// -o takes the next word only if it is the last of a cluster, as in -qfo.
static bool takes_value(const char *flag) {
    return is_in(FLAGS_WITH_VALUE, flag) || strcmp(flag + 1 + strspn(flag + 1, "qf"), "o") == 0;
}

// Applies --env on the way. NULL if there is no program.
static char **find_program(char **words) {
    if (!*words || is_in(OTHER_COMMANDS, *words)) {
        return NULL;
    }
    bool is_nvprof = strcmp(*words, "nvprof") == 0;
    words += is_in(" record run nvprof ", *words);
    while (*words && **words == '-') {
        char *flag = *words++;
        if (strcmp(flag, "--") == 0) {
            break;
        }
        if (is_in(HELP_FLAGS, flag)) {
            return NULL;
        }
        char *value = *words && (is_nvprof ? !is_in(NVPROF_SWITCHES, flag) : takes_value(flag)) ? *words++ : NULL;
        char *variable = strcmp(flag, "--env") == 0 ? value : strncmp(flag, "--env=", 6) == 0 ? flag + 6 : NULL;
        if (variable && strchr(variable, '=')) {
            putenv(variable);
        }
    }
    return *words ? words : NULL;
}

static bool is_below(int resource, rlim_t enough) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur < enough;
}

static const char *advice(void) {
    return is_below(RLIMIT_NOFILE, 64)           ? "Raise the limit on open files (ulimit -n)."
           : is_below(RLIMIT_AS, AMPLE_MEMORY)   ? "Raise the limit on virtual memory (ulimit -v)."
           : is_below(RLIMIT_DATA, AMPLE_MEMORY) ? "Raise the limit on data (ulimit -d)."
           : is_below(RLIMIT_NPROC, 256)         ? "Raise the limit on processes (ulimit -u)."
                                                 : "WARPLINE_DEBUG=1 shows more.";
}

void run_unrecorded(char **arguments, const char *reason) {
    char **command = find_program(arguments);
    if (!command) {
        fprintf(stderr, "warpline: Java could not start (%s). %s\n", reason, advice());
        _exit(1);
    }
    fprintf(stderr, "warpline: %s runs unrecorded, with no settings but --env: the recorder could not start (%s). %s\n",
            command[0], reason, advice());
    discard_own_signals();
    restore_signals();
    execvp(command[0], command);
    int error = errno;
    fprintf(stderr, "warpline: %s can't be run: %s.\n", command[0], strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}
