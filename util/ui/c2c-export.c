// SPDX-License-Identifier: GPL-2.0
#include "util/ui/c2c-export.h"

#include "util/base/digits.h"
#include "util/sample/origin-fields.h"
#include "util/ui/diagnosis.h"

enum c2c_table {
	TOTAL,
	FINDINGS,
	USES,
	LINES,
	ACCESSES,
	NR_TABLES
};

/* What a row is made from. Its table says which members are set. */
struct subject {
	const struct env *env;
	bool timer_sampled;
	bool no_source;
	const struct c2c_options *options;
	const struct c2c_tables *tables;
	const struct sharing *sharing;
	enum c2c_table table;
	size_t index;
	const struct c2c_line *line;
	const struct c2c_row *row;
	const struct contended_line *finding;
	const struct sharing_member *member;
	const struct sharing_use *use;
};

static void print_hex(u64 value, struct text *out)
{
	text__string(out, "0x");
	digits__append_hex(out, value, 0);
}

static void print_host(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, s->env->hostname ?: "");
}

static void print_index(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	digits__append_decimal(out, s->index, 0);
}

static void print_address(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	print_hex(s->table >= LINES ? s->line->address : s->finding->address, out);
}

static void print_offset(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	digits__append_decimal(out, s->table == USES ? s->member->offset : s->row->offset, 0);
}

static u64 count_of(const struct subject *s, counters_t counters)
{
	if (s->table == TOTAL)
		return c2c_totals__sum(&s->tables->totals, counters);
	return c2c_tally__sum(s->table == LINES ? &s->line->tally : &s->row->tally, counters);
}

static void print_samples(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;
	u64 count;

	if (s->table == FINDINGS)
		count = s->finding->nr_samples;
	else if (s->table == USES)
		count = s->use->nr_samples;
	else
		count = count_of(s, s->table == TOTAL ? BIT(C2C_RECORDS) : C2C_PLACED_RECORDS);
	digits__append_decimal(out, count, 0);
}

static void print_loads(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	digits__append_decimal(
		out, count_of(s, s->table == TOTAL ? BIT(C2C_LOADS) : C2C_PLACED_LOADS), 0);
}

/* The timer sampler tells stores from loads, and knows nothing of caches. */
static void print_count(const void *subject, u32 counters, struct text *out)
{
	const struct subject *s = subject;

	if (!s->timer_sampled || counters == BIT(C2C_STORES))
		digits__append_decimal(out, count_of(s, counters), 0);
}

static void print_latency(const void *subject, u32 kind, struct text *out)
{
	const struct subject *s = subject;

	if (s->row->mean_latency[kind] && !s->timer_sampled)
		digits__append_decimal(out, s->row->mean_latency[kind], 0);
}

static void print_cpus(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	if (s->row->nr_cpus)
		digits__append_decimal(out, s->row->nr_cpus, 0);
}

/* What is not among the keys may differ between a row's samples, and is left out. */
static void print_id(const void *subject, u32 key, struct text *out)
{
	const struct subject *s = subject;
	const struct thread *thread = s->row->origin.context->task->thread;
	s32 id = key == C2C_KEY_PID ? thread->pid : thread->tid;

	if (id >= 0 && c2c_options__have_key(s->options, key))
		digits__append_decimal(out, id, 0);
}

static const struct mapping *code_of(const struct subject *s, enum c2c_key key)
{
	bool known = c2c_options__have_key(s->options, C2C_KEY_IP) ||
		     c2c_options__have_key(s->options, key);

	return known ? s->row->origin.context->code : NULL;
}

static void print_ip(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	if (c2c_options__have_key(s->options, C2C_KEY_IP))
		print_hex(s->row->origin.ip, out);
}

static void print_binary(const void *subject, u32 by_build_id, struct text *out)
{
	const struct mapping *code = code_of(subject, C2C_KEY_DSO);

	if (code && by_build_id)
		dso__print_build_id(code->dso, out);
	else if (code)
		text__string(out, code->dso->name);
}

