/* SPDX-License-Identifier: GPL-2.0 */
/* What `report` and `mem report` have in common: most options, and all that follows them. */
#pragma once

#include "util/ui/export.h"
#include "util/ui/pager.h"
#include "util/ui/report-cells.h"

struct report_command {
	struct session_options session;
	struct report_options report;
	struct report_style style;
	enum export_format format;
	enum color_mode color;
	bool dump;
	bool header;
	bool header_only;
	bool full_header;
	bool stdio; /* the only interface there is */
};

/* For a struct report_command. A command puts its own table first, for the letters that differ. */
extern const struct option_spec report_option_specs[];
/* perf's options that neither command has. */
#define REPORT_LACKING                                                                            \
	"--tui --gtk --stats --tasks --mmaps --threads --pretty --parent --exclude-other "        \
	"-m --modules -M --disassembler-style --addr2line --addr2line-style --asm-raw --source "  \
	"--no-source --objdump --prefix --prefix-strip --percent-type --branch-history "          \
	"--demangle-kernel --disable-order --full-source-path --group-sort-idx --ignore-callees " \
	"--ignore-vmlinux --latency --parallelism --raw-trace --samples --socket-filter "         \
	"--show-on-off-events --switch-on --switch-off --show-ref-call-graph --stitch-lbr "       \
	"--symbol-filter --total-cycles --unwind-style"

option_parse_fn option__separator; /* const char * */

struct report_command report_command__new(void);
void report_command__free(struct report_command *command);

/* Writes what -D means for the command. */
typedef int report_dump_fn(const struct report_command *command, struct session *session, int fd,
			   struct error *err);

/* Returns the exit status, or -1. */
int report_command__run(struct report_command *command, report_dump_fn *dump, struct error *err);
