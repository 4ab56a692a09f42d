/* What a program can learn about the machine and its kernels. */
#include "../test.h"

#include <unistd.h>

TEST(devices_are_listed_and_open_by_their_ids) {
    gj_device_info devices[17];
    size_t count = gj_list_devices(devices, COUNT_OF(devices));
    CHECK(count >= 2 && count == gj_list_devices(NULL, 0) && !strcmp(devices[count - 1].id, "cpu"));
    for (const gj_device_info *listed = devices; listed < devices + count; listed++) {
        gj_context *context = gj_open(&(gj_options){.device = listed->id});
        if (*listed->problem) REFUSED(context, gj_last_error()->status, listed->problem);
        if (*listed->problem) continue;
        const gj_device_info *open = gj_describe_device(context);
        CHECK(open && !strcmp(open->name, listed->name) &&
              !strcmp(open->name, gj_device_name(context)));
        CHECK(listed->memory_bytes > 1 << 28 && listed->processors && listed->sm >= 50);
        CHECK(listed->max_threads == 1024 && listed->max_block[2] == 64 &&
              listed->max_shared_bytes >= 49152);
        OK(gj_close(context));
    }
}

TEST(kernels_describe_themselves) {
    gj_module *module = compile(
        "__global__ void __launch_bounds__(96) first(const float *x, half a, short, float2 v) {\n"
        "    __shared__ volatile float tile[100]; volatile float own[50];\n"
        "    own[(int)a] = *x; tile[threadIdx.x] = own[(int)v.x]; }\n"
        "__global__ void second() {}",
        NULL);
    const gj_kernel_info *info = gj_describe_kernel(gj_kernel_at(module, 0));
    CHECK(gj_kernel_count(module) == 2 &&
          gj_kernel_at(module, 1) == gj_get_kernel(module, "second"));
    CHECK(info && !strcmp(info->name, "first") && info->param_count == 4 &&
          (info->shared_bytes == 400 ||
           (on_opencl() && info->shared_bytes == 416))); /* with rounds */
    CHECK(info->max_threads == 96 && info->best_threads >= 32 && info->best_threads <= 96);
    CHECK(on_gpu() ? info->registers >= 4 && info->local_bytes >= 200 : !info->registers);
    const gj_param expected[] = {{"x", "const float *", GJ_PARAM_POINTER, 8, false},
                                 {"a", "__half", GJ_PARAM_FLOAT, 2, false},
                                 {"", "short", GJ_PARAM_INTEGER, 2, false},
                                 {"v", "float2", GJ_PARAM_STRUCT, 8, false}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const gj_param *param = &info->params[i];
        CHECK(!strcmp(param->name, expected[i].name) && !strcmp(param->type, expected[i].type));
        CHECK(param->kind == expected[i].kind && param->bytes == expected[i].bytes);
    }
    REFUSED(gj_kernel_at(module, 2), GJ_ERROR_USAGE, "has 2 kernels");
    CHECK(gj_describe_kernel(gj_elementwise(device(), "int *x", "x[i] = 0", NULL))->param_count ==
          1);
}

TEST_ALONE(resources_are_located_or_explained) {
    gj_context *context = gj_open(&(gj_options){"cpu", .cache_dir = "/some/folder"});
    CHECK(strstr(gj_locate(context, GJ_RESOURCE_LLVM), "libLLVM") &&
          !access(gj_locate(context, GJ_RESOURCE_LLVM), R_OK));
    CHECK(!strcmp(gj_locate(context, GJ_RESOURCE_CACHE), "/some/folder") &&
          !*gj_locate(offline("cpu"), GJ_RESOURCE_CACHE));
    setenv("GPUJIT_LIBDEVICE", "/no/libdevice.bc", 1);
    REFUSED(gj_locate(context, GJ_RESOURCE_LIBDEVICE), GJ_ERROR_UNAVAILABLE, "/no/libdevice.bc",
            "CUDA toolkit");
    setenv("GPUJIT_LIBDEVICE", "gpujit.h", 1);
    CHECK(!strcmp(gj_locate(context, GJ_RESOURCE_LIBDEVICE), "gpujit.h"));
    OK(gj_close(context));
}

TEST(the_version_macros_agree) {
    CHECK(!strcmp(gj_version(),
                  text("%d.%d.%d", GJ_VERSION_MAJOR, GJ_VERSION_MINOR, GJ_VERSION_PATCH)));
}

TEST(the_ir_can_be_seen_after_any_pass) {
    gj_module *module = compile("__global__ void k(int *p) { p[*p] = 1; }", NULL);
    CHECK(!strstr(gj_dump_after(module, "define"), "@gj.access"));
    CHECK(strstr(gj_dump_after(module, "mark"), "@gj.access"));
    CHECK(!strstr(gj_dump_after(module, "checks"), "call void @gj.access"));
    REFUSED(gj_dump_after(module, "polish"), GJ_ERROR_USAGE, "no pass polish", " read adopt ");
    for (char *name = strtok(text("%s", strstr(gj_last_error()->message, "read")), " "); name;
         name = strtok(NULL, " "))
        CHECK(strstr(gj_dump_after(module, name), "define "));
    REFUSED(gj_dump_after(module, NULL), GJ_ERROR_USAGE, "no pass");
}
