// SPDX-License-Identifier: GPL-2.0
#include "util/base/last-words.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/base/error.h"
#include "util/base/file.h"

static _Thread_local const char *explanation;
static struct sigaction displaced[2]; /* the actions for SIGSEGV and SIGFPE */

void exit_with_message(const char *message)
{
	static atomic_flag is_said = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&is_said))
		pause();
	file__write_all(STDERR_FILENO, message, strlen(message));
	_exit(EXIT_FAILED);
}

/* On return the instruction fails again. */
static void on_crash(int number)
{
	if (explanation)
		exit_with_message(explanation);
	sigaction(number, &displaced[number == SIGFPE], NULL);
}

static void catch_crashes(void)
{
	const struct sigaction action = { .sa_handler = on_crash };

	sigaction(SIGSEGV, &action, &displaced[0]);
	sigaction(SIGFPE, &action, &displaced[1]);
}

void explain_crashes(const char *message)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, catch_crashes);
	explanation = message;
}
