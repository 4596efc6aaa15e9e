// SPDX-License-Identifier: GPL-2.0
#include "util/record/workload.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_SIGNALLED 128
#define STATUS_NOT_RUN 127

static bool is_ignored(int signal)
{
	struct sigaction action;

	return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* SIGPIPE and SIGXFSZ are taken so that the write that raises them fails instead. */
static int take_signals(struct workload *workload, struct error *err)
{
	static const int taken[] = { SIGINT, SIGTERM, SIGCHLD, SIGPIPE, SIGXFSZ };
	sigset_t mask;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&mask, taken[i]);
	if (!is_ignored(SIGHUP))
		sigaddset(&mask, SIGHUP);
	/* If our parent ignores it, the command would be reaped before we saw its status. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &mask, &workload->old_mask);
	workload->signal_fd = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	return workload->signal_fd < 0 ? error__system(err, "cannot watch for signals") : 0;
}

__attribute__((noreturn)) static void run_child(const struct workload *workload, int fd,
						bool spare_stdout)
{
	char go;

	sigprocmask(SIG_SETMASK, &workload->old_mask, NULL);
	if (spare_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(fd, &go, 1) == 1) {
		execvp(workload->command[0], workload->command);
		send(fd, &errno, sizeof(errno), MSG_NOSIGNAL);
	}
	_exit(STATUS_NOT_RUN);
}

int workload__prepare(struct workload *workload, char **command, bool spare_stdout,
		      struct error *err)
{
	int ends[2];
	pid_t pid;

	*workload = (struct workload){ .command = command, .go_fd = -1 };
	if (take_signals(workload, err))
		return -1;
	if (!command)
		return 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__system(err, "cannot start '%s'", command[0]);
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_child(workload, ends[1], spare_stdout);
	}
	workload->go_fd = ends[0];
	workload->pid = pid < 0 ? 0 : pid;
	if (pid < 0)
		error__system(err, "cannot start '%s'", command[0]);
	close(ends[1]);
	return pid < 0 ? -1 : 0;
}

int workload__start(struct workload *workload, struct error *err)
{
	int code = 0;

	if (!workload->command)
		return 0;
	if (write(workload->go_fd, "", 1) != 1 || read(workload->go_fd, &code, sizeof(code)) < 0)
		code = errno;
	errno = code;
	return code ? error__system(err, "cannot run '%s'", workload->command[0]) : 0;
}

static void read_signals(struct workload *workload)
{
	struct signalfd_siginfo info;

	while (read(workload->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo != SIGINT && info.ssi_signo != SIGTERM &&
		    info.ssi_signo != SIGHUP)
			continue;
		workload->signal = info.ssi_signo;
		workload->signal_shared = info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL;
	}
}

bool workload__is_over(struct workload *workload)
{
	int status;

	read_signals(workload);
	if (workload->pid && waitpid(workload->pid, &status, WNOHANG) == workload->pid) {
		workload->pid = 0;
		workload->status = WIFEXITED(status) ? WEXITSTATUS(status)
						     : STATUS_SIGNALLED + WTERMSIG(status);
	}
	return workload->signal || (workload->command && !workload->pid);
}

int workload__end(struct workload *workload)
{
	workload__is_over(workload);
	/* SIGTERM, since a command started in the background ignores SIGINT. */
	if (workload->pid && !workload->signal_shared)
		kill(workload->pid, SIGTERM);
	workload->signal = 0;
	while (workload->pid && !workload__is_over(workload))
		poll(&(struct pollfd){ workload->signal_fd, POLLIN, 0 }, 1, -1);
	if (workload->pid) {
		notice("'%s' is still running, as process %d", workload->command[0], workload->pid);
		workload->pid = 0;
		workload->status = STATUS_SIGNALLED + workload->signal;
	}
	return workload->status;
}

void workload__free(struct workload *workload)
{
	if (workload->go_fd >= 0)
		close(workload->go_fd);
	if (workload->signal_fd >= 0) {
		workload__end(workload);
		close(workload->signal_fd);
	}
	sigprocmask(SIG_SETMASK, &workload->old_mask, NULL);
}
