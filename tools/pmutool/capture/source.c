#include "tools/pmutool/capture/source.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "tools/pmutool/util/status.h"

/* The image gives up on a port that stays busy, so a slow reader of our output must not fill it. */
#define PIPE_SIZE (1 << 20)
#define EXIT_WAIT_MILLISECONDS 2000
#define CANNOT_EXECUTE 127

#define RATE(number)                                                                               \
    {                                                                                              \
#number, B##number                                                                         \
    }

static const struct {
    const char *name;
    speed_t speed;
} rates[] = {RATE(1200),    RATE(2400),    RATE(4800),    RATE(9600),    RATE(19200),
             RATE(38400),   RATE(57600),   RATE(115200),  RATE(230400),  RATE(460800),
             RATE(500000),  RATE(576000),  RATE(921600),  RATE(1000000), RATE(1152000),
             RATE(1500000), RATE(2000000), RATE(2500000), RATE(3000000), RATE(3500000),
             RATE(4000000)};

static speed_t find_speed(const char *baud)
{
    for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
        if (strcmp(rates[i].name, baud) == 0)
            return rates[i].speed;
    }
    return B0;
}

/* 8N1, with no echo, no flow control and no need for a carrier. */
static bool set_up_terminal(int serial, speed_t speed)
{
    struct termios settings;

    if (tcgetattr(serial, &settings) != 0)
        return false;
    cfmakeraw(&settings);
    settings.c_iflag &= ~(tcflag_t)IXOFF;
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CRTSCTS | CSTOPB);
    return (speed == B0 || cfsetspeed(&settings, speed) == 0) &&
           tcsetattr(serial, TCSANOW, &settings) == 0;
}

bool source_open_device(struct source *source, const char *path, const char *baud)
{
    speed_t speed = baud ? find_speed(baud) : B0;
    bool piped = strcmp(path, "-") == 0;

    if (baud && speed == B0) {
        complain("--baud takes a standard rate from 1200 to 4000000, such as 115200, not '%s'",
                 baud);
        return false;
    }
    *source =
        (struct source){.serial = piped ? dup(STDIN_FILENO)
                                        : open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC),
                        .errors = -1};
    if (source->serial < 0) {
        complain("cannot open %s: %s%s", path, strerror(errno),
                 errno == EACCES ? "; a serial port usually needs the group dialout" : "");
        return false;
    }
    if (!piped && (baud || isatty(source->serial)) && !set_up_terminal(source->serial, speed)) {
        complain("cannot set %s up as a serial port: %s", path, strerror(errno));
        close(source->serial);
        return false;
    }
    return true;
}

static void become_program(char *const *arguments, int input, int output, int errors)
{
    /* So that an emulator does not outlive a pmutool that is killed outright. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    execvp(arguments[0], arguments);
    complain("cannot run %s: %s", arguments[0], strerror(errno));
    _exit(CANNOT_EXECUTE);
}

bool source_start_program(struct source *source, char *const *arguments, const char *input_path)
{
    int output[2], errors[2];
    int input = open(input_path, O_RDONLY | O_CLOEXEC);

    if (input < 0) {
        complain("cannot open %s: %s", input_path, strerror(errno));
        return false;
    }

    pid_t program = pipe2(output, O_CLOEXEC) == 0 && pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;

    if (program < 0) {
        complain("cannot run %s: %s", arguments[0], strerror(errno));
        return false;
    }
    if (program == 0)
        become_program(arguments, input, output[1], errors[1]);
    close(input);
    close(output[1]);
    close(errors[1]);
    fcntl(output[0], F_SETPIPE_SZ, PIPE_SIZE);
    *source = (struct source){output[0], errors[0], program};
    return true;
}

static bool ends_soon(pid_t program, int *status)
{
    for (unsigned waited = 0; waited < EXIT_WAIT_MILLISECONDS; waited++) {
        if (waitpid(program, status, WNOHANG) == program)
            return true;
        usleep(1000);
    }
    return false;
}

int source_close(struct source *source, bool output_closed)
{
    int status = 0;

    if (source->program && !(output_closed && ends_soon(source->program, &status))) {
        kill(source->program, SIGTERM);
        if (!ends_soon(source->program, &status)) {
            kill(source->program, SIGKILL);
            waitpid(source->program, &status, 0);
        }
    }
    close(source->serial);
    if (source->errors >= 0)
        close(source->errors);
    return WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}
