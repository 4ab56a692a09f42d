/* Turns the few numbers that a failing thread leaves into a message and a stack trace. */
#include "report.h"

/* The texts come from the device, so nothing about them is trusted. */
static const char *record_text(Report *report, int index) {
    const Record *record = report->record;
    size_t length = min_size(record->text_bytes, sizeof record->texts);
    const char *text = copy_bytes(&report->arena, record->texts, length), *end = text + length;
    for (; index > 0 && text < end; index--)
        text += min_size(strlen(text) + 1, (size_t)(end - text));
    return text;
}

static void add_frames(Report *report, Frames *trace, const Site *site) {
    for (size_t i = 0; i < site->frames.count; i++)
        if (!is_runtime_frame(&site->frames.items[i]))
            PUSH(&report->arena, *trace, site->frames.items[i]);
}

static Frames trace_of(Report *report, const Site *site) {
    const Code *code = report->code;
    Frames trace = {0};
    add_frames(report, &trace, site);
    uint64_t mask = ((uint64_t)1 << code->call_bits) - 1, trail = report->record->trail;
    for (unsigned used = code->call_bits; used <= 64; used += code->call_bits) {
        uint64_t call = trail & mask;
        if (!call || call > code->calls.count) break;
        add_frames(report, &trace, &code->calls.items[call - 1]);
        trail >>= code->call_bits;
    }
    return trace;
}

/* Without debug information, an assertion still knows where it is. */
static void place_assertion(Report *report, gj_frame *frame) {
    if (frame->line) return;
    frame->file = record_text(report, 1);
    frame->line = (int)report->record->values[0];
}

static void describe_stuck(uint64_t value, Text *message) {
    unsigned mask = (uint32_t)value, missing = (uint32_t)(value >> 32);
    if (missing)
        text_add(
            message,
            "this warp operation can never complete: lanes 0x%08x of its mask 0x%08x have ended or are "
            "waiting somewhere else",
            missing, mask);
    else
        text_add(message, "this warp operation's mask 0x%08x leaves out the lane that runs it",
                 mask);
}

static void describe_formatted(Report *report, Text *message) {
    enum { MESSAGE_BYTES = 4096 };
    const Record *record = report->record;
    char *texts = NEW(&report->arena, char, RECORD_TEXT_BYTES + RECORD_VALUES + 2);
    char *formatted = NEW(&report->arena, char, MESSAGE_BYTES + 1);
    memcpy(texts, record->texts, min_size(record->text_bytes, RECORD_TEXT_BYTES));
    FILE *out = open_memory_to_write(formatted, MESSAGE_BYTES);
    if (!out) arena_escape(&report->arena, fail_out_of_memory());
    print_packed(out, texts, (const char *)record->values, sizeof record->values,
                 texts + strlen(texts) + 1);
    fclose(out);
    text_add(message, "%.*s", (int)strlen(formatted) - ends_with(formatted, "\n"), formatted);
}

int64_t divided_down(int64_t x, int64_t by) { return x / by - (x % by < 0); }

static int64_t row_elements(const Site *site, size_t from) {
    int64_t count = 1;
    for (size_t i = from; i < MAX_ROWS && site->rows[i]; i++) count *= site->rows[i];
    return count;
}

void add_element(Text *message, const char *name, int64_t index, const Site *site) {
    text_add(message, "%s", name);
    for (size_t i = 0; !i || (i <= MAX_ROWS && site->rows[i - 1]); i++) {
        int64_t stride = row_elements(site, i), part = divided_down(index, stride);
        text_add(message, "[%" PRId64 "]", part);
        index -= part * stride;
    }
}

/* An index counts from the pointer that the kernel was given, which may have elements before it. */
static void describe_overrun(const char *name, const char *owner, int64_t offset, Extent extent,
                             uint64_t bytes, const Site *site, Text *message) {
    int64_t element = site->element_bytes, index = divided_down(offset, element);
    int64_t length = (int64_t)(extent.size - extent.before) / element,
            before = (int64_t)extent.before / element;
    add_element(message, name, index >= -before && index < length ? length : index, site);
    if (bytes > (uint64_t)element) {
        text_add(message, " (%" PRIu64 " bytes from ", bytes);
        add_element(message, name, index, site);
        text_add(message, ")");
    }
    text_add(message, ": %s has %" PRId64 " element%s of %" PRId64 " byte%s", owner, length,
             plural((uint64_t)length), element, plural((uint64_t)element));
    if (site->rows[0] && length > 0 && length % row_elements(site, 0) == 0) {
        text_add(message, ", as [%" PRId64 "]", length / row_elements(site, 0));
        for (size_t i = 0; i < MAX_ROWS && site->rows[i]; i++)
            text_add(message, "[%u]", site->rows[i]);
    }
    if (before) text_add(message, ", and %" PRId64 " before it", before);
    if (!extent.size) text_add(message, "; it is empty, NULL or not device memory");
}

