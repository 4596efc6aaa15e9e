// SPDX-License-Identifier: GPL-2.0
#include "util/ui/export-tables.h"

#define FLUSH_SIZE (256 * KIB)

struct export_tables export_tables__begin(const struct export_schema *schema,
					  enum export_format format, int fd, struct error *err)
{
	struct export_tables tables = { .schema = schema, .format = format, .fd = fd, .err = err };

	if (format == EXPORT_JSON)
		text__printf(&tables.text,
			     "{\"schema\":\"%s\",\"version\":%s,\n\"%s\":", schema->name,
			     EXPORT_VERSION, schema->tables[0]);
	if (format != EXPORT_CSV)
		return tables;
	text__string(&tables.text, "version,table");
	for (size_t i = 0; i < schema->nr_cells; i++)
		text__printf(&tables.text, ",%s", schema->cells[i].name);
	text__char(&tables.text, '\n');
	return tables;
}

/* Ends the JSON member at hand and any empty ones, and begins that of `table` if there is one. */
static void move_to(struct export_tables *tables, u32 table)
{
	while (tables->table < table) {
		if (tables->table++)
			text__char(&tables->text, ']');
		if (tables->table < tables->schema->nr_tables)
			text__printf(&tables->text, ",\n\"%s\":[",
				     tables->schema->tables[tables->table]);
		tables->has_rows = false;
	}
}

void export_tables__row(struct export_tables *tables, u32 table, const void *subject)
{
	const struct export_schema *schema = tables->schema;
	bool nested = tables->format == EXPORT_JSON;
	struct export_row row = { .format = nested ? EXPORT_JSONL : tables->format,
				  .out = &tables->text };

	if (tables->status)
		return;
	if (nested) {
		move_to(tables, table);
		text__string(row.out, tables->has_rows ? ",\n" : "\n");
		tables->has_rows = true;
	} else {
		export_row__string(&row, "version", EXPORT_VERSION, FIELD_NUMBER);
		export_row__string(&row, "table", schema->tables[table], FIELD_TEXT);
	}
	for (size_t i = 0; i < schema->nr_cells; i++) {
		const struct export_cell *cell = &schema->cells[i];

		if (nested && !(cell->tables & BIT(table)))
			continue;
		export_row__begin_cell(&row, cell->name);
		if (cell->tables & BIT(table))
			cell->print(subject, cell->detail, row.out);
		export_row__end_cell(&row, cell->kind);
	}
	export_row__end(&row);
	tables->text.length -= nested; /* a comma may have to come before the newline */
	if (tables->text.length >= FLUSH_SIZE)
		tables->status = text__flush(&tables->text, tables->fd, tables->err);
}

int export_tables__end(struct export_tables *tables)
{
	if (tables->format == EXPORT_JSON) {
		move_to(tables, tables->schema->nr_tables);
		text__string(&tables->text, "}\n");
	}
	tables->status = tables->status ?: text__flush(&tables->text, tables->fd, tables->err);
	text__free(&tables->text);
	return tables->status;
}
