// SPDX-License-Identifier: GPL-2.0
#include "util/ui/attr-text.h"

#include "util/data/attr.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Each list is in the order of the values or bits that it names. */
#define TYPES "HARDWARE SOFTWARE TRACEPOINT HW_CACHE RAW BREAKPOINT"
#define HARDWARE_EVENTS                                                                            \
	"CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS BRANCH_MISSES " \
	"BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES"
#define SOFTWARE_EVENTS                                                                     \
	"CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN " \
	"PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES"
#define CACHES "L1D L1I LL DTLB ITLB BPU NODE"
#define CACHE_OPS "READ WRITE PREFETCH"
#define CACHE_RESULTS "ACCESS MISS"
#define READ_FORMATS "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST"
#define BRANCH_TYPES                                                                            \
	"USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK " \
	"IND_JUMP CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS"
#define FLAGS                                                                                    \
	"disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle " \
	"mmap comm freq inherit_stat enable_on_exec task watermark precise_ip mmap_data "        \
	"sample_id_all exclude_host exclude_guest exclude_callchain_kernel "                     \
	"exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward "      \
	"namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread "      \
	"remove_on_exec sigtrap defer_callchain defer_output"
#define AUX_ACTIONS "aux_start_paused aux_pause aux_resume"

#define SAMPLE_TYPE(name)                 \
	{                                 \
		PERF_SAMPLE_##name, #name \
	}

/* perf does not show these in the order of their bits, nor TRANSACTION at all. */
static const struct {
	u64 bit;
	const char *name;
} sample_types[] = {
	SAMPLE_TYPE(IP),
	SAMPLE_TYPE(TID),
	SAMPLE_TYPE(TIME),
	SAMPLE_TYPE(ADDR),
	SAMPLE_TYPE(READ),
	SAMPLE_TYPE(CALLCHAIN),
	SAMPLE_TYPE(ID),
	SAMPLE_TYPE(CPU),
	SAMPLE_TYPE(PERIOD),
	SAMPLE_TYPE(STREAM_ID),
	SAMPLE_TYPE(RAW),
	SAMPLE_TYPE(BRANCH_STACK),
	SAMPLE_TYPE(REGS_USER),
	SAMPLE_TYPE(STACK_USER),
	SAMPLE_TYPE(IDENTIFIER),
	SAMPLE_TYPE(REGS_INTR),
	SAMPLE_TYPE(DATA_SRC),
	SAMPLE_TYPE(WEIGHT),
	SAMPLE_TYPE(PHYS_ADDR),
	SAMPLE_TYPE(AUX),
	SAMPLE_TYPE(CGROUP),
	SAMPLE_TYPE(DATA_PAGE_SIZE),
	SAMPLE_TYPE(CODE_PAGE_SIZE),
	SAMPLE_TYPE(WEIGHT_STRUCT),
};

struct printer {
	struct text *out;
	const struct attr_style *style;
};

/* Empty past the end of the list. */
static struct substring nth_word(const char *list, u64 index)
{
	for (; index && *list; index--) {
		list += strcspn(list, " ");
		list += *list == ' ';
	}
	return (struct substring){ list, strcspn(list, " ") };
}

/* False if the list has no such word. */
static bool append_word(struct text *out, const char *prefix, const char *list, u64 index)
{
	struct substring word = nth_word(list, index);

	text__printf(out, "%s%.*s", prefix, word.length, word.start);
	return word.length;
}

static void begin_named(const struct printer *printer, struct substring name)
{
	text__printf(printer->out, "%s%*.*s%s", printer->style->before, printer->style->width,
		     name.length, name.start, printer->style->after);
}

/* Starts the member unless its value is zero. */
static bool begin(const struct printer *printer, const char *name, u64 value)
{
	if (value)
		begin_named(printer, (struct substring){ name, strlen(name) });
	return value;
}

static void print_decimal(const struct printer *printer, const char *name, u64 value)
{
	if (begin(printer, name, value))
		text__unsigned(printer->out, value, 0);
}

static void print_hex(const struct printer *printer, const char *name, u64 value)
{
	if (begin(printer, name, value))
		text__printf(printer->out, "%#lx", value);
}

static void print_bits(const struct printer *printer, const char *name, u64 value, const char *list)
{
	const char *separator = "";

	begin(printer, name, value);
	for (unsigned int bit = 0; nth_word(list, bit).length; bit++) {
		if (value & BIT(bit)) {
			append_word(printer->out, separator, list, bit);
			separator = "|";
		}
	}
}

static void print_sample_type(const struct printer *printer, u64 value)
{
	const char *separator = "";

	begin(printer, "sample_type", value);
	for (size_t i = 0; i < ARRAY_SIZE(sample_types); i++) {
		if (value & sample_types[i].bit) {
			text__printf(printer->out, "%s%s", separator, sample_types[i].name);
			separator = "|";
		}
	}
}