const char *name_in_tag(const Program *program, uint64_t tag) {
    const Strings *names = &program->names;
    return tag >> TAG_NAME_SHIFT < names->count ? names->items[tag >> TAG_NAME_SHIFT] : "";
}

const char *kind_in_tag(uint64_t tag) {
    static const char *const kinds[] = {"allocation", "variable", "registered memory",
                                        "heap block"};
    uint64_t number = (tag >> TAG_NAME_SHIFT) - NAME_OF_ALLOCATION;
    return number < COUNT_OF(kinds) ? kinds[number] : NULL;
}

static gj_fault describe_forbidden(const Report *report, uint64_t tag, Text *message) {
    add_forbidden(message,
                  kind_in_tag(tag) ? "this pointer's variable" : name_in_tag(report->program, tag),
                  tag);
    return GJ_FAULT_BOUNDS;
}

static void describe_wild_access(uint64_t address, bool was_sought, Text *message) {
    text_add(message, "through %s pointer, at address %#" PRIx64,
             was_sought || address >> 32 ? "an invalid" : "a NULL", address);
    if (was_sought && is_host_readable((const void *)(uintptr_t)address))
        text_add(
            message,
            ": that is in no known object. A kernel cannot use the host's memory; see gj_alloc and gj_register");
    else if (was_sought)
        text_add(message, ": that is in no known object");
}

static gj_fault describe_heap_fault(const uint64_t *values, Text *message) {
    if (values[0] == HEAP_USED_FREED)
        text_add(message, "use of heap memory that was freed");
    else
        text_add(message, "free of %#" PRIx64 ", which %s", values[1],
                 values[0] == HEAP_FREED_TWICE ? "was already freed"
                                               : "did not come from malloc or new");
    return GJ_FAULT_BOUNDS;
}

static gj_fault describe_bad_call(uint64_t pointer, Text *message) {
    if (pointer)
        text_add(message,
                 "call through a pointer, %#" PRIx64
                 ", that is no function of this type in this module",
                 pointer);
    else
        text_add(message, "call through a NULL pointer");
    return GJ_FAULT_TRAP;
}

static gj_fault describe_access(Report *report, const Site *site, Text *message) {
    const uint64_t *values = report->record->values;
    uint64_t offset = values[0], start = offset + values[1], size = values[2], tag = values[3];
    const char *name = name_in_tag(report->program, tag),
               *verb = site->kind == SITE_READ ? "read" : "write";
    if (tag & forbidding_flags(site->kind)) return describe_forbidden(report, tag, message);
    if ((tag & FACT_RANK) == OBJECT_FREED) {
        text_add(message, "%s of heap memory that was freed", verb);
        return GJ_FAULT_BOUNDS;
    }
    if (start <= size && values[4] <= size - start) {
        text_add(message, "misaligned %s of %" PRIu64 " bytes", verb, values[4]);
        if (*name) text_add(message, " at byte %" PRId64 " of %s", (int64_t)offset, name);
        text_add(message, ": the address must be a multiple of %u", site->align);
        return GJ_FAULT_MISALIGNED;
    }
    text_add(message, "out-of-bounds %s ", verb);
    if (*name || kind_in_tag(tag)) {
        text_add(message, "of ");
        describe_overrun(*name ? name : "pointer",
                         *name ? name : format(&report->arena, "its %s", kind_in_tag(tag)),
                         (int64_t)offset, (Extent){values[1], size}, values[4], site, message);
    } else {
        describe_wild_access(offset, tag & TAG_GUESSED, message);
    }
    return GJ_FAULT_BOUNDS;
}

