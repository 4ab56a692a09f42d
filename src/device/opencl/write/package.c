/* Makes the form, has it written, and puts that in a Package. */
#include "flatten.h"

Bytes write_package(Job *job) {
    Arena *arena = job->arena;
    Text program = {.arena = arena}, whole = {.arena = arena};
    Flattener f = {job,
                   {.arena = arena},
                   find_spaces(job),
                   .constants = {.arena = arena},
                   .functions = {.arena = arena},
                   .places = {.arena = arena},
                   .stored = {.arena = arena}};
    lay_out_variables(&f);
    flatten_functions(&f);
    (writes_spirv(job) ? write_spirv : write_opencl_c)(&f.form, &program);
    if (job->request->product != PRODUCT_CODE) return bytes_of(&program);
    f.package.item_count = f.items.count;
    f.package.stored_bytes = f.stored.length;
    f.package.language = writes_spirv(job) ? IN_SPIRV : IN_OPENCL_C;
    f.package.most_threads = job->request->variant->most_threads;
    f.package.is_fast_math = job->request->fast_math;
    text_bytes(&whole, &f.package, sizeof f.package);
    text_bytes(&whole, f.items.items, f.items.count * sizeof(PackageItem));
    text_bytes(&whole, f.stored.data, f.stored.length);
    text_bytes(&whole, program.data, program.length);
    return bytes_of(&whole);
}
