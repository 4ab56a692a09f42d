/* The kernel cache. An entry holds its whole key, so a clash of file names is only a miss:
 *
 *   checksum, then each with its length: key, value
 *
 * A module's value is its program. Its key has all that is known before compiling, and the program
 * lists the files that it was made from, which are checked again on each hit. An image's value is
 * its code, and its key is its variant, with the hashes of its module's key and value. */
#include "../api.h"

#define CACHE_FORMAT "gpujit cache 3"

static void add_counted(Text *text, const void *bytes, uint64_t length) {
    text_bytes(text, &length, sizeof length);
    text_bytes(text, bytes, length);
}

static void add_counted_string(Text *text, const char *string) {
    add_counted(text, string, string ? strlen(string) : 0);
}

static void add_counted_strings(Text *text, Strings strings) {
    text_bytes(text, &strings.count, sizeof strings.count);
    for (size_t i = 0; i < strings.count; i++) add_counted_string(text, strings.items[i]);
}

/* These decide which LLVM and which libdevice would be loaded. */
static void add_surroundings(Text *key) {
    static const char *const variables[] = {"GPUJIT_LLVM", "LD_LIBRARY_PATH", "GPUJIT_LIBDEVICE",
                                            "CUDA_HOME",   "CUDA_PATH",       "CONDA_PREFIX"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        add_counted_string(key, environment(variables[i]));
    add_counted_string(key, file_stamp(key->arena, "/etc/ld.so.cache"));
}

static void add_given_files(Text *key, SourceFiles files) {
    add_counted(key, &files.count, sizeof files.count);
    for (size_t i = 0; i < files.count; i++) {
        add_counted_string(key, files.items[i].path);
        add_counted_string(key, files.items[i].text);
    }
}

Text module_key(Arena *arena, const gj_module *module) {
    const Request *request = &module->request;
    const Device *device = module->context->device;
    Text key = {.arena = arena};
    text_add(&key, CACHE_FORMAT " " GJ_VERSION " " GJ_BUILD_ID " %s %s %d %d %d %d %d %zu\n",
             device->info.name, device->identity, request->unchecked, request->fast_math,
             request->sanitize, request->profile, request->line_info, request->stack_bytes);
    add_surroundings(&key);
    add_counted(&key, module->parent ? module->parent->identity : module->identity,
                module->parent ? sizeof module->identity : 0);
    add_counted_string(&key, module->unit.instance);
    add_counted_string(&key, request->differentiated);
    add_counted_string(&key, request->adjoints);
    add_counted_string(&key, request->name);
    add_counted_strings(&key, module->unit.defines);
    add_counted_strings(&key, module->unit.include_dirs);
    add_counted(&key, request->source, request->length);
    add_given_files(&key, module->unit.parts);
    add_given_files(&key, module->unit.headers);
    if (!module->parent) add_given_files(&key, module->unit.known);
    return key;
}

Text image_key(Arena *arena, const Image *image) {
    const gj_module *module = image->module;
    const Variant *variant = &image->variant;
    const Fixed *fixed = &variant->fixed;
    Text key = {.arena = arena};
    text_add(&key, CACHE_FORMAT " image %" PRIu32 " %d %" PRIu32 "\n", variant->kernel,
             variant->is_home, variant->most_threads);
    add_counted(&key, module->identity, sizeof module->identity);
    add_counted(&key, variant->kept,
                variant->kept ? module->kernels[variant->kernel].data->proof.check_count : 0);
    add_counted(&key, fixed->block, fixed->count ? sizeof fixed->block : 0);
    add_counted(&key, fixed->values, fixed->count * sizeof *fixed->values);
    return key;
}

/* What is cut short reads as empty. */
static Bytes take_counted(Bytes *from) {
    uint64_t length = 0;
    if (from->length < sizeof length) return *from = (Bytes){"", 0};
    memcpy(&length, from->start, sizeof length);
    if (length > from->length - sizeof length) return *from = (Bytes){"", 0};
    Bytes taken = {from->start + sizeof length, length};
    *from = (Bytes){taken.start + length, from->length - sizeof length - length};
    return taken;
}

static bool same_bytes(Bytes a, const char *b, size_t length) {
    return a.length == length && !memcmp(a.start, b, length);
}

/* A header is known by its text, a library by its stamp, and an absent file by having no stamp. */
static bool is_unchanged(Arena *arena, const SourceFile *file) {
    if (file->kind == FILE_GIVEN) return true;
    const char *stamp = file_stamp(arena, file->path);
    if (file->kind != FILE_READ) return equal(stamp, file->text);
    Text now = {.arena = arena};
    return *stamp && read_file(file->path, &now) &&
           same_bytes((Bytes){file->text, file->length}, text_string(&now), now.length);
}

bool is_current_program(Arena *arena, Bytes bytes) {
    Program program;
    if (!program_read(&program, arena, bytes)) return false;
    for (size_t i = 0; i < program.files.count; i++)
        if (!is_unchanged(arena, &program.files.items[i])) return false;
    return true;
}

static bool read_entry(const Text *key, Bytes entry, Bytes *value) {
    uint64_t checksum = 0;
    if (entry.length < sizeof checksum) return false;
    memcpy(&checksum, entry.start, sizeof checksum);
    entry = (Bytes){entry.start + sizeof checksum, entry.length - sizeof checksum};
    if (checksum != hash_bytes(entry.start, entry.length) ||
        !same_bytes(take_counted(&entry), key->data, key->length))
        return false;
    *value = take_counted(&entry);
    return true;
}

/* Recent entries are also kept in the context, for when there is no folder to keep them in. */

static void remember(gj_context *context, uint64_t hash, const Text *entry) {
    enum { LARGEST_REMEMBERED = 1 << 20 };
    char *copy = entry->length <= LARGEST_REMEMBERED ? malloc(entry->length) : NULL;
    if (!copy) return;
    take_lock(&context->lock);
    Remembered *slot =
        &context->remembered[context->remembered_count++ % COUNT_OF(context->remembered)];
    free(slot->bytes);
    *slot = (Remembered){hash, memcpy(copy, entry->data, entry->length), entry->length};
    release_lock(&context->lock);
}

/* Room is made outside the lock, since running out of memory leaves by a jump. */
static bool recall(gj_context *context, uint64_t hash, Text *entry) {
    for (size_t needed = 0;; text_reserve(entry, needed)) {
        const Remembered *found = NULL;
        take_lock(&context->lock);
        for (size_t age = COUNT_OF(context->remembered); age; age--) {
            const Remembered *slot = &context->remembered[(context->remembered_count - age) %
                                                          COUNT_OF(context->remembered)];
            if (slot->bytes && slot->hash == hash) found = slot;
        }
        needed = found ? found->length : 0;
        bool fits = found && needed < entry->capacity;
        if (fits) memcpy(entry->data, found->bytes, entry->length = needed);
        release_lock(&context->lock);
        if (!found || fits) return fits;
    }
}

bool cache_find(gj_context *context, const Text *key, bool (*is_usable)(Arena *, Bytes),
                Bytes *found) {
    uint64_t hash = hash_bytes(key->data, key->length);
    Text recent = {.arena = key->arena}, stored = {.arena = key->arena};
    if (recall(context, hash, &recent) &&
        read_entry(key, (Bytes){recent.data, recent.length}, found) &&
        is_usable(key->arena, *found))
        return true;
    return store_read(context->cache_dir, hash, &stored) &&
           read_entry(key, bytes_of(&stored), found) && is_usable(key->arena, *found);
}

void cache_add(gj_context *context, const Text *key, Bytes value) {
    Text entry = {.arena = key->arena};
    uint64_t checksum = 0, hash = hash_bytes(key->data, key->length);
    text_bytes(&entry, &checksum, sizeof checksum);
    add_counted(&entry, key->data, key->length);
    add_counted(&entry, value.start, value.length);
    checksum = hash_bytes(entry.data + sizeof checksum, entry.length - sizeof checksum);
    memcpy(entry.data, &checksum, sizeof checksum);
    remember(context, hash, &entry);
    store_write(context->cache_dir, hash, &entry);
}
