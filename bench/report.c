/* The results, as a table and as JSON. */
#include "bench.h"

static struct Row {
    const char *table, *peer;
    char name[64];
    double ours, theirs;
} rows[512];
static size_t row_count, wrong_count;

void report(const char *table, const char *row, double ours, const char *peer, double theirs) {
    require(row_count < COUNT_OF(rows), "room for the rows");
    rows[row_count] = (struct Row){table, peer, .ours = ours, .theirs = theirs};
    snprintf(rows[row_count++].name, sizeof rows->name, "%s", row);
    printf("%-14s %-18s %10.4f ms  %-10s %10.4f ms  %6.3f\n", table, row, ours * 1e3, peer,
           theirs * 1e3, ours / theirs);
    fflush(stdout);
}

void report_wrong(const char *table, const char *row) {
    printf("%-14s %-18s WRONG: the result is not the peer's\n", table, row);
    wrong_count++;
}

bool has_wrong_results(void) { return wrong_count > 0; }

void report_mean(const char *table) {
    double logs = 0, worst = 0, count = 0;
    for (const struct Row *row = rows; row < rows + row_count; row++) {
        if (strcmp(row->table, table) != 0) continue;
        logs += log(row->ours / row->theirs), count++;
        worst = fmax(worst, row->ours / row->theirs);
    }
    if (count > 0)
        printf("%-14s geometric mean %.3f, worst %.3f\n", table, exp(logs / count), worst);
}

void skip_table(const char *table, const char *missing) {
    printf("%-14s skipped: no %s\n", table, missing);
}

void write_json(const char *path, const char *device) {
    FILE *out = fopen(path, "w");
    require(out, path);
    fprintf(out, "{\"device\": \"%s\", \"rows\": [", device);
    for (const struct Row *row = rows; row < rows + row_count; row++)
        fprintf(
            out,
            "%s\n{\"table\": \"%s\", \"row\": \"%s\", \"gpujit\": %.4g, \"peer\": \"%s\", \"theirs\": %.4g}",
            row > rows ? "," : "", row->table, row->name, row->ours, row->peer, row->theirs);
    fputs("\n]}\n", out);
    require(fclose(out) == 0, path);
}
