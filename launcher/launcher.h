// The launcher starts the user's program exactly as a shell would, which a JVM can't, and runs Java beside it.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

__attribute__((noreturn)) void fail(const char *what, const char *detail, const char *fix);

__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

// The folder that holds the installation's bin/ and lib/.
char *find_home(void);
// NULL if there is none.
char *find_start_cache(const char *home);
// Starts making it in the background, if it is wanted and missing. Not for while a program is being measured.
void make_start_cache(const char *home);

// Replaces this process with Warpline's Java side. The arguments end with NULL.
__attribute__((noreturn)) void exec_java(char *const *arguments);

// The two pipes to a Java side that runs in a session of its own. Launcher.java describes the messages.
struct channel {
    pid_t java;
    int to_java;
    int from_java;
};
struct channel start_java(char **arguments);
void send_number(const struct channel *channel, int64_t number);
// A list that ends with NULL, or NULL if Java has gone.
char **receive_texts(const struct channel *channel);

// Blocks every signal, to be taken from the descriptor that it returns, and remembers how they were set.
int take_signals(void);
void restore_signals(void);
// Returns once this process has been continued.
void stop_self(int signal_number);
// The witness is a process in our group. A signal that it got too was sent to the group, and so has reached the
// program already; any other was meant for the program and sent to us alone.
void start_witness(char **arguments);
bool witness_saw(int signal_number);
void stop_witness(void);
extern int witness_socket;

// Closes descriptors from `first` up, but for those listed. The list ends with -1.
void close_descriptors(int first, const int *kept);
// Moves a descriptor of ours clear of the standard three, which the user may have closed.
int private_descriptor(int descriptor);
