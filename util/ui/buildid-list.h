/* SPDX-License-Identifier: GPL-2.0 */
/* The text of buildid-list. */
#pragma once

#include "util/base/text.h"
#include "util/pipeline/session.h"

/* Whether the recording's own list is the answer, so that its samples need not be read. */
bool buildid_list__is_stored(struct session *session, bool with_hits);
void buildid_list__print_stored(struct text *out, const struct env *env);
/* The binaries that a sample or its call chain lies in. */
int buildid_list__print_hits(struct text *out, struct session *session, struct error *err);
