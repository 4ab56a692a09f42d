/* What becomes of the arrays after a run: they are printed, saved and compared. */
#define _POSIX_C_SOURCE 200809L /* NOLINT */
#include "cli.h"

#include <math.h>
#include <unistd.h>

/* Before the run, so that a long one is not in vain. */
void check_destinations(const Run *run) {
    for (const char **word = run->options->saves; *word; word++) {
        const Array *array = &run->arrays[named_array(run, "--save", *word)];
        if (has_suffix(*word, ".png")) check_picture(strchr(*word, '=') + 1, array);
    }
    for (const char **word = run->options->expectations; *word; word++)
        named_array(run, "--expect", *word);
}

void save_arrays(const Run *run) {
    for (const char **word = run->options->saves; *word; word++) {
        const Array *array = &run->arrays[named_array(run, "--save", *word)];
        Draft draft = begin_file(strchr(*word, '=') + 1);
        if (has_suffix(*word, ".npy"))
            write_npy(draft.file, array);
        else if (has_suffix(*word, ".png"))
            write_picture(draft.file, array);
        else
            write_table(draft.file, array,
                        has_suffix(*word, ".csv")   ? ','
                        : has_suffix(*word, ".tsv") ? '\t'
                                                    : ' ');
        end_file(&draft);
    }
}

static bool is_named_by(const Run *run, const char **words, size_t param) {
    while (*words && named_array(run, "", *words) != param) words++;
    return *words != NULL;
}

void print_arrays(const Run *run) {
    const Options *o = run->options;
    for (size_t i = 0; i < run->info->param_count; i++) {
        char room[32];
        if (is_output(run, i) && !is_named_by(run, o->saves, i) &&
            !is_named_by(run, o->expectations, i))
            print_array(label_of(run, i, room), &run->arrays[i], isatty(STDOUT_FILENO));
    }
}

static bool is_close(const Array *array, Number got, Number wanted, double tolerance) {
    if (!array->is_real) return got.integer == wanted.integer;
    if (!isfinite(wanted.real))
        return got.real == wanted.real || (isnan(got.real) && isnan(wanted.real));
    return fabs(got.real - wanted.real) <=
           tolerance * (fabs(wanted.real) > 1 ? fabs(wanted.real) : 1);
}

bool is_as_expected(const Run *run, size_t param, const Array *wanted) {
    char room[32];
    const char *label = label_of(run, param, room);
    const Array *array = &run->arrays[param];
    size_t wrong = 0, first = 0;
    if (array->count != wanted->count || array->is_real != wanted->is_real) {
        fprintf(stderr, "gpujit: %s has %zu of '%s', not %zu of '%s'\n", label, array->count,
                array->type, wanted->count, wanted->type);
        return false;
    }
    for (size_t i = array->count; i--;)
        if (!is_close(array, array->numbers[i], wanted->numbers[i], run->options->tolerance))
            wrong++, first = i;
    if (!wrong) return true;
    fprintf(stderr, "gpujit: %s[%zu] is ", label, first);
    print_number(stderr, array, array->numbers[first]);
    fputs(", not ", stderr);
    print_number(stderr, wanted, wanted->numbers[first]);
    fprintf(stderr, "; %zu of %zu differ\n", wrong, array->count);
    return false;
}

bool meets_expectations(const Run *run) {
    bool meets = true;
    for (const char **word = run->options->expectations; *word; word++) {
        size_t param = named_array(run, "--expect", *word);
        Array wanted = {0};
        const char *type = run->arrays[param].is_real ? "double" : run->arrays[param].type;
        set_type(&wanted, type, strlen(type));
        wanted = read_array(wanted, &run->info->params[param], strchr(*word, '=') + 1,
                            run->options->seed);
        meets &= is_as_expected(run, param, &wanted);
        free_array(&wanted);
    }
    return meets;
}
