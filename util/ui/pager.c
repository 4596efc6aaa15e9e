// SPDX-License-Identifier: GPL-2.0
#include "util/ui/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without less, the text must still be shown. */
#define DEFAULT_PAGER "command -v less >/dev/null && exec less; exec cat"

int option__color_mode(void *target, const char *argument, struct error *err)
{
	static const char *const names[] = { "auto", "always", "never" };

	for (size_t mode = 0; mode < ARRAY_SIZE(names); mode++) {
		if (!strcmp(argument ?: "always", names[mode])) {
			*(enum color_mode *)target = mode;
			return 0;
		}
	}
	return error__usage(err, "'%s' is none of always, never and auto", argument);
}

static bool terminal_wants_color(void)
{
	const char *no_color = getenv("NO_COLOR");

	return strcmp(getenv("TERM") ?: "dumb", "dumb") != 0 && !(no_color && *no_color);
}

static int spawn_pager(struct pager *pager, const char *command, struct error *err)
{
	/* Unless told otherwise, less keeps colours and long lines, and skips a short text. */
	char *const argv[] = { "sh", "-c", "export LESS=\"${LESS-FRSX}\"; eval \"$0\"",
			       (char *)command, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], failure;

	if (pipe2(ends, O_CLOEXEC))
		return error__system(err, "cannot make a pipe to the pager");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	failure = posix_spawn(&pager->pid, "/bin/sh", &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (failure) {
		close(ends[1]);
		errno = failure;
		return error__system(err, "cannot start the pager");
	}
	pager->fd = ends[1];
	return 0;
}

int pager__start(struct pager *pager, enum color_mode mode, struct error *err)
{
	const char *command = getenv("PERF_PAGER") ?: getenv("PAGER") ?: DEFAULT_PAGER;
	bool on_terminal = isatty(STDOUT_FILENO);

	*pager = (struct pager){ .fd = STDOUT_FILENO, .color = mode == COLOR_ALWAYS };
	if (!on_terminal)
		return 0;
	pager->color |= mode == COLOR_AUTO && terminal_wants_color();
	if (!*command || !strcmp(command, "cat"))
		return 0;
	return spawn_pager(pager, command, err);
}

void pager__finish(struct pager *pager)
{
	if (!pager->pid)
		return;
	close(pager->fd);
	/* Ctrl-C is now the pager's: dying of it would leave two programs on one terminal. */
	signal(SIGINT, SIG_IGN);
	while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR)
		;
	pager->pid = 0;
}
