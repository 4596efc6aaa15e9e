/* SPDX-License-Identifier: GPL-2.0 */
/* The launched command, and the signals that end a recording. */
#pragma once

#include <signal.h>

#include "util/base/error.h"

struct workload {
	int signal_fd; /* readable when workload__is_over() has news */
	sigset_t old_mask;
	int signal;	    /* the one that asked us to stop, or 0 */
	bool signal_shared; /* it came from the terminal, so the command got it too */

	char **command; /* or NULL */
	pid_t pid;	/* 0 once it has been reaped */
	int go_fd;	/* the child waits for a byte here; then it sends back exec's errno */
	int status;	/* as a shell would give it */
};

/*
 * Takes over the signals, and forks a child that waits to run the command, if there is one. With
 * `spare_stdout` its standard output goes to standard error. Free the workload even if this fails.
 */
int workload__prepare(struct workload *workload, char **command, bool spare_stdout,
		      struct error *err);
/* Returns once the command has been executed. */
int workload__start(struct workload *workload, struct error *err);
/* Whether the command has ended or a signal has come. Does not block. */
bool workload__is_over(struct workload *workload);
/* Ends the command if it still runs, and waits for it or for another signal. Returns its status. */
int workload__end(struct workload *workload);
void workload__free(struct workload *workload);
