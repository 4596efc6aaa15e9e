/* SPDX-License-Identifier: GPL-2.0 */
/* The sentences of a summary, for all its forms. They are not wrapped, and names not escaped. */
#pragma once

#include "util/analysis/summary.h"

struct finding_words {
	const char *kind; /* for programs: "false_sharing", "dram"... */
	struct text title;
	struct text evidence;
	struct text where;
	struct text advice;
	struct code_site site; /* the first that `where` names */
};

struct finding_words finding__words(const struct summary *summary, const struct finding *finding);
void finding_words__free(struct finding_words *words);

/* Its busiest write, as writes are the cause; or else its busiest read. */
const struct sharing_use *sharing_member__telling_use(const struct sharing_member *member);

/* What is summarised: "perf.data: 21953 samples". */
void summary__print_heading(const struct summary *summary, struct text *out);
/* For a summary without findings. */
void summary__print_no_findings(const struct summary *summary, struct text *out);

#define SUMMARY_MOST_NOTES 6

/* Appends how to read the numbers, a paragraph at a time. */
void summary__notes(const struct summary *summary, strings_t *notes);

/* "128 MiB", "1.5 KiB", "24 bytes". */
void text__size(struct text *out, u64 bytes);
/* "12.3%", and "<0.1%" for a share that is not 0. */
void text__share(struct text *out, double percent);
/* A name, of which the middle gives way to "..." past `most` bytes. */
void text__shortened(struct text *out, const char *name, size_t most);
