// SPDX-License-Identifier: GPL-2.0
/*
 * From options to attributes, in steps: choose the events, place them on CPUs, say what and how
 * often they sample, let each driver have the last word, then add what the recording as a whole
 * needs: side-band records, ids, and a way to start.
 */
#include "util/record/plan.h"

#include "util/data/writer.h"
#include "util/record/choose.h"
#include "util/record/filter.h"
#include "util/record/timer.h"

#define DEFAULT_FREQUENCY 4000
#define DEFAULT_MAX_FREQUENCY 100000

static int check_options(const struct record_options *options, struct error *err)
{
	bool attaches = options->pids.count || options->tids.count;

	if (options->all_user && options->all_kernel)
		return error__usage(err, "--all-user and --all-kernel exclude each other");
	if (options->period && options->frequency)
		return error__usage(err, "give a period (-c) or a frequency (-F), not both");
	if (options->purpose == RECORD_ANY_EVENT && options->events.count &&
	    options->filters.count && !options->filters.at->list)
		return error__usage(err, "--filter must follow the -e that it applies to");
	if (options->all_cpus && attaches)
		return error__usage(err, "-a samples everything, so it takes no --pid or --tid");
	if (options->per_thread && (options->all_cpus || options->cpus.count))
		return error__usage(err, "--per-thread follows threads, so it takes no -a or -C");
	if (options->per_thread && !attaches && !options->command)
		return error__usage(err, "--per-thread needs a command, --pid or --tid");
	return 0;
}

static enum target target_of(const struct record_options *options)
{
	if (options->pids.count || options->tids.count)
		return TARGET_TASKS;
	return options->all_cpus || options->cpus.count || !options->command ? TARGET_CPUS
									     : TARGET_COMMAND;
}

static int check_heap(const struct record_options *options, struct error *err)
{
	if (!options->heap)
		return 0;
	if (target_of(options) != TARGET_COMMAND)
		return error__usage(
			err, "--heap needs a command to launch, and no -a, -C, --pid or --tid");
	if (options->no_inherit || options->per_thread)
		return error__usage(
			err, "--heap follows every thread, so it takes no -i or --per-thread");
	if (!options->addresses)
		return error__usage(err, "--heap names data addresses: add -d");
	if (path_is_stdout(options->output))
		return error__usage(err,
				    "--heap reads the recording again, so -o must name a file");
	return 0;
}

/* The online CPUs among `chosen`, if any are, that every PMU of the group covers. */
static cpus_t place(const struct plan *plan, const ranges_t *chosen, const struct event_spec *group,
		    size_t size)
{
	cpus_t cpus = { 0 };

	vec__each(cpu, &plan->host->online) {
		bool covered = !chosen->count || ranges__contain(chosen, *cpu);

		for (size_t i = 0; i < size; i++)
			covered &= !group[i].pmu || pmu__covers(group[i].pmu, *cpu);
		if (covered)
			vec__push(&cpus, *cpu);
	}
	if (plan->options->per_thread && cpus.count) {
		cpus.count = 1;
		cpus.at[0] = -1;
	}
	return cpus;
}

/* Moves the events that have a CPU to run on into the plan. */
static void place_events(struct plan *plan, event_specs_t *specs)
{
	vec__each(spec, specs) {
		const struct event_spec *group = spec - spec->place_in_group;
		size_t size = spec->place_in_group + 1;
		cpus_t cpus;

		while (group + size < specs->at + specs->count && group[size].place_in_group)
			size++;
		cpus = place(plan, &plan->options->cpus, group, size);
		if (!cpus.count)
			continue;
		vec__push(&plan->events, (struct planned_event){ .spec = *spec, .cpus = cpus });
		spec->name = spec->tracepoint = NULL;
	}
}

static void set_rate(const struct plan *plan, struct event_spec *event)
{
	const struct record_options *options = plan->options;
	const struct pmu_driver *driver = event_spec__driver(event);
	struct perf_event_attr *attr = &event->attr;

	if (attr->sample_period)
		return;
	if (options->period) {
		attr->sample_period = options->period;
	} else if (!options->frequency && driver->default_period) {
		attr->sample_period = driver->default_period(event->pmu);
	} else if (!options->frequency && attr->type == PERF_TYPE_TRACEPOINT) {
		attr->sample_period = 1;
	} else {
		attr->freq = 1;
		attr->sample_freq = options->frequency ?: DEFAULT_FREQUENCY;
	}
}

static void limit_frequencies(struct plan *plan)
{
	u64 limit = kernel_setting("perf_event_max_sample_rate", DEFAULT_MAX_FREQUENCY);
	bool lowered = false;

	vec__each(event, &plan->events) {
		struct perf_event_attr *attr = &event->spec.attr;

		if (!attr->freq || attr->sample_freq <= limit)
			continue;
		lowered |= attr->sample_freq != FREQUENCY_MAX;
		attr->sample_freq = limit;
	}
	if (lowered)
		notice("sampling at %lu Hz, the most that kernel.perf_event_max_sample_rate allows",
		       limit);
}

