"""terminal.py KEY COMMAND...: runs the command as a shell's job on a terminal, and presses Ctrl-KEY when it is ready.

Prints what the shell would learn of the job, then what the terminal showed.
"""

import os
import pty
import signal
import sys

KEYS = {"C": b"\x03", "Z": b"\x1a", "\\": b"\x1c"}


def be_shell(report):
    job = os.fork()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    if job == 0:
        os.setpgid(0, 0)
        os.tcsetpgrp(0, os.getpid())
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTOU):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(sys.argv[2], sys.argv[2:])
    while os.WIFSTOPPED(status := os.waitpid(job, os.WUNTRACED)[1]):
        os.write(report, f"stopped by {signal.Signals(os.WSTOPSIG(status)).name}\n".encode())
        os.killpg(job, signal.SIGCONT)
        print("continued", flush=True)
    os.write(report, f"ended with {os.waitstatus_to_exitcode(status)}\n".encode())
    os._exit(0)


def read_until(text):
    global shown
    while text not in shown:
        try:
            shown += os.read(terminal, 4096)
        except OSError:
            return


report = os.dup(1)
shell, terminal = pty.fork()
if shell == 0:
    be_shell(report)
shown = b""
read_until(b"ready")
os.write(terminal, KEYS[sys.argv[1]])
if sys.argv[1] == "Z":
    read_until(b"continued")
    os.write(terminal, b"\n")
read_until(b"\0")
sys.stdout.buffer.write(shown)
