/* The words for what the sanitizer finds, and for the warnings that a run leaves. */
#include "report.h"

static Witness witness_of(const Report *report) {
    Witness witness;
    memcpy(&witness, report->record->values, sizeof witness);
    return witness;
}

static const char *access_word(uint32_t kind) {
    return kind == SITE_READ ? "read" : kind == SITE_WRITE ? "write" : "atomic";
}

static void describe_race(Report *report, const Site *site, Text *message) {
    Witness other = witness_of(report);
    const char *name = name_in_tag(report->program, other.tag);
    text_add(message, "race on ");
    if (other.offset == 0 && *site->name)
        text_add(message, "%s", site->name);
    else
        add_element(message, *name ? name : "pointer",
                    divided_down(other.offset, site->element_bytes), site);
    if (kind_in_tag(other.tag)) text_add(message, " in its %s", kind_in_tag(other.tag));
    text_add(message, ": nothing orders this %s and another thread's %s",
             access_word(other.kinds[0]), access_word(other.kinds[1]));
}

static void describe_unset(Report *report, Text *message) {
    Witness source = witness_of(report);
    const Site *read = &report->code->sites.items[source.site];
    text_add(message, report->record->finding == FOUND_UNSET_USE ? "this uses a value from "
                                                                 : "this stores a value from ");
    if (*read->name && read->element_bytes && source.offset >= 0)
        add_element(message, read->name, source.offset, read);
    else
        text_add(message, "%s", *read->name ? read->name : "memory");
    text_add(message, ", which was never set");
}

gj_fault describe_finding(Report *report, const Site *site, Text *message) {
    switch (report->record->finding) {
    case FOUND_RACE: describe_race(report, site, message); return GJ_FAULT_RACE;
    case FOUND_OTHER_BARRIER:
        text_add(message, "the threads of a block wait at different barriers");
        return GJ_FAULT_BARRIER;
    default: describe_unset(report, message); return GJ_FAULT_UNSET;
    }
}

static bool is_on_same_line(const Site *a, const Site *b) {
    const gj_frame *first = users_frame(a->frames), *second = users_frame(b->frames);
    return first && second && first->line == second->line && equal(first->file, second->file);
}

static const char *cure_of_race(Report *report, const Site *site, const Site *other_site,
                                const Witness *other) {
    bool is_one_line = is_on_same_line(site, other_site);
    if (site->is_update && other_site->is_update && is_one_line)
        return "make this update an atomic, such as atomicAdd";
    if (is_one_line && other->kinds[0] == SITE_ATOMIC && other->kinds[1] == SITE_ATOMIC)
        return "an atomic for one block does not hold between blocks";
    if (is_one_line && other->kinds[0] == other->kinds[1])
        return "they write different values; give each thread its own element, or use an atomic";
    if (memcmp(other->block, report->record->block, sizeof other->block) != 0)
        return "no barrier holds between blocks; use two launches, a second array, or atomics. A flag or a lock needs a __threadfence() before the atomic that sets it";
    return format(&report->arena, "%s %s",
                  is_one_line ? "between the read and the write, put" : "between these lines, put",
                  other->is_in_same_warp
                      ? "__syncthreads(), or __syncwarp() if they are always in one warp"
                      : "__syncthreads()");
}

static void add_note(Text *message, const Site *site, const char *words) {
    const gj_frame *frame = users_frame(site->frames);
    text_add(message, "\n");
    if (frame) add_position(message, frame);
    text_add(message, "note: %s", words);
    if (frame) add_excerpt(message, site->line, frame->column);
}

void add_witness(Report *report, const Site *site, Text *message) {
    Witness other = witness_of(report);
    const Site *other_site = &report->code->sites.items[other.site];
    const char *who =
        format(&report->arena, "block (%u, %u, %u), thread (%u, %u, %u)", other.block[0],
               other.block[1], other.block[2], other.thread[0], other.thread[1], other.thread[2]);
    if (report->record->finding == FOUND_RACE) {
        add_note(message, other_site,
                 format(&report->arena, "the %s of %s", access_word(other.kinds[1]), who));
        text_add(message, "\n  cure: %s", cure_of_race(report, site, other_site, &other));
    } else if (report->record->finding == FOUND_OTHER_BARRIER) {
        add_note(message, other_site, format(&report->arena, "the barrier of %s", who));
        text_add(
            message,
            "\n  cure: move the barrier out of what only some threads run, or repeat it equally often in all");
    } else if (other_site->element_bytes && !is_on_same_line(site, other_site)) {
        add_note(message, other_site, "it was read here");
    }
}

const char *explain_notice(Arena *arena, const Program *program, const Site *site,
                           const Notice *notice, const char **gist) {
    Text text = {.arena = arena};
    const gj_frame *frame = users_frame(site->frames);
    const char *name = name_in_tag(program, notice->values[0]);
    bool is_about_end = site->kind == SITE_WATCHED && notice->values[2];
    if (frame) add_position(&text, frame);
    if (site->kind == SITE_OVERFLOW)
        text_add(&text, "warning: signed overflow; the result does not fit its type");
    else if (is_about_end)
        text_add(&text, "warning: no thread touched the end of %s", name);
    else if (site->kind == SITE_WATCHED)
        text_add(
            &text,
            "warning: too many threads share memory to compare them all, so a race may be missed; try a smaller grid");
    else
        text_add(
            &text,
            "warning: this %s the host's memory, which a GPU cannot reach; see gj_alloc and gj_register",
            site->kind == SITE_READ ? "reads" : "writes");
    *gist = format(arena, "%s", text.data);
    if (is_about_end)
        text_add(&text, ", from element %" PRIu64 " of %" PRIu64 " on; is the grid too small?",
                 (notice->values[1] + site->element_bytes - 1) / site->element_bytes,
                 notice->values[2] / site->element_bytes);
    if (frame) add_excerpt(&text, site->line, frame->column);
    text_add(&text, "\n");
    return text.data;
}
