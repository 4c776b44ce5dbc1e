// Finds and starts Warpline's Java side.
#include "launcher.h"

enum { MAX_PATH_LENGTH = 32768 };

// These are meant for the user's program.
static const wchar_t *const NOT_FOR_JAVA[] = {L"JAVA_TOOL_OPTIONS", L"_JAVA_OPTIONS", L"JDK_JAVA_OPTIONS"};

static const wchar_t JVM_OPTIONS[] = L" -XX:+UseSerialGC -Xms64m -Xmn48m -XX:-UsePerfData -Xlog:disable"
                                     L" -Djava.awt.headless=true --enable-native-access=ALL-UNNAMED ";

static HANDLE job;

static wchar_t *parent_of(wchar_t *path) {
    wchar_t *slash = wcsrchr(path, L'\\');
    *(slash ? slash : path) = 0;
    return path;
}

static bool exists(const wchar_t *path) { return GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES; }

// pip puts a copy of this program in Scripts: beside libexec in an environment, and a folder deeper with --user.
static wchar_t *find_home(void) {
    static wchar_t own_path[MAX_PATH_LENGTH];
    GetModuleFileNameW(NULL, own_path, MAX_PATH_LENGTH);
    wchar_t *above = parent_of(parent_of(own_path));
    wchar_t *homes[] = {above, JOIN(above, L"\\libexec\\warpline"),
                        JOIN(parent_of(JOIN(above)), L"\\libexec\\warpline")};
    for (size_t i = 0; i < ARRAYSIZE(homes); i++) {
        if (exists(JOIN(homes[i], L"\\lib\\warpline.jar"))) {
            return homes[i];
        }
    }
    fail(JOIN(L"its other files are not in ", above), 0,
         L"Leave warpline.exe in the folder bin of the unpacked zip, and add that folder to PATH.");
}

// java.exe reads its arguments in the local code page. A short name fits any, where the disk keeps them.
static wchar_t *as_java_can_read(wchar_t *path) {
    BOOL lost = FALSE;
    WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, path, -1, NULL, 0, NULL, GetACP() == CP_UTF8 ? NULL : &lost);
    if (lost) {
        GetShortPathNameW(path, path, (DWORD)wcslen(path) + 1);
    }
    return path;
}

static void set_job_limits(DWORD limits) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job_limits = {.BasicLimitInformation.LimitFlags = limits};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &job_limits, sizeof job_limits);
}

void let_java_outlive_us(void) { set_job_limits(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK); }

static HANDLE or_nothing(HANDLE handle) {
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    return handle ? handle : CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
}

// Java inherits these three and nothing else, so that a pipe which the program closes is really closed.
static DWORD create_with_handles(const wchar_t *java, wchar_t *command, HANDLE handles[3], PROCESS_INFORMATION *made) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &bytes);
    STARTUPINFOEXW start = {.StartupInfo = {.cb = sizeof start,
                                            .dwFlags = STARTF_USESTDHANDLES,
                                            .hStdInput = handles[0],
                                            .hStdOutput = handles[1],
                                            .hStdError = handles[2]},
                            .lpAttributeList = allocate(bytes, 1)};
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &bytes);
    UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles, 3 * sizeof *handles,
                              NULL, NULL);
    DWORD flags = CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT;
    DWORD error = CreateProcessW(java, command, NULL, NULL, TRUE, flags, NULL, NULL, &start.StartupInfo, made)
                      ? 0
                      : GetLastError();
    for (int i = 0; i < 3; i++) {
        CloseHandle(handles[i]);
    }
    return error;
}

HANDLE start_java(bool reads_input) {
    wchar_t *home = as_java_can_read(find_home());
    wchar_t *java = JOIN(home, L"\\runtime\\bin\\java.exe");
    wchar_t *channel = open_channel();
    wchar_t *extra = variable(L"WARPLINE_JAVA_OPTIONS");
    HANDLE out = GetStdHandle(STD_OUTPUT_HANDLE);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    wchar_t *command = JOIN(
        quoted(java), JVM_OPTIONS, extra ? extra : L"", L" ", quoted(JOIN(L"-Dwarpline.home=", home)), L" ",
        quoted(JOIN(L"-Djava.library.path=", home, L"\\lib")), L" -Dwarpline.columns=", decimal(console_columns(out)),
        L",", decimal(console_columns(errors)), L" -Dwarpline.channel=", channel, L"-down,", channel, L"-up,",
        decimal(GetCurrentProcessId()), L" -jar ", quoted(JOIN(home, L"\\lib\\warpline.jar")));
    HANDLE handles[] = {or_nothing(reads_input ? inheritable(GetStdHandle(STD_INPUT_HANDLE)) : NULL),
                        or_nothing(output_for_java(out)), or_nothing(output_for_java(errors))};
    wchar_t *hidden[ARRAYSIZE(NOT_FOR_JAVA)];
    for (size_t i = 0; i < ARRAYSIZE(NOT_FOR_JAVA); i++) {
        hidden[i] = variable(NOT_FOR_JAVA[i]);
        SetEnvironmentVariableW(NOT_FOR_JAVA[i], NULL);
    }
    PROCESS_INFORMATION made;
    DWORD error = create_with_handles(java, command, handles, &made);
    for (size_t i = 0; i < ARRAYSIZE(NOT_FOR_JAVA); i++) {
        SetEnvironmentVariableW(NOT_FOR_JAVA[i], hidden[i]);
    }
    if (error) {
        fail(java, error, L"Warpline's Java runtime is missing or broken. Install Warpline again.");
    }
    CloseHandle(made.hThread);
    job = CreateJobObjectW(NULL, NULL);
    set_job_limits(JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
    AssignProcessToJobObject(job, made.hProcess);
    return made.hProcess;
}
