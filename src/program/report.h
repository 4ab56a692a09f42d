/* What the files that word an exception share. */
#ifndef GJ_REPORT_H
#define GJ_REPORT_H

#include "program.h"

typedef struct Report {
    Arena arena;
    const Record *record;
    const Program *program;
    const Code *code;
    const Kernel *kernel;
    gj_error *error;
} Report;

/* report.c. The index counts elements, through all of the site's rows. */
INTERNAL void add_element(Text *message, const char *name, int64_t index, const Site *site);
INTERNAL const char *name_in_tag(const Program *program, uint64_t tag); /* or "" */
INTERNAL const char *
kind_in_tag(uint64_t tag); /* NULL if the object has a name, or there is none */
INTERNAL int64_t divided_down(int64_t x, int64_t by);

/* findings.c: the first line of the message, and what follows its trace. */
INTERNAL gj_fault describe_finding(Report *report, const Site *site, Text *message);
INTERNAL void add_witness(Report *report, const Site *site, Text *message);

#endif