static void print_symbol(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;
	const struct symbol *symbol;

	if (s->table == USES) {
		text__string(out, s->use->function);
	} else if (code_of(s, C2C_KEY_IP)) {
		symbol = access_context__function(s->row->origin.context, s->row->origin.ip);
		if (symbol)
			text__string(out, symbol__name(s->row->origin.context->code->dso, symbol));
	}
}

static void print_source(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;
	const struct mapping *code = s->table == USES ? NULL : code_of(s, C2C_KEY_IP);
	struct source_line source = { 0 };

	if (s->table == USES)
		source = s->use->source;
	else if (!code || s->no_source ||
		 !dso__find_source_line(code->dso, mapping__dso_address(code, s->row->origin.ip),
					&source))
		return;
	if (!source.file)
		return;
	text__string(out, basename(source.file));
	text__char(out, ':');
	digits__append_decimal(out, source.line, 0);
}

static void print_verdict(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, verdict__name(s->finding->verdict));
}

static void print_share(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	if (s->sharing->total_cost)
		export__fraction(out, 100.0 * s->finding->cost / s->sharing->total_cost);
}

static void print_threads(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	digits__append_decimal(
		out, s->table == USES ? s->use->threads.count : s->finding->threads.count, 0);
}

static void print_advice(const void *subject, u32 is_remedy, struct text *out)
{
	const struct subject *s = subject;

	(is_remedy ? diagnosis__print_remedy : diagnosis__print_evidence)(out, s->sharing,
									  s->finding);
}

static void print_object(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	object_name__print(&s->finding->objects.at[s->member->object].name, out);
}

static void print_member(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, s->member->name);
}

static void print_size(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	if (s->member->size)
		digits__append_decimal(out, s->member->size, 0);
}

static void print_operation(const void *subject, UNUSED u32 detail, struct text *out)
{
	const struct subject *s = subject;

	text__string(out, s->use->writes ? "write" : "read");
}

#define ALL (BIT(NR_TABLES) - 1)
#define COUNTED (BIT(TOTAL) | BIT(LINES) | BIT(ACCESSES))
#define DIAGNOSED (BIT(FINDINGS) | BIT(USES))
#define OF_CODE (BIT(USES) | BIT(ACCESSES))
#define COUNT(name, counters)                                      \
	{                                                          \
		name, COUNTED, FIELD_NUMBER, print_count, counters \
	}

