/* --profile prints each line that was run, and marks those that waste the most. */
#include "cli.h"

#include <inttypes.h>

/* In steps of the same rough cost: a sector, a pass, or a whole warp's worth of idle lanes. */
static double waste_of(const gj_line_profile *line) {
    double idle = (double)line->warps - (double)line->lanes / 32;
    return (double)(line->sectors - line->fewest_sectors + line->bank_conflicts) +
           (line->lanes < 16 * line->warps ? idle : 0);
}

static const char *complaint_about(const gj_line_profile *line) {
    if (line->sectors >= 2 * line->fewest_sectors &&
        line->sectors - line->fewest_sectors > line->bank_conflicts)
        return "not coalesced";
    if (line->bank_conflicts && 2 * line->bank_conflicts >= line->passes) return "bank conflicts";
    return line->lanes < 16 * line->warps ? "idle lanes" : NULL;
}

static void show_line(const gj_line_profile *line, double most_waste) {
    char lanes[16] = "", global[32] = "", shared[32] = "";
    double requests = (double)line->global_requests;
    const char *complaint = waste_of(line) >= most_waste / 4 ? complaint_about(line) : NULL;
    if (line->warps)
        snprintf(lanes, sizeof lanes, "%.1f", (double)line->lanes / (double)line->warps);
    if (line->global_requests)
        snprintf(global, sizeof global, "%.1f / %.1f", (double)line->sectors / requests,
                 (double)line->fewest_sectors / requests);
    if (line->shared_requests)
        snprintf(shared, sizeof shared, "%.1f",
                 (double)line->bank_conflicts / (double)line->shared_requests);
    printf("%c%5d %6s %15s %10s  %s%s%s\n", complaint ? '>' : ' ', line->line, lanes, global,
           shared, line->text, complaint ? "   <-- " : "", complaint ? complaint : "");
}

void show_profile(gj_module *module) {
    size_t count = 0;
    if (gj_get_profile(module, NULL, 0, &count)) give_up();
    gj_line_profile *lines = allocate(count, sizeof *lines), all = {0};
    double most_waste = 0;
    if (gj_get_profile(module, lines, count, &count)) give_up();
    for (const gj_line_profile *line = lines; line < lines + count; line++) {
        if (complaint_about(line) && waste_of(line) > most_waste) most_waste = waste_of(line);
        all.global_requests += line->global_requests;
        all.sectors += line->sectors;
        all.shared_requests += line->shared_requests;
        all.bank_conflicts += line->bank_conflicts;
    }
    for (size_t i = 0; i < count; i++) {
        if (!i || strcmp(lines[i].file, lines[i - 1].file) != 0)
            printf("%6s %6s %15s %10s  %s\n", "line", "lanes", "sectors / best", "conflicts",
                   lines[i].file);
        show_line(&lines[i], most_waste);
    }
    printf("%" PRIu64 " global requests move %" PRIu64 " sectors; %" PRIu64
           " shared requests have %" PRIu64 " bank conflicts\n",
           all.global_requests, all.sectors, all.shared_requests, all.bank_conflicts);
    free(lines);
}
