/* SPDX-License-Identifier: GPL-2.0 */
/* The fields that tell machines and builds apart: host and build_id. */
#pragma once

#include "util/sample/field.h"

extern const struct field_set origin_fields;

/* Appends nothing for NULL, or for a binary whose build id was not recorded. */
void dso__print_build_id(const struct dso *dso, struct text *out);
