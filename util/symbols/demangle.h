/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

/* A C++ or Rust name as perf shows it, to be freed. NULL if the name is not mangled. */
char *demangle(const char *name);
