/* A launch's arguments and variables: from the command line to the device, and back. */
#include "cli.h"

static size_t bytes_of(const Array *array) { return array->count * array->element_bytes; }

void free_array(Array *array) {
    free(array->numbers);
    free(array->elements);
    *array = (Array){0};
}

/* Up to the comma before the next type. */
static size_t length_of_members(const char *word) {
    const char *colon = strchr(word + strcspn(word, ","), ':');
    if (!colon) return strlen(word);
    while (*colon != ',') colon--;
    return (size_t)(colon - word);
}

/* As int:3,float:1,2, with C's padding. The array keeps the bytes. */
static gj_arg read_struct(const Run *run, const gj_param *param, const char *word, Array *whole) {
    size_t end = 0, alignment = 1;
    whole->elements = allocate(param->bytes, 1);
    for (const char *at = word; *at; at += *at == ',') {
        size_t length = length_of_members(at);
        char *own = memcpy(allocate(length, 1), at, length);
        Array members = read_array(array_for(param), param, own, run->options->seed);
        make_elements(&members);
        size_t size = members.count ? members.element_bytes : 1,
               start = (end + size - 1) / size * size;
        end = start + bytes_of(&members);
        alignment = size > alignment ? size : alignment;
        if (end <= param->bytes)
            memcpy((char *)whole->elements + start, members.elements, bytes_of(&members));
        free_array(&members);
        free(own);
        at += length;
    }
    if ((end + alignment - 1) / alignment * alignment != param->bytes)
        misuse("the parameter %s is a struct of %zu bytes, but '%s' makes %zu", param->name,
               param->bytes, word, end);
    return gj_struct(whole->elements, param->bytes);
}

const char *label_of(const Run *run, size_t param, char room[32]) {
    snprintf(room, 32, "argument%zu", param + 1);
    return *run->info->params[param].name ? run->info->params[param].name : room;
}

size_t named_array(const Run *run, const char *option, const char *word) {
    size_t length = strcspn(word, "=");
    for (size_t i = 0; word[length] && i < run->info->param_count; i++) {
        char room[32];
        const char *label = label_of(run, i, room);
        if (run->info->params[i].kind == GJ_PARAM_POINTER && strlen(label) == length &&
            after(word, label))
            return i;
    }
    misuse("%s %s does not begin with an array of %s and '='", option, word, run->info->name);
}

/* An adjoint is named after its parameter, as d_x, or after that one's number. */
static size_t primal_of(const Run *run, const gj_param *adjoint) {
    const char *name = adjoint->name + strlen("d_");
    for (size_t i = 0; i < run->primal->param_count; i++)
        if (!strcmp(run->primal->params[i].name, name)) return i;
    return strtoul(name, NULL, 10);
}

static Array default_adjoint(const Run *run, size_t adjoint) {
    const gj_param *param = &run->info->params[adjoint],
                   *primal = &run->info->params[primal_of(run, param)];
    Array array = run->arrays[primal - run->info->params];
    if (primal->kind != GJ_PARAM_POINTER) {
        const char *type = primal->kind == GJ_PARAM_FLOAT  ? primal->bytes == 8 ? "double" : "float"
                           : after(primal->type, "double") ? "double"
                                                           : "float";
        array = (Array){.count = primal->bytes / (*type == 'd' ? 8 : 4)};
        set_type(&array, type, strlen(type));
    }
    array.numbers = allocate(array.count, sizeof(Number));
    for (size_t i = 0; array.is_real && i < array.count; i++)
        array.numbers[i].real = param->is_seed;
    return array;
}

static void check_count(const Run *run, size_t count) {
    const gj_kernel_info *info = run->info;
    if (count >= run->primal->param_count && count <= info->param_count) return;
    fprintf(stderr, "%s(", info->name);
    for (size_t i = 0; i < info->param_count; i++)
        fprintf(stderr, "%s%s %s", i ? ", " : "", info->params[i].type, info->params[i].name);
    fputs(")\n", stderr);
    misuse("%s takes %zu arguments, not %zu", info->name,
           count > info->param_count ? info->param_count : run->primal->param_count, count);
}

void read_arguments(Run *run) {
    const Options *o = run->options;
    check_count(run, o->word_count - 1);
    run->arrays = allocate(run->info->param_count, sizeof(Array));
    run->args = allocate(run->info->param_count, sizeof(gj_arg));
    for (size_t i = 0; i < run->info->param_count; i++) {
        const gj_param *param = &run->info->params[i];
        const char *word = i + 1 < o->word_count ? o->words[i + 1] : NULL;
        Array *array = &run->arrays[i];
        if (word && param->kind != GJ_PARAM_POINTER) {
            run->args[i] = param->kind == GJ_PARAM_STRUCT ? read_struct(run, param, word, array)
                                                          : read_scalar(param, word);
            continue;
        }
        *array = word ? read_array(array_for(param), param, word, o->seed << 16 | i)
                      : default_adjoint(run, i);
        make_elements(array);
        if (!(array->memory = gj_alloc(run->gj, bytes_of(array)))) give_up();
        run->args[i] = gj_ptr(array->memory);
    }
}

void set_variables(const Run *run) {
    for (const char **setting = run->options->settings; *setting; setting++) {
        size_t length = strcspn(*setting, "="), bytes = 0;
        char *name = memcpy(allocate(length, 1), *setting, length);
        if (!(*setting)[length]) misuse("--set takes NAME=TYPE:NUMBERS, not '%s'", name);
        void *variable = gj_get_global(gj_get_module(run->kernel), name, &bytes);
        if (!variable) give_up();
        Array array = read_array((Array){0}, &(gj_param){.name = name, .type = "variable"},
                                 *setting + length + 1, run->options->seed);
        make_elements(&array);
        if (bytes_of(&array) > bytes)
            misuse("%s has %zu bytes, too few for %zu of '%s'", name, bytes, array.count,
                   array.type);
        if (gj_copy(run->gj, variable, array.elements, bytes_of(&array))) give_up();
        free_array(&array);
        free(name);
    }
}

size_t upload_arrays(const Run *run) {
    size_t total = 0;
    for (const Array *array = run->arrays; array < run->arrays + run->info->param_count; array++) {
        if (array->memory && gj_copy(run->gj, array->memory, array->elements, bytes_of(array)))
            give_up();
        total += bytes_of(array);
    }
    return total;
}

bool is_output(const Run *run, size_t index) {
    const gj_param *param = &run->info->params[index];
    return param->kind == GJ_PARAM_POINTER && !after(param->type, "const ") &&
           (run->primal == run->info || index >= run->primal->param_count);
}

void download_arrays(const Run *run) {
    for (Array *array = run->arrays; array < run->arrays + run->info->param_count; array++) {
        if (!array->memory) continue;
        if (gj_copy(run->gj, array->elements, array->memory, bytes_of(array))) give_up();
        read_elements(array);
    }
}

void free_arguments(Run *run) {
    for (size_t i = 0; i < run->info->param_count; i++) {
        gj_free(run->gj, run->arrays[i].memory);
        free_array(&run->arrays[i]);
    }
    free(run->arrays);
    free(run->args);
}
