/* SPDX-License-Identifier: GPL-2.0 */
/* For a failure that comes as a signal, and so cannot travel up. */
#pragma once

/* Writes the message, once however many threads fail, and exits. A signal handler may call it. */
__attribute__((noreturn)) void exit_with_message(const char *message);

/*
 * Until it is called with NULL, a bad address or a division by zero in this thread exits with the
 * message. For a library that trusts its input.
 */
void explain_crashes(const char *message);
