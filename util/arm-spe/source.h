/* SPDX-License-Identifier: GPL-2.0 */
/* Arm SPE traces as a source of samples. */
#pragma once

#include "util/sample/source.h"

#define AUXTRACE_TYPE_ARM_SPE 4

/*
 * Adds the events that `itrace` asks for to the recording; NULL asks for all. `time_conv` is the
 * TIME_CONV record, or NULL.
 */
struct source *spe_source__new(struct recording *recording, const struct record *auxtrace_info,
			       const struct record *time_conv, const char *itrace,
			       unsigned int nr_workers, struct error *err);
