// SPDX-License-Identifier: GPL-2.0
#include "tools/builtin.h"
#include "util/ui/header.h"
#include "util/ui/pager.h"
#include "util/ui/pprof.h"
#include "util/ui/script.h"

struct options {
	struct session_options session;
	struct script_options script;
	bool header;
	bool header_only;
	bool show_info;
};

#define AT(member) offsetof(struct options, member)
#define SHOW(name, member, help)                                                            \
	{                                                                                   \
		0, "show-" name "-events", NULL, option__flag, AT(script.show.member), help \
	}

static const struct option_spec specs[] = {
	{ 'F', "fields", "LIST", option__script_fields, AT(script.fields),
	  "Show these, or +FIELD and -FIELD" },
	{ 0, "format", "FORMAT", option__export_format, AT(script.format),
	  "text, csv, jsonl or pprof" },
	{ 'G', "hide-call-graph", NULL, option__flag, AT(script.hide_call_graph),
	  "Leave out call chains" },
	{ 0, "max-stack", "N", option__number, AT(script.max_stack),
	  "The most frames of a call chain to show (127)" },
	{ 0, "no-inline", NULL, option__flag, AT(script.no_inline),
	  "Leave inlined functions out of call chains" },
	{ 0, "full-source-path", NULL, option__flag, AT(script.full_source_path),
	  "Show source files with their directories" },
	{ 0, "show-kernel-path", NULL, option__flag, AT(script.kernel_path),
	  "Show the kernel and its modules by their paths" },
	{ 0, "ns", NULL, option__flag, AT(script.nanoseconds), "Show times in nanoseconds" },
	{ 0, "reltime", NULL, option__flag, AT(script.relative_time),
	  "Show times since the first line" },
	{ 0, "deltatime", NULL, option__flag, AT(script.delta_time),
	  "Show times since the line before" },
	{ 'L', "Latency", NULL, option__flag, AT(script.latency_format),
	  "Narrow columns for the command and the CPU" },
	{ 0, "header", NULL, option__flag, AT(header), "Begin with what the file says of itself" },
	{ 0, "header-only", NULL, option__flag, AT(header_only), "Show only that" },
	{ 'I', "show-info", NULL, option__flag, AT(show_info), "--header, with the topology" },
	SHOW("task", task, "Show forks, exits and changes of name"),
	SHOW("mmap", mmap, "Show mappings"),
	SHOW("switch", switches, "Show context switches"),
	SHOW("namespace", namespaces, "Show namespaces"),
	SHOW("cgroup", cgroup, "Show cgroups"),
	SHOW("lost", lost, "Show where records were lost"),
	SHOW("bpf", bpf, "Show BPF programs and their symbols"),
	SHOW("text-poke", text_poke, "Show changes to the kernel's code"),
	SHOW("round", round, "Show the ends of rounds, and keep the file's order"),
	{ 0 },
};

static int check_options(const struct options *options, struct error *err)
{
	const struct script_options *script = &options->script;
	bool moves_times = script->relative_time || script->delta_time;

	if (script->relative_time + script->delta_time + script->show.round > 1)
		return error__usage(
			err, "--reltime, --deltatime and --show-round-events exclude each other");
	if (script->format &&
	    (moves_times || script->latency_format || options->header || options->header_only ||
	     options->show_info || shown_records__any(&script->show)))
		return error__usage(
			err,
			"--header, --reltime, --deltatime, -L and --show-*-events are only for --format text");
	return 0;
}

static int parse_options(struct options *options, int argc, char **argv, struct error *err)
{
	const struct command_line line = {
		.command = "script",
		.description = "Prints a line for each sample, in time order.",
		.examples = "memperf script\n"
			    "memperf script -F comm,tid,time,addr,data_src,weight,ip,sym\n"
			    "memperf script --itrace=M -F +addr,+op_class -i spe.data",
		.groups =
			(const struct option_group[]){ { specs, options },
						       { session_option_specs, &options->session },
						       { 0 } },
		.lacking =
			"-a --all-cpus -d --debug-mode -D --dump-raw-trace -g --gen-script -l --list "
			"-s --script -v --verbose --addr-range --addr2line --call-ret-trace "
			"--call-trace --demangle-kernel --dlarg --dlfilter "
			"--dump-unsorted-raw-trace --graph-function --guest-code --guestkallsyms "
			"--guestmodules --guestmount --guestvmlinux --insn-trace --list-dlfilters "
			"--max-blocks --merge-callchains --per-event-dump "
			"--show-on-off-events --stitch-lbr --stop-bt --switch-off --switch-on "
			"--unwind-style --xed",
	};
	int parsed = options__parse(&line, argc, argv, err);

	return parsed > 0 && check_options(options, err) ? -1 : parsed;
}

static int print(struct session *session, struct options *options, int fd, struct error *err)
{
	struct text header = { 0 };
	int status;

	if (options->header || options->header_only || options->show_info)
		header__print(&header, session__reader(session), options->show_info);
	status = text__flush(&header, fd, err);
	text__free(&header);
	if (status || options->header_only)
		return status;
	return script__print(session, &options->script, fd, err);
}

static int run(struct options *options, struct error *err)
{
	struct session *session = session__open(&options->session, err);
	struct pager pager;
	int status;

	if (!session)
		return -1;
	status = pager__start(&pager, COLOR_NEVER, err);
	if (!status) {
		status = print(session, options, pager.fd, err);
		pager__finish(&pager);
	}
	if (!status && !options->header_only)
		status = session__conclude(session);
	session__close(session);
	return status;
}

static int export_profile(const struct options *options, struct error *err)
{
	const struct script_options *script = &options->script;
	const struct pprof_options profile = {
		.max_stack = script->hide_call_graph ? 0 : script->max_stack,
	};

	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		if (field_choice__is_given(&script->fields.choice[kind]))
			return error__usage(err, "-F does not go with --format pprof");
	return pprof__export(&profile, &options->session, err);
}

int cmd_script(int argc, char **argv, struct error *err)
{
	struct options options = { .script = { .max_stack = DEFAULT_MAX_STACK,
					       .cpus = &options.session.filter.cpus } };
	int status = parse_options(&options, argc, argv, err);

	if (status > 0 && options.script.format == EXPORT_PPROF)
		status = export_profile(&options, err);
	else if (status > 0)
		status = run(&options, err);
	session_options__free(&options.session);
	return status;
}
