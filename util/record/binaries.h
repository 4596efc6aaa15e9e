/* SPDX-License-Identifier: GPL-2.0 */
/* A stage that notes which binaries were sampled, to record their build ids and to cache them. */
#pragma once

#include "util/record/stage.h"

struct binaries;

/* With `keep_all`, those that no sample touched are kept too, as a trace needs. */
struct binaries *binaries__new(bool keep_all);
/* Freeing the stage frees the binaries. */
struct stage *binaries__stage(struct binaries *binaries);

/* Appends the entries of FEATURE_BUILD_ID. */
void binaries__list(struct binaries *binaries, struct text *section);
/* Copies them into the build-id cache. A failure is only worth a notice. */
void binaries__cache(struct binaries *binaries);
