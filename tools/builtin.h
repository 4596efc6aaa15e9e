/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The commands. argv[0] is the command's last word. Each returns its exit status, or -1 with the
 * error filled.
 */
#pragma once

#include "util/base/error.h"

typedef int command_fn(int argc, char **argv, struct error *err);

command_fn cmd_buildid_list;
command_fn cmd_c2c_record;
command_fn cmd_c2c_report;
command_fn cmd_evlist;
command_fn cmd_mem_diff;
command_fn cmd_mem_doctor;
command_fn cmd_mem_record;
command_fn cmd_mem_report;
command_fn cmd_mem_summary;
command_fn cmd_record;
command_fn cmd_report;
command_fn cmd_script;
