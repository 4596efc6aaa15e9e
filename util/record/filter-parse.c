// SPDX-License-Identifier: GPL-2.0
#include "util/record/filter-parse.h"

#include <ctype.h>

#include "util/base/words.h"

/* In the order of the enum, "<=" is tried before "<". */
static const char *const operators[NR_CONDITION_OPERATORS] = {
	[CONDITION_EQ] = "==", [CONDITION_NE] = "!=", [CONDITION_LE] = "<=", [CONDITION_GE] = ">=",
	[CONDITION_LT] = "<",  [CONDITION_GT] = ">",  [CONDITION_AND] = "&",
};

struct parser {
	const char *at; /* never at white space */
	char word[64];	/* the last one taken */
	struct error *err;
};

static void advance(struct parser *parser, size_t length)
{
	for (parser->at += length; isspace((unsigned char)*parser->at);)
		parser->at++;
}

static bool take(struct parser *parser, const char *symbol)
{
	if (!starts_with(parser->at, symbol))
		return false;
	advance(parser, strlen(symbol));
	return true;
}

static int expected(const struct parser *parser, const char *what)
{
	if (!*parser->at)
		return error__usage(parser->err, "expected %s at the end", what);
	return error__usage(parser->err, "expected %s before '%s'", what, parser->at);
}

static int take_word(struct parser *parser, const char *what)
{
	size_t length = 0;

	while (isalnum((unsigned char)parser->at[length]) || parser->at[length] == '_')
		length++;
	if (!length || length >= sizeof(parser->word))
		return expected(parser, what);
	memcpy(parser->word, parser->at, length);
	parser->word[length] = '\0';
	advance(parser, length);
	return 0;
}

static int parse_term(struct parser *parser, enum term_id *id)
{
	struct suggestion suggestion = { .typed = parser->word };

	if (take_word(parser, "a term"))
		return -1;
	for (*id = 0; *id < NR_TERMS; (*id)++) {
		const char *const *names = filter_terms[*id].names;

		for (size_t i = 0; i < ARRAY_SIZE(filter_terms->names) && names[i]; i++) {
			if (!strcmp(names[i], parser->word))
				return 0;
			suggestion__consider(&suggestion, names[i]);
		}
	}
	error__usage(parser->err, "there is no term '%s'", parser->word);
	suggestion__advise(&suggestion, "", parser->err);
	return error__advise(parser->err, "memperf-record(1) lists the terms.");
}

static int parse_operator(struct parser *parser, enum condition_operator *op)
{
	for (*op = 0; *op < NR_CONDITION_OPERATORS; (*op)++)
		if (take(parser, operators[*op]))
			return 0;
	return expected(parser, "==, !=, <, <=, >, >= or &");
}

static int parse_value(struct parser *parser, const struct filter_term *term, u64 *value)
{
	struct text names = { 0 };

	if (take_word(parser, "a value"))
		return -1;
	if (parse_u64(parser->word, value))
		return 0;
	for (const struct term_constant *known = term->constants; known && known->name; known++) {
		if (!strcmp(known->name, parser->word)) {
			*value = known->value;
			text__free(&names);
			return 0;
		}
		text__printf(&names, "%s%s", known->name, known[1].name ? ", " : " or ");
	}
	error__usage(parser->err, "%s takes %sa number, not '%s'", term->names[0],
		     text__cstring(&names), parser->word);
	text__free(&names);
	return -1;
}

int conditions__parse(conditions_t *conditions, const char *expression, struct error *err)
{
	struct parser parser = { .at = expression, .err = err };
	struct condition condition;

	advance(&parser, 0);
	do {
		if (conditions->count >= MAX_CONDITIONS)
			return error__usage(err, "a filter has at most %d comparisons",
					    MAX_CONDITIONS);
		if (parse_term(&parser, &condition.term) ||
		    parse_operator(&parser, &condition.op) ||
		    parse_value(&parser, &filter_terms[condition.term], &condition.value))
			return -1;
		condition.or_next = take(&parser, "||");
		vec__push(conditions, condition);
	} while (condition.or_next || take(&parser, ","));
	return *parser.at ? expected(&parser, "',' (and) or '||' (or)") : 0;
}