/* By position, since some of the bit fields are newer than the header that we build against. */
static void print_flags(const struct printer *printer, u64 word, unsigned int word_bits,
			const char *list)
{
	struct substring name;

	for (unsigned int i = 0, low = 0; (name = nth_word(list, i)).length; i++) {
		unsigned int width = starts_with(name.start, "precise_ip") ? 2 : 1;
		u64 value = word >> (HOST_IS_BIG_ENDIAN ? word_bits - low - width : low) &
			    (BIT(width) - 1);

		if (value) {
			begin_named(printer, name);
			text__unsigned(printer->out, value, 0);
		}
		low += width;
	}
}

/* perf asks the machine that reads the file, whose PMUs have other numbers. We ask the file. */
static const char *pmu_name(const struct env *env, u32 type)
{
	bool raw_is_cpu = type == PERF_TYPE_RAW && env->arch != ARCH_ARM64;

	return env__pmu_name(env, type) ?: raw_is_cpu ? "cpu" : NULL;
}

static void print_type(struct text *out, u32 type, const struct env *env)
{
	const char *pmu =
		type == PERF_TYPE_RAW || type >= PERF_TYPE_MAX ? pmu_name(env, type) : NULL;

	text__unsigned(out, type, 0);
	if (pmu)
		text__printf(out, " (%s)", pmu);
	else if (type < PERF_TYPE_MAX && append_word(out, " (PERF_TYPE_", TYPES, type))
		text__char(out, ')');
}

static bool append_generic_event(struct text *out, u32 type, u64 config)
{
	if (type == PERF_TYPE_HARDWARE)
		return append_word(out, "PERF_COUNT_HW_", HARDWARE_EVENTS, (u32)config);
	if (type == PERF_TYPE_SOFTWARE)
		return append_word(out, "PERF_COUNT_SW_", SOFTWARE_EVENTS, config);
	return type == PERF_TYPE_HW_CACHE &&
	       append_word(out, "PERF_COUNT_HW_CACHE_RESULT_", CACHE_RESULTS, (u8)(config >> 16)) &&
	       append_word(out, " | PERF_COUNT_HW_CACHE_OP_", CACHE_OPS, (u8)(config >> 8)) &&
	       append_word(out, " | PERF_COUNT_HW_CACHE_", CACHES, (u8)config);
}

static void print_config(struct text *out, const struct perf_event_attr *attr,
			 const struct env *env)
{
	u32 pmu_type = attr->config >> PERF_PMU_TYPE_SHIFT;
	const char *pmu = pmu_type ? pmu_name(env, pmu_type) : NULL;
	size_t number_end;

	text__printf(out, "%#lx", (u64)attr->config);
	if (attr->type == PERF_TYPE_TRACEPOINT && env__tracepoint_name(env, attr->config))
		text__printf(out, " (%s)", env__tracepoint_name(env, attr->config));
	number_end = out->length;
	text__printf(out, " (%s%s", pmu ?: "", pmu ? "/" : "");
	if (append_generic_event(out, attr->type, attr->config))
		text__string(out, pmu ? "/)" : ")");
	else
		out->length = number_end;
}

void attr__print(struct text *out, const struct perf_event_attr *attr, const struct env *env,
		 const struct attr_style *style)
{
	const struct printer *printer = &(struct printer){ out, style };
	const u8 *aux_action = (const u8 *)(&attr->aux_sample_size + 1);

	text__printf(out, "%s%*s%s", style->before_first, style->width, "type", style->after);
	print_type(out, attr->type, env);
	print_decimal(printer, "size", attr->size);
	begin(printer, "config", true);
	print_config(out, attr, env);
	print_decimal(printer, "{ sample_period, sample_freq }", attr->sample_period);
	print_sample_type(printer, attr->sample_type);
	print_bits(printer, "read_format", attr->read_format, READ_FORMATS);
	print_flags(printer, load_u64((const u8 *)attr + ATTR_FLAGS_OFFSET), 64, FLAGS);
	print_decimal(printer, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	print_decimal(printer, "bp_type", attr->bp_type);
	print_hex(printer, "{ bp_addr, config1 }", attr->config1);
	print_hex(printer, "{ bp_len, config2 }", attr->config2);
	print_bits(printer, "branch_sample_type", attr->branch_sample_type, BRANCH_TYPES);
	print_hex(printer, "sample_regs_user", attr->sample_regs_user);
	print_decimal(printer, "sample_stack_user", attr->sample_stack_user);
	if (begin(printer, "clockid", attr->clockid))
		text__signed(out, attr->clockid, 0);
	print_hex(printer, "sample_regs_intr", attr->sample_regs_intr);
	print_decimal(printer, "aux_watermark", attr->aux_watermark);
	print_decimal(printer, "sample_max_stack", attr->sample_max_stack);
	print_decimal(printer, "aux_sample_size", attr->aux_sample_size);
	print_decimal(printer, "sig_data", attr->sig_data);
	print_flags(printer, load_u32(aux_action), 32, AUX_ACTIONS);
}
