// SPDX-License-Identifier: GPL-2.0
#include "util/analysis/diff-names.h"

#define RUST_HASH "::h"
#define RUST_HASH_DIGITS 16

/* What compilers put after a dot to name a copy or a piece of a function or variable. */
static const char *const clone_words[] = { "cold",     "constprop",   "isra",	 "llvm",
					   "lto_priv", "localalias",  "part",	 "__uniq",
					   "__part",   "specialized", "argprom", "argelim" };

static bool is_clone_word(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(clone_words); i++)
		if (strlen(clone_words[i]) == length && starts_with(word, clone_words[i]))
			return true;
	return length && strspn(word, "0123456789") >= length;
}

/* "scan.isra.0.cold", "count.1", "scan(int) [clone .part.0]" and "scan::h0123456789abcdef". */
static size_t lasting_length(const char *name)
{
	const char *clone = strstr(name, " [clone ."), *dot;
	size_t length = clone ? (size_t)(clone - name) : strlen(name);
	size_t hash_length = strlen(RUST_HASH) + RUST_HASH_DIGITS;

	while ((dot = memrchr(name, '.', length)) && dot > name &&
	       is_clone_word(dot + 1, name + length - dot - 1))
		length = dot - name;
	if (length > hash_length && starts_with(name + length - hash_length, RUST_HASH) &&
	    strspn(name + length - RUST_HASH_DIGITS, "0123456789abcdef") == RUST_HASH_DIGITS)
		length -= hash_length;
	return length;
}

static void print_lasting(const char *name, struct text *out)
{
	text__append(out, name, lasting_length(name));
}

void lasting_name__of_function(struct dso *dso, const struct symbol *symbol, struct text *out)
{
	if (symbol)
		print_lasting(symbol__name(dso, symbol), out);
	else if (!dso || dso->kind == DSO_JIT) /* whose name has a pid in it */
		text__string(out, dso ? "[JIT]" : "[unknown]");
	else
		text__printf(out, dso->name[0] == '[' ? "%s" : "[%s]", dso->name);
}

static void print_site(const struct heap_site *site, struct text *out)
{
	text__string(out, "heap: ");
	print_lasting(site->function, out);
	text__printf(out, "%s(%s", *site->function ? " " : "",
		     basename(site->line ? site->file : site->binary));
}

/* A thread that has not named itself is called after its program, which may have been renamed. */
static void print_stack(const struct thread *thread, struct text *out)
{
	if (thread->tid == thread->pid)
		text__string(out, "stack: main thread");
	else if (!strcmp(thread->last_comm, thread->leader->last_comm) ||
		 thread->last_comm[0] == ':')
		text__string(out, "stack: other threads");
	else
		text__printf(out, "stack: %s", thread->last_comm);
}

void lasting_name__of_object(const struct object_name *object, struct text *out)
{
	if (object->kind == OBJECT_GLOBAL)
		print_lasting(symbol__name(object->dso, object->symbol), out);
	else if (object->kind == OBJECT_HEAP)
		print_site(object->site, out);
	else if (object->kind == OBJECT_STACK && object->thread)
		print_stack(object->thread, out);
	else if (object->kind == OBJECT_ANONYMOUS && object->dso->kind == DSO_JIT)
		text__string(out, "[JIT]");
	else
		object_name__print(object, out);
}
