// SPDX-License-Identifier: GPL-2.0
#include "util/ui/export-field.h"

static bool is_exactly(struct text *out, size_t start, const char *word)
{
	return !strcmp(text__cstring(out) + start, word);
}

void export__drop_unmeasured(struct text *out, size_t start)
{
	if (is_exactly(out, start, "N/A"))
		out->length = start;
}

static void keep_name(UNUSED struct text *out, UNUSED size_t start)
{
}

static void tidy_word(struct text *out, size_t start)
{
	export__trim_from(out, start);
	export__drop_unmeasured(out, start);
}

/* "   1000:prog", "003"; -1 is not known. */
static void tidy_id(struct text *out, size_t start)
{
	long id = out->length > start ? strtol(text__cstring(out) + start, NULL, 10) : -1;

	out->length = start;
	if (id >= 0)
		text__unsigned(out, id, 0);
}

static void tidy_latency(struct text *out, size_t start)
{
	if (is_exactly(out, start, "0"))
		out->length = start;
}

/* "[.] main", "[k] 0x0000000000001234"; 0 is no address. */
static void tidy_place(struct text *out, size_t start)
{
	char *text = (char *)text__cstring(out) + start;

	if (out->length - start >= 4 && text[0] == '[' && text[2] == ']') {
		memset(text, ' ', 3);
		export__trim_from(out, start);
	}
	if (start + strspn(text__cstring(out) + start, "0") == out->length)
		out->length = start;
	export__drop_unmeasured(out, start);
}

/* "4K", "2M". */
static void tidy_page_size(struct text *out, size_t start)
{
	static const char units[] = "KMG";
	char *unit;
	u64 size = strtoul(text__cstring(out) + start, &unit, 10);
	const char *known = *unit ? strchr(units, *unit) : NULL;

	out->length = start;
	if (size)
		text__unsigned(out, known ? size << 10 * (known - units + 1) : size, 0);
}

/* "12.300000" seconds become nanoseconds. */
static void tidy_time(struct text *out, size_t start)
{
	char *point, *end;
	u64 seconds = strtoul(text__cstring(out) + start, &point, 10);
	u64 fraction = strtoul(point + (*point == '.'), &end, 10);

	for (long digits = end - point - 1; digits < 9; digits++)
		fraction *= 10;
	out->length = start;
	if (end > point)
		text__unsigned(out, seconds * NSEC_PER_SEC + fraction, 0);
}

static const struct {
	const char *fields; /* each between blanks */
	struct export_form form;
} forms[] = {
	{ " comm host dso dso_daddr dso_from dso_to object ", { keep_name, FIELD_TEXT } },
	{ " pid tgid cpu socket ", { tidy_id, FIELD_NUMBER } },
	{ " symbol symoff addr symbol_iaddr symbol_daddr dcacheline phys_daddr symbol_from "
	  "symbol_to ",
	  { tidy_place, FIELD_TEXT } },
	{ " weight ins_lat p_stage_cyc retire_lat local_weight local_ins_lat local_p_stage_cyc "
	  "local_retire_lat cycles ",
	  { tidy_latency, FIELD_NUMBER } },
	{ " data_page_size code_page_size ", { tidy_page_size, FIELD_NUMBER } },
	{ " time ", { tidy_time, FIELD_NUMBER } },
};

struct export_form export_form__of(const struct field *field)
{
	struct export_form form = { tidy_word, field->kind };
	char *word = must_asprintf(" %s ", field->name);

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (strstr(forms[i].fields, word))
			form = forms[i].form;
	free(word);
	return form;
}

bool export__leads_rows(const struct field *field)
{
	return !strcmp(field->name, "host") || !strcmp(field->name, "build_id");
}