/*
 * A privileged user's trace may name its threads. perf cannot read that from a thread's own ring
 * if the file has times, and records none there itself.
 */
static bool is_timeless(const struct plan *plan)
{
	return plan->options->per_thread && plan__first_trace(plan) &&
	       host__is_privileged(plan->host);
}

static u64 sample_type_of(const struct plan *plan, const struct event_spec *event)
{
	const struct record_options *options = plan->options;
	bool tracepoint = event->attr.type == PERF_TYPE_TRACEPOINT;
	bool physical = options->memory.physical ||
			(options->purpose == RECORD_SHARING && !plan->uses_timer &&
			 !plan__first_trace(plan) && host__is_privileged(plan->host));
	bool one_weight =
		plan__first_trace(plan) || plan->host->kernel_version < kernel_version(5, 12);
	const struct {
		bool wanted;
		u64 bits;
	} parts[] = {
		{ true, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU },
		{ !is_timeless(plan), PERF_SAMPLE_TIME },
		{ event->attr.freq || options->periods || tracepoint, PERF_SAMPLE_PERIOD },
		{ options->addresses, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ options->weights, one_weight ? PERF_SAMPLE_WEIGHT : PERF_SAMPLE_WEIGHT_STRUCT },
		{ physical, PERF_SAMPLE_PHYS_ADDR },
		{ options->data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ options->code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ options->transactions, PERF_SAMPLE_TRANSACTION },
		{ options->call_chains, PERF_SAMPLE_CALLCHAIN },
		{ options->raw || tracepoint, PERF_SAMPLE_RAW },
	};
	u64 sample_type = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		sample_type |= parts[i].wanted ? parts[i].bits : 0;
	return sample_type;
}

/* As perf names it: "cycles:u", "cycles:Pu", "cpu/mem-stores/Pu". */
static void mark_user_only(struct event_spec *event)
{
	char *name = event->name;
	bool has_modifiers = strchr(name, '/') ||
			     (strchr(name, ':') && event->attr.type != PERF_TYPE_TRACEPOINT);

	event->name = must_asprintf("%s%su", name, has_modifiers ? "" : ":");
	free(name);
}

static void set_modes(const struct plan *plan, struct event_spec *event)
{
	struct perf_event_attr *attr = &event->attr;

	if (plan->options->all_user || plan->options->all_kernel) {
		attr->exclude_kernel = plan->options->all_user;
		attr->exclude_user = plan->options->all_kernel;
	} else if (!event->modes_given && !host__is_privileged(plan->host)) {
		attr->exclude_kernel = attr->exclude_hv = 1;
		mark_user_only(event);
	}
}

static int configure(struct plan *plan, struct planned_event *event, struct error *err)
{
	const struct pmu_driver *driver = event_spec__driver(&event->spec);
	struct perf_event_attr *attr = &event->spec.attr;

	set_rate(plan, &event->spec);
	set_modes(plan, &event->spec);
	attr->sample_type = sample_type_of(plan, &event->spec);
	event->in_file = *attr;
	if (plan->uses_timer && event == plan->events.at)
		return timer__attr_to_open(attr, err);
	if (driver->aux && plan->options->clock.given)
		return error__usage(
			err, "the times in a trace cannot follow another clock: leave out -k");
	if (driver->adjust && driver->adjust(&event->spec, err))
		return error__wrap(err, "event '%s'", event->spec.name);
	return 0;
}

/*
 * The first event reports mappings and tasks if it sees all of them: on every CPU, from the start.
 * Otherwise a dummy event does.
 */
static int add_tracker(struct plan *plan, struct error *err)
{
	const struct planned_event *first = plan->events.at;
	cpus_t everywhere = place(plan, &(ranges_t){ 0 }, NULL, 0);
	event_specs_t dummy = { 0 };
	struct event_spec *spec;

	if (plan->target != TARGET_CPUS && !plan->options->delay_ms && !plan__first_trace(plan) &&
	    first->cpus.count == everywhere.count &&
	    !(first->spec.pmu && first->spec.pmu->has_cpu_list)) {
		vec__free(&everywhere);
		return 0;
	}
	if (event_specs__parse(&dummy, plan->host, "dummy:u", err)) {
		vec__free(&everywhere);
		return -1;
	}
	spec = dummy.at;
	spec->attr.sample_period = 1;
	spec->attr.sample_type = sample_type_of(plan, spec) & ~PERF_SAMPLE_CALLCHAIN;
	plan->tracker = plan->events.count;
	vec__push(&plan->events, (struct planned_event){ *spec, spec->attr, .cpus = everywhere });
	vec__free(&dummy);
	return 0;
}

