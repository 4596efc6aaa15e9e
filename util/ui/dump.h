/* SPDX-License-Identifier: GPL-2.0 */
/* The raw dumps. Each reads an open session to its end. */
#pragma once

#include "util/pipeline/session.h"

struct mem_dump_options {
	const char *separator; /* NULL for a space */
	bool phys_addr;
	bool data_page_size;
};

/* `mem report -D`: a row of numbers for each sample that passes the filters. */
int dump__mem_samples(struct session *session, const struct mem_dump_options *options, int fd,
		      struct error *err);

/* `report -D`: each record in hex and in words, and then their counts. */
int dump__records(struct session *session, int fd, struct error *err);
