/* SPDX-License-Identifier: GPL-2.0 */
/* What did not make it into the samples. Complete once all of them have been read. */
#pragma once

#include <stdatomic.h>

#include "util/base/words.h"

struct losses {
	atomic_ulong samples;	       /* from LOST_SAMPLES records */
	atomic_ulong filtered_samples; /* those of them that a BPF filter dropped on purpose */
	atomic_ulong ring_records;     /* from LOST records */
	atomic_ulong ring_overflows;   /* the number of LOST records */
	atomic_ulong aux_truncated;
	atomic_ulong aux_collisions;
	atomic_ulong aux_gaps;
	atomic_ulong damaged_records; /* trace records and samples that could not be decoded */
	atomic_ulong skipped_bytes;   /* between good records */
	atomic_ulong cut_bytes;	      /* of a last record that the recording ends in */
};

/* Appends a line for each kind of loss while recording, and for records that did not decode. */
void losses__describe(const struct losses *losses, strings_t *lines);

/*
 * One line on what is wrong with the file itself, to be freed, or NULL if it is whole. `shortfall`
 * is the reader's, or NULL.
 */
char *losses__describe_damage(const struct losses *losses, const char *shortfall);
