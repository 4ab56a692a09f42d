/* gj_get_profile adds up, for each line, what was counted at the sites of a module's images. */
#include "api.h"

typedef struct Profile {
    gj_module *module;
    Arena arena;
    LIST(gj_line_profile) lines; /* at first, one for each site */
} Profile;

static uint64_t counted(const uint64_t *number) {
    return __atomic_load_n(number, __ATOMIC_RELAXED);
}

static void add_image_s_sites(Profile *profile, const Image *image) {
    for (size_t i = 0; is_loaded(image) && i < image->code.sites.count; i++) {
        const Site *site = &image->code.sites.items[i];
        const gj_frame *frame = users_frame(site->frames);
        const Counts *c = &image->counts[i];
        if (!frame ||
            !(counted(&c->warps) || counted(&c->global_requests) || counted(&c->shared_requests)))
            continue;
        PUSH(&profile->arena, profile->lines,
             (gj_line_profile){
                 frame->file, site->line, frame->line, counted(&c->warps), counted(&c->lanes),
                 counted(&c->global_requests), counted(&c->sectors), counted(&c->fewest_sectors),
                 counted(&c->shared_requests), counted(&c->passes), counted(&c->bank_conflicts)});
    }
}

static void gather_sites(void *data) {
    Profile *profile = data;
    for (const gj_module *module = profile->module->context->modules; module; module = module->next)
        for (const Image *image = module->images;
             image && (module == profile->module || module->parent == profile->module);
             image = image->next)
            add_image_s_sites(profile, image);
}

static int compare_lines(const void *first, const void *second) {
    const gj_line_profile *a = first, *b = second;
    return equal(a->file, b->file) ? a->line - b->line : strcmp(a->file, b->file);
}

static void add_line(gj_line_profile *sum, const gj_line_profile *more) {
    sum->warps += more->warps;
    sum->lanes += more->lanes;
    sum->global_requests += more->global_requests;
    sum->sectors += more->sectors;
    sum->fewest_sectors += more->fewest_sectors;
    sum->shared_requests += more->shared_requests;
    sum->passes += more->passes;
    sum->bank_conflicts += more->bank_conflicts;
}

static size_t merge_lines(const Profile *profile, gj_line_profile *lines, size_t capacity) {
    gj_line_profile *all = profile->lines.items;
    size_t count = 0;
    if (all) qsort(all, profile->lines.count, sizeof *all, compare_lines);
    for (size_t i = 0; all && i < profile->lines.count; i++) {
        bool is_new = !i || compare_lines(&all[i - 1], &all[i]);
        count += is_new;
        if (count > capacity) continue;
        if (is_new)
            lines[count - 1] = all[i];
        else
            add_line(&lines[count - 1], &all[i]);
    }
    return count;
}

gj_status gj_get_profile(gj_module *module, gj_line_profile *lines, size_t capacity,
                         size_t *count) {
    if (count) *count = 0;
    if (!module) return fail_null_handle("gj_get_profile", "module");
    if (!count || (capacity && !lines))
        return fail(GJ_ERROR_USAGE, "gj_get_profile: the %s is NULL", count ? "array" : "count");
    if (!module->request.profile)
        return fail(GJ_ERROR_USAGE, "gj_get_profile: %s was compiled without `profile`",
                    module->request.name);
    Profile profile = {.module = module};
    Visit visit;
    gj_status status = begin_visit(module->context, "gj_get_profile", &visit);
    if (status) return end_visit(&visit, status);
    take_lock(&module->context->lock);
    status = arena_run(&profile.arena, gather_sites, &profile);
    release_lock(&module->context->lock);
    if (!status) *count = merge_lines(&profile, lines, capacity);
    arena_free(&profile.arena);
    return end_visit(&visit, status);
}