static const struct export_cell cells[] = {
	{ "host", ALL, FIELD_TEXT, print_host, 0 },
	{ "build_id", BIT(ACCESSES), FIELD_TEXT, print_binary, true },
	{ "rank", ALL & ~BIT(TOTAL), FIELD_NUMBER, print_index, 0 },
	{ "dcacheline", ALL & ~BIT(TOTAL), FIELD_ADDRESS, print_address, 0 },
	{ "byte", OF_CODE, FIELD_NUMBER, print_offset, 0 },
	{ "sample", ALL, FIELD_NUMBER, print_samples, 0 },
	{ "verdict", DIAGNOSED, FIELD_TEXT, print_verdict, 0 },
	{ "overhead", BIT(FINDINGS), FIELD_NUMBER, print_share, 0 },
	{ "threads", DIAGNOSED, FIELD_NUMBER, print_threads, 0 },
	{ "evidence", BIT(FINDINGS), FIELD_TEXT, print_advice, false },
	{ "remedy", BIT(FINDINGS), FIELD_TEXT, print_advice, true },
	{ "object", BIT(USES), FIELD_TEXT, print_object, 0 },
	{ "member", BIT(USES), FIELD_TEXT, print_member, 0 },
	{ "size", BIT(USES), FIELD_NUMBER, print_size, 0 },
	{ "access", BIT(USES), FIELD_TEXT, print_operation, 0 },
	{ "pid", BIT(ACCESSES), FIELD_NUMBER, print_id, C2C_KEY_PID },
	{ "tid", BIT(ACCESSES), FIELD_NUMBER, print_id, C2C_KEY_TID },
	{ "iaddr", BIT(ACCESSES), FIELD_ADDRESS, print_ip, 0 },
	{ "symbol", OF_CODE, FIELD_TEXT, print_symbol, 0 },
	{ "dso", BIT(ACCESSES), FIELD_TEXT, print_binary, false },
	{ "srcline", OF_CODE, FIELD_TEXT, print_source, 0 },
	{ "loads", COUNTED, FIELD_NUMBER, print_loads, 0 },
	COUNT("stores", BIT(C2C_STORES)),
	COUNT("lcl_hitm", BIT(C2C_LOCAL_HITM)),
	COUNT("rmt_hitm", BIT(C2C_REMOTE_HITM)),
	COUNT("lcl_peer", BIT(C2C_LOCAL_PEER)),
	COUNT("rmt_peer", BIT(C2C_REMOTE_PEER)),
	COUNT("ld_fbhit", BIT(C2C_FILL_BUFFER)),
	COUNT("ld_l1hit", BIT(C2C_L1)),
	COUNT("ld_l2hit", BIT(C2C_L2)),
	COUNT("ld_lclhit", BIT(C2C_LLC)),
	COUNT("ld_rmthit", BIT(C2C_REMOTE_CACHE)),
	COUNT("dram_lcl", BIT(C2C_LOCAL_DRAM)),
	COUNT("dram_rmt", BIT(C2C_REMOTE_DRAM)),
	COUNT("stores_l1hit", BIT(C2C_STORE_HITS)),
	COUNT("stores_l1miss", BIT(C2C_STORE_MISSES)),
	COUNT("stores_na", BIT(C2C_STORE_UNKNOWN)),
	{ "mean_lcl", BIT(ACCESSES), FIELD_NUMBER, print_latency, C2C_LATENCY_LOCAL_SNOOP },
	{ "mean_rmt", BIT(ACCESSES), FIELD_NUMBER, print_latency, C2C_LATENCY_REMOTE_SNOOP },
	{ "mean_load", BIT(ACCESSES), FIELD_NUMBER, print_latency, C2C_LATENCY_OTHER_LOAD },
	{ "cpucnt", BIT(ACCESSES), FIELD_NUMBER, print_cpus, 0 },
};

static const char *const table_names[NR_TABLES] = { "total", "findings", "uses", "lines",
						    "accesses" };

const struct export_schema c2c_schema = { "memperf-c2c", table_names, NR_TABLES, cells,
					  ARRAY_SIZE(cells) };

static void add_row(struct export_tables *out, enum c2c_table table, struct subject *subject)
{
	subject->table = table;
	export_tables__row(out, table, subject);
}

static void add_diagnosis(struct export_tables *out, struct subject *s)
{
	for (s->index = 0; s->index < s->sharing->nr_described; s->index++) {
		s->finding = &s->sharing->lines.at[s->index];
		add_row(out, FINDINGS, s);
	}
	for (s->index = 0; s->index < s->sharing->nr_described; s->index++) {
		s->finding = &s->sharing->lines.at[s->index];
		vec__each(member, &s->finding->members) {
			s->member = member;
			vec__each(use, &member->uses) {
				s->use = use;
				add_row(out, USES, s);
			}
		}
	}
}

static void add_tables(struct export_tables *out, struct subject *s)
{
	for (s->index = 0; s->index < s->tables->lines.count; s->index++) {
		s->line = s->tables->lines.at[s->index];
		add_row(out, LINES, s);
	}
	for (s->index = 0; s->index < s->tables->lines.count; s->index++) {
		s->line = s->tables->lines.at[s->index];
		for (size_t i = 0; i < s->line->nr_rows; i++) {
			s->row = &s->line->rows[i];
			add_row(out, ACCESSES, s);
		}
	}
}

void c2c_export__add(struct export_tables *out, const struct recording *recording,
		     const struct c2c_view *view, const struct c2c_tables *tables,
		     const struct sharing *sharing)
{
	struct subject subject = {
		.env = recording->env,
		.timer_sampled = env__is_timer_sampled(recording->env),
		.no_source = view->no_source,
		.options = &view->tables,
		.tables = tables,
		.sharing = sharing,
	};

	add_row(out, TOTAL, &subject);
	add_diagnosis(out, &subject);
	add_tables(out, &subject);
}
