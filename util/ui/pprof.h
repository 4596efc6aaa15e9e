/* SPDX-License-Identifier: GPL-2.0 */
/* --format pprof: samples by call chain, with their level and object as labels. */
#pragma once

#include "util/pipeline/session.h"
#include "util/sample/field.h"

struct pprof_options {
	const char *labels; /* a list of more fields to label samples with, or NULL */
	struct field_options field;
	bool mem_mode;
	u64 max_stack; /* 0 leaves out call chains */
};

/* Writes one profile of all the inputs to stdout. Returns the exit status, or -1. */
int pprof__export(const struct pprof_options *options,
		  const struct session_options *session_options, struct error *err);
