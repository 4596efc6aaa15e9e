// SPDX-License-Identifier: GPL-2.0
#include "util/symbols/symbol-list.h"

#include <ctype.h>
#include <elf.h>

static bool is_space(char character)
{
	return character == ' ' || character == '\t' || character == '\r';
}

static char *skip_spaces(char *text)
{
	while (is_space(*text))
		text++;
	return text;
}

/* Cuts off the next line and trims it. NULL at the end. */
static char *take_line(char **rest)
{
	char *line = *rest, *end;

	if (!line || !*line)
		return NULL;
	end = strchrnul(line, '\n');
	*rest = *end ? end + 1 : end;
	while (end > line && is_space(end[-1]))
		end--;
	*end = '\0';
	return skip_spaces(line);
}

/* Takes a number and the space after it. strtoull() would be a third of the parsing. */
static bool take_hex(char **rest, u64 *value)
{
	char *digits = *rest + ((*rest)[0] == '0' && ((*rest)[1] | ' ') == 'x' ? 2 : 0), *at;

	*value = 0;
	for (at = digits; isxdigit((unsigned char)*at); at++)
		*value = *value << 4 | ((*at & 0xf) + (*at > '9' ? 9 : 0));
	*rest = skip_spaces(at);
	return at > digits && at - digits <= 16 && *rest > at;
}

static bool parse_kallsyms_line(char *line, struct kallsyms_entry *entry)
{
	char *name, *end;

	if (!take_hex(&line, &entry->address) || !line[0] || !is_space(line[1]))
		return false;
	entry->type = line[0];
	entry->name = name = skip_spaces(line + 1);
	end = name + strcspn(name, " \t");
	entry->module = *end ? skip_spaces(end) : NULL;
	*end = '\0';
	return true;
}

void kallsyms__parse(struct kallsyms *kallsyms, char *text)
{
	struct kallsyms_entry entry;
	char *line;

	*kallsyms = (struct kallsyms){ .text = text };
	while ((line = take_line(&text)))
		if (parse_kallsyms_line(line, &entry) && entry.address)
			vec__push(&kallsyms->entries, entry);
}

void kallsyms__free(struct kallsyms *kallsyms)
{
	free(kallsyms->text);
	vec__free(&kallsyms->entries);
}

u64 kallsyms__address(const struct kallsyms *kallsyms, const char *name)
{
	vec__each(entry, &kallsyms->entries)
		if (!entry->module && !strcmp(entry->name, name))
			return entry->address;
	return 0;
}

static bool belongs_to(const struct kallsyms_entry *entry, const char *module)
{
	return module && entry->module ? !strcmp(module, entry->module) : module == entry->module;
}

static u8 binding_of(char type)
{
	if (type == 'W')
		return STB_WEAK;
	return isupper((unsigned char)type) ? STB_GLOBAL : STB_LOCAL;
}

void symtab__add_kallsyms(struct symtab *symtab, const struct kallsyms *kallsyms,
			  const char *module, u64 shift)
{
	vec__each(entry, &kallsyms->entries) {
		bool is_code;

		if (!belongs_to(entry, module) || entry->name[0] == '$' ||
		    starts_with(entry->name, ".L"))
			continue;
		is_code = strchr("TtWw", entry->type);
		if (is_code || strchr("DdBb", entry->type))
			symtab__add(symtab, entry->address + shift, 0, entry->name,
				    is_code ? STT_FUNC : STT_OBJECT, binding_of(entry->type));
	}
	symtab__settle(symtab);
}

void symtab__add_jit_map(struct symtab *symtab, char *text)
{
	u64 start, size;
	char *line;

	while ((line = take_line(&text)))
		if (take_hex(&line, &start) && take_hex(&line, &size))
			symtab__add(symtab, start, size ?: 1, line, STT_FUNC, STB_GLOBAL);
}
