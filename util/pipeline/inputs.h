/* SPDX-License-Identifier: GPL-2.0 */
/* Commands that read several recordings, one after another. */
#pragma once

#include "util/pipeline/session.h"

/* Reads the session to its end. Returns 0, -1, or INPUT_KEPT to close it itself, later. */
typedef int input_fn(void *context, struct session *session, struct error *err);

#define INPUT_KEPT 1

/* Opens, reads and concludes each input, or the default one. Returns the exit status, or -1. */
int inputs__read(const struct session_options *options, input_fn *read, void *context,
		 struct error *err);