static gj_fault describe_fault(Report *report, const Site *site, Text *message) {
    const char *text = record_text(report, 0);
    switch (site->kind) {
    case SITE_ASSERT: text_add(message, "assertion failed: %s", text); return GJ_FAULT_ASSERT;
    case SITE_THROW:
        text_add(message, "%s", *text ? text : "the kernel signalled an exception");
        return GJ_FAULT_THROW;
    case SITE_NO_HEAP:
        text_add(message, "out of device heap memory: cannot allocate %" PRIu64 " bytes",
                 report->record->values[0]);
        return GJ_FAULT_OUT_OF_MEMORY;
    case SITE_FORMATTED: describe_formatted(report, message); return GJ_FAULT_THROW;
    case SITE_OUTSIDE: describe_formatted(report, message); return GJ_FAULT_BOUNDS;
    case SITE_NO_TEXTURE:
        text_add(message, "%#" PRIx64 " is no texture or surface object; was it destroyed?",
                 report->record->values[0]);
        return GJ_FAULT_BOUNDS;
    case SITE_FORBIDDEN: return describe_forbidden(report, report->record->values[0], message);
    case SITE_BAD_CALL: return describe_bad_call(report->record->values[0], message);
    case SITE_HEAP: return describe_heap_fault(report->record->values, message);
    case SITE_LOOP: text_add(message, "stopped in this loop"); return GJ_FAULT_STOPPED;
    case SITE_READ:
    case SITE_WRITE:
    case SITE_ATOMIC: return describe_access(report, site, message);
    case SITE_DIVIDE:
        text_add(message, report->record->values[0]
                              ? "integer overflow: the lowest value divided by -1"
                              : "integer division by zero");
        return GJ_FAULT_DIVIDE;
    case SITE_STACK:
        text_add(message,
                 "stack overflow: the recursion needs more than a thread's %" PRIu64 " bytes",
                 report->record->values[0]);
        return GJ_FAULT_STACK;
    case SITE_STUCK: describe_stuck(report->record->values[0], message); return GJ_FAULT_TRAP;
    default: text_add(message, "trap"); return GJ_FAULT_TRAP;
    }
}

static void write_report(void *data) {
    Report *report = data;
    const Record *record = report->record;
    const Site *site = &report->code->sites.items[record->site];
    Frames trace = trace_of(report, site);
    Text message = {.arena = &report->arena};
    gj_error error = {.status = GJ_ERROR_EXCEPTION, .kernel = report->kernel->symbol.plain};
    memcpy(error.block, record->block, sizeof error.block);
    memcpy(error.thread, record->thread, sizeof error.thread);

    if (trace.count && site->kind == SITE_ASSERT) place_assertion(report, &trace.items[0]);
    if (trace.count) add_position(&message, &trace.items[0]);
    error.fault = (record->finding ? describe_finding : describe_fault)(report, site, &message);
    if (trace.count) add_excerpt(&message, site->line, trace.items[0].column);
    if (trace.count > 1) add_trace(&message, &trace);
    text_add(&message, "\n  in %s, block (%u, %u, %u), thread (%u, %u, %u)", error.kernel,
             error.block[0], error.block[1], error.block[2], error.thread[0], error.thread[1],
             error.thread[2]);
    if (record->finding) add_witness(report, site, &message);
    error.message = message.data;
    error.frames = trace.items;
    error.frame_count = trace.count;
    report->error = error_copy(&error);
}

gj_error *explain_record(const Program *program, const Code *code, const Kernel *kernel,
                         const Record *record) {
    static const gj_error damaged = {.status = GJ_ERROR_EXCEPTION,
                                     .message = "a kernel failed, and its record was overwritten",
                                     .fault = GJ_FAULT_TRAP};
    if (!kernel || record->site >= code->sites.count) return error_copy(&damaged);
    Report report = {.record = record, .program = program, .code = code, .kernel = kernel};
    if (arena_run(&report.arena, write_report, &report)) report.error = error_take();
    arena_free(&report.arena);
    return report.error;
}

gj_error *explain_cut(const Kernel *kernel) {
    char message[512];
    const char *name = kernel ? kernel->symbol.plain : "a kernel";
    snprintf(message, sizeof message, "%.400s was stopped before all of its blocks had run", name);
    return error_copy(&(gj_error){.status = GJ_ERROR_EXCEPTION,
                                  .message = message,
                                  .fault = GJ_FAULT_STOPPED,
                                  .kernel = name});
}
