// SPDX-License-Identifier: GPL-2.0
#include "util/heap/sites.h"

#include "util/base/names.h"

#define MOST_INLINED 64

struct caller {
	u64 number;
	u64 return_address;
	u64 time;
	s32 pid;
	u32 inner;
	u32 site; /* 0 until it is asked for */
};

/* Interned, so that a line is one site however it was reached. */
struct known_site {
	const char *function;
	const char *file;
	u64 line_or_address;
	u32 id;
};

struct sites {
	struct timeline *timeline;
	struct resolver *resolver;
	struct table callers;
	struct table known;
	struct names names;
};

/* How well a frame answers "who allocated this?". */
enum merit {
	NOT_FOUND,
	IN_SYSTEM_LIBRARY,
	IN_LIBRARY_CODE, /* compiled into the program, as templates are */
	IN_PROGRAM,
};

static const char *const system_libraries[] = {
	"libc.so",   "libc-2.",	    "ld-linux",	   "ld64.so",	  "libstdc++.",	      "libc++.",
	"libc++abi", "libjemalloc", "libtcmalloc", "libmimalloc", "libmemperf-heap.", NULL,
};
static const char *const library_namespaces[] = {
	"std::",       "__gnu_cxx::", "operator new", "alloc::", "core::",
	"hashbrown::", "__rust_",     "__rdl_",	      NULL,
};
static const char *const library_folders[] = { "/usr/include/", "/include/c++/", "/rustc/", NULL };

struct sites *sites__new(struct timeline *timeline, struct resolver *resolver)
{
	struct sites *sites = must_calloc(1, sizeof(*sites));

	sites->timeline = timeline;
	sites->resolver = resolver;
	sites->callers = TABLE_OF(struct caller, 1);
	sites->known = TABLE_OF(struct known_site, 3);
	return sites;
}

void sites__free(struct sites *sites)
{
	table__free(&sites->callers);
	table__free(&sites->known);
	names__free(&sites->names);
	free(sites);
}

void sites__add_caller(struct sites *sites, const struct log_event *event, s32 pid, u64 time)
{
	*(struct caller *)table__get(&sites->callers, &(u64){ event->caller }) =
		(struct caller){ event->caller, event->address, time, pid, event->size, 0 };
}

static bool starts_with_any(const char *string, const char *const *prefixes)
{
	while (*prefixes && !starts_with(string, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A template's name begins with its return type, so look where each outermost word starts. */
static bool is_library_function(const char *name)
{
	const char *word = name + (*name == '<');
	int depth = 0;

	for (const char *at = name; *at && (depth || *at != '('); at++) {
		depth += (*at == '<') - (*at == '>');
		if (*at == ' ' && !depth &&
		    !memmem(word, at - word, "operator", strlen("operator")))
			word = at + 1;
	}
	return starts_with_any(word, library_namespaces);
}

static enum merit merit_of(const struct heap_site *site)
{
	if (starts_with_any(basename(site->binary), system_libraries))
		return IN_SYSTEM_LIBRARY;
	for (const char *const *folder = library_folders; *folder; folder++)
		if (strstr(site->file, *folder))
			return IN_LIBRARY_CODE;
	return is_library_function(site->function) ? IN_LIBRARY_CODE : IN_PROGRAM;
}

struct choice {
	struct heap_site site;
	enum merit merit;
};

/* Frames come innermost first, and the first of the highest merit wins. */
static void consider(struct choice *choice, struct heap_site site, const char *function,
		     struct source_line line)
{
	enum merit merit;

	site.function = function ?: "";
	site.file = line.file ?: "";
	site.line = line.file ? line.line : 0;
	merit = merit_of(&site);
	if (merit > choice->merit)
		*choice = (struct choice){ site, merit };
}

static void consider_call(struct sites *sites, const struct caller *caller, struct choice *choice)
{
	step_t step = timeline__step_at(sites->timeline, (struct moment){ caller->time, 0 }).step;
	const struct task *task = timeline__task(sites->timeline, caller->pid, caller->pid, step);
	u64 call = caller->return_address - 1;
	struct location code =
		resolver__code(sites->resolver, task, step, PERF_RECORD_MISC_USER, call);
	struct inline_frame inlined[MOST_INLINED];
	struct source_line line = { 0 };
	struct heap_site site = { 0 };
	size_t nr_inlined = 0;
	struct dso *dso;
	u64 address;

	if (!code.mapping)
		return;
	dso = code.mapping->dso;
	address = mapping__dso_address(code.mapping, call);
	site.binary = dso->path;
	site.address = dso__virtual_address(dso, address);
	/* Reading libc's DWARF would take longer than all the rest. */
	if (!starts_with_any(dso->name, system_libraries)) {
		nr_inlined = dso__find_inlines(dso, address, inlined, MOST_INLINED);
		dso__find_source_line(dso, address, &line);
	}
	for (size_t i = 0; i < nr_inlined; i++)
		consider(choice, site, inlined[i].name, inlined[i].line);
	if (!nr_inlined)
		consider(choice, site, code.symbol ? symbol__name(dso, code.symbol) : NULL, line);
}

static u32 id_of_site(struct sites *sites, struct heap_site *site, struct text *out)
{
	struct known_site *known = table__get(
		&sites->known,
		&(struct known_site){
			.function = names__intern(&sites->names, site->function, SIZE_MAX),
			.file = names__intern(&sites->names, site->line ? site->file : site->binary,
					      SIZE_MAX),
			.line_or_address = site->line ?: site->address,
		});

	if (!known->id) {
		known->id = site->id = sites->known.count;
		heap_site__write(out, site);
	}
	return known->id;
}

u32 sites__id_of(struct sites *sites, u32 number, struct text *out)
{
	struct caller *outermost = table__find(&sites->callers, &(u64){ number });
	const struct caller *chain[LOG_DEEPEST_CHAIN];
	struct choice choice = { .merit = NOT_FOUND };
	size_t depth = 0;

	if (!outermost || outermost->site)
		return outermost ? outermost->site : 0;
	for (const struct caller *caller = outermost; caller && depth < ARRAY_SIZE(chain);
	     caller = table__find(&sites->callers, &(u64){ caller->inner }))
		chain[depth++] = caller;
	while (depth && choice.merit != IN_PROGRAM)
		consider_call(sites, chain[--depth], &choice);
	if (choice.merit != NOT_FOUND)
		outermost->site = id_of_site(sites, &choice.site, out);
	return outermost->site;
}
