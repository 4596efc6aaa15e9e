/* SPDX-License-Identifier: GPL-2.0 */
/* What c2c report finds, for other programs. Documentation/exports.md has the schema. */
#pragma once

#include "util/analysis/sharing.h"
#include "util/ui/c2c.h"
#include "util/ui/export-tables.h"

extern const struct export_schema c2c_schema;

/* CSV and JSON Lines can take one recording after another. */
void c2c_export__add(struct export_tables *out, const struct recording *recording,
		     const struct c2c_view *view, const struct c2c_tables *tables,
		     const struct sharing *sharing);
