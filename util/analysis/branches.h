/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns each sample into one for every entry of its branch stack. The target takes the place of
 * the sample's code, and the source that of its data.
 */
#pragma once

#include "util/pipeline/session.h"

struct branches *branches__new(struct session *session, struct consumer next, bool hide_unresolved);
void branches__free(struct branches *branches);
struct consumer branches__consumer(struct branches *branches);