static void ask_for_side_band(struct plan *plan)
{
	struct perf_event_attr *attr = &plan->events.at[plan->tracker].spec.attr;
	const struct record_options *options = plan->options;
	u32 kernel = plan->host->kernel_version;

	attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
	attr->mmap_data = options->addresses;
	attr->ksymbol = attr->bpf_event = kernel >= kernel_version(5, 1);
	attr->build_id = !options->no_build_ids && kernel >= kernel_version(5, 12);
	/* A trace of a CPU does not say whose instructions it holds. */
	attr->context_switch =
		options->switch_events || (plan__first_trace(plan) && !options->per_thread);
}

/* Readers find a record's event by its id, which must lie at one place in all of them. */
static void ask_for_ids(struct plan *plan)
{
	u64 id = PERF_SAMPLE_ID;

	vec__each(event, &plan->events)
		if (event->spec.attr.sample_type != plan->events.at->spec.attr.sample_type ||
		    planned_event__is_trace(event))
			id = PERF_SAMPLE_IDENTIFIER;
	vec__each(event, &plan->events) {
		event->spec.attr.sample_type |= id;
		event->spec.attr.sample_id_all = 1;
	}
}

static void complete(struct plan *plan, struct planned_event *event)
{
	const struct record_options *options = plan->options;
	struct perf_event_attr *attr = &event->spec.attr;
	const struct perf_event_attr asked = event->in_file;
	bool tracks = event == &plan->events.at[plan->tracker];

	attr->disabled = !event->spec.place_in_group;
	attr->enable_on_exec = attr->disabled && plan->target == TARGET_COMMAND &&
			       (plan->starts_on_exec || tracks);
	/* As in perf, --tid means those threads and no others. */
	attr->inherit = plan->target != TARGET_CPUS && !options->per_thread &&
			!options->no_inherit && !(options->tids.count && !options->pids.count);
	attr->use_clockid = options->clock.given;
	attr->clockid = options->clock.id;
	attr->read_format = PERF_FORMAT_ID;
	if (plan->host->kernel_version >= kernel_version(6, 0))
		attr->read_format |= PERF_FORMAT_LOST;

	event->in_file = *attr;
	event->in_file.exclude_user |= asked.exclude_user;
	event->in_file.exclude_kernel |= asked.exclude_kernel;
	if (plan->uses_timer && event == plan->events.at)
		timer__attr_in_file(&event->in_file);
}

int plan__make(struct plan *plan, const struct host *host, const struct record_options *options,
	       struct error *err)
{
	event_specs_t specs = { 0 };
	int status;

	*plan = (struct plan){ .host = host, .options = options, .target = target_of(options) };
	plan->starts_on_exec = plan->target == TARGET_COMMAND && !options->delay_ms;
	status = check_options(options, err) ?: check_heap(options, err)
			 ?: choose_events(&specs, &plan->uses_timer, host, options, err);
	if (!status)
		place_events(plan, &specs);
	event_specs__free(&specs);
	if (status)
		return -1;
	if (!plan->events.count)
		return error__set(err, "none of the chosen CPUs is online and has these events");

	vec__each(event, &plan->events)
		if (configure(plan, event, err))
			return -1;
	limit_frequencies(plan);
	if (add_tracker(plan, err))
		return -1;
	ask_for_side_band(plan);
	ask_for_ids(plan);
	vec__each(event, &plan->events) {
		complete(plan, event);
		if (filter__plan(plan, event, err))
			return -1;
	}
	return 0;
}

void plan__free(struct plan *plan)
{
	vec__each(event, &plan->events) {
		event_spec__free(&event->spec);
		vec__free(&event->cpus);
		vec__free(&event->filter.beyond_pmu);
		vec__free(&event->filter.asked);
		text__free(&event->filter.for_tracepoint);
	}
	vec__free(&plan->events);
}

void plan__print(const struct plan *plan, struct text *out)
{
	vec__each(event, &plan->events) {
		const struct perf_event_attr *attr = &event->spec.attr;
		u32 place_in_group = event->spec.place_in_group;

		text__printf(out,
			     "name=%s type=%u config=0x%llx config1=0x%llx config2=0x%llx "
			     "config3=0x%llx precise_ip=%u period=%llu freq=%llu leader=%s cpus=",
			     event->spec.name, attr->type, attr->config, attr->config1,
			     attr->config2, attr->config3, attr->precise_ip,
			     attr->freq ? 0 : attr->sample_period,
			     attr->freq ? attr->sample_freq : 0,
			     place_in_group ? (event - place_in_group)->spec.name : "-");
		cpus__print(&event->cpus, out);
		text__char(out, '\n');
	}
}

const struct planned_event *plan__first_trace(const struct plan *plan)
{
	vec__each(event, &plan->events)
		if (planned_event__is_trace(event))
			return event;
	return NULL;
}

bool plan__samples_kernel(const struct plan *plan)
{
	vec__each(event, &plan->events)
		if (!event->in_file.exclude_kernel)
			return true;
	return false;
}
