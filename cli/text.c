/* Numbers from text, as people type it and as spreadsheets save it. */
#include "cli.h"

#include <ctype.h>

typedef struct Table {
    Array *array;
    const char *path; /* NULL for a word of the command line */
    size_t line, rows, columns;
    bool has_semicolons, is_ragged, has_header, has_label;
    size_t decimal_lines[2];      /* one with a point, and one with a comma */
    size_t gap_line;              /* that has two tabs together */
    size_t open_line, open_cells; /* that ends with a delimiter, and its cells */
    size_t closed_cells;          /* of a line that does not */
} Table;

static __attribute__((noreturn)) void refuse_line(const Table *t, size_t line, const char *cell,
                                                  const char *why) {
    char place[32];
    snprintf(place, sizeof place, ":%zu: ", line);
    misuse("%s%s%s%.60s%s%s", t->path ? t->path : "", t->path ? place : "", *cell ? "'" : "", cell,
           *cell ? "' " : "", why);
}

#define EMPTY_CELL "a cell is empty, which would shift all later numbers"

static char *trimmed(char *text, const char *blanks) {
    size_t length = strlen(text += strspn(text, blanks));
    while (length && strchr(blanks, text[length - 1])) text[--length] = 0;
    return text;
}

/* The first of the characters that is not in quotes, or the end. */
static char *find_unquoted(char *text, const char *characters) {
    for (bool is_quoted = false; *text && (is_quoted || !strchr(characters, *text)); text++)
        is_quoted ^= *text == '"';
    return text;
}

static void read_word(Table *t, char *word) {
    Array *array = t->array;
    char *comma = strchr(word = trimmed(word, "\"' "), ',');
    if (comma && (!t->has_semicolons || strchr(word, '.')))
        refuse_line(
            t, t->line, word,
            "has a comma that may mark decimals or thousands; save it with a decimal point");
    if (comma || strchr(word, '.')) t->decimal_lines[comma != NULL] = t->line;
    if (comma) *comma = '.';
    if (!*word) refuse_line(t, t->line, "", EMPTY_CELL);
    if (parse_number(word, array->is_real, &array->numbers[array->count++])) return;
    if (comma) *comma = ',';
    refuse_line(t, t->line, word,
                array->is_real ? "is not a number" : "is not an integer of up to 64 bits");
}

static void read_cell(Table *t, char *cell) {
    for (char *end; *cell; cell = end + strspn(end, " \t")) {
        end = find_unquoted(cell, t->has_semicolons ? "" : " \t");
        if (*end) *end++ = 0;
        read_word(t, cell);
    }
}

static bool has_number(const char *line) {
    const char *const between = " \t,;\"'";
    for (char *end = NULL; *(line += strspn(line, between)); line += strcspn(line, between))
        if (strtod(line, &end), end != line && strchr(between, *end)) return true;
    return false;
}

/* The command prints an array as "y = 1 2". */
static char *after_label(Table *t, char *line) {
    char *end = line;
    while (isalnum((unsigned char)*end) || *end == '_') end++;
    if (!t->path || end == line || !after(end, " =")) return line;
    if (t->has_label) refuse_line(t, t->line, "", "a second array begins here; keep one in a file");
    t->has_label = true;
    return end + strlen(" =");
}

static void read_row(Table *t, char *line) {
    const char *delimiter = t->has_semicolons ? ";" : ",";
    size_t before = t->array->count, empty = 0;
    if (!line[strspn(line, " \t,;")]) return;
    if (t->path && !t->rows && !t->has_header && !has_number(line)) {
        t->has_header = true;
        return;
    }
    if (!*find_unquoted(line, delimiter) && (*line == '\t' || strstr(line, "\t\t")))
        t->gap_line = t->line;
    for (char *next; line; line = next) {
        char *end = find_unquoted(line, delimiter);
        next = *end ? end + 1 : NULL;
        *end = 0;
        line = trimmed(line, " \t");
        if (*line && empty) refuse_line(t, t->line, "", EMPTY_CELL);
        empty += !*line;
        read_cell(t, line);
    }
    size_t count = t->array->count - before;
    if (t->open_line && t->open_line != t->line && t->open_cells == count && !empty)
        refuse_line(t, t->open_line, "", EMPTY_CELL);
    if (t->open_line && t->open_cells == t->closed_cells)
        refuse_line(t, t->open_line, "", EMPTY_CELL);
    if (empty) t->open_line = t->line, t->open_cells = count + empty;
    if (!empty) t->closed_cells = count;
    t->is_ragged |= t->rows++ && count != t->columns;
    if (count > t->columns) t->columns = count;
}

static void finish_table(const Table *t) {
    if (t->gap_line && (t->is_ragged || (t->rows == 1 && t->columns > 1)))
        refuse_line(t, t->gap_line, "", EMPTY_CELL);
    if (t->decimal_lines[0] && t->decimal_lines[1])
        refuse_line(t, t->decimal_lines[0], "",
                    "this has a point, where other numbers have a decimal comma");
    if (t->has_header && !t->rows) misuse("%s has a line of words, and no numbers", t->path);
    if (!t->is_ragged && t->rows > 1 && t->columns > 1)
        t->array->shape = (Shape){{t->rows, t->columns}, 2};
    if (t->path)
        fprintf(stderr, "gpujit: read %zu row%s of %s%zu column%s from %s\n", t->rows,
                t->rows == 1 ? "" : "s", t->is_ragged ? "up to " : "", t->columns,
                t->columns == 1 ? "" : "s", t->path);
}

/* Numbers are ASCII, so of UTF-16 nothing else need survive. */
static size_t narrow_text(char *text, size_t length) {
    bool is_big = *text == '\xFE';
    size_t count = 0;
    for (size_t i = 2; i + 1 < length; i += 2)
        text[count++] = (char)(text[i + !is_big] ? '?' : text[i + is_big]);
    text[count] = 0;
    return count;
}

/* A spreadsheet's error stays, so that it is refused as no number. */
static void blank_comments(char *text) {
    static const char errors[] =
        "|#DIV/0!|#N/A|#NAME?|#NULL!|#NUM!|#REF!|#VALUE!|#SPILL!|#CALC!|#ERROR!|";
    while (*(text = find_unquoted(text, "#"))) {
        char cell[16];
        snprintf(cell, sizeof cell, "|%.*s|", (int)strcspn(text, ",; \t\r\n"), text);
        if (strstr(errors, cell))
            text++;
        else
            memset(text, ' ', strcspn(text, "\r\n"));
    }
}

void read_table(Array *array, const char *path, char *text, size_t length) {
    if (after(text, "\xFF\xFE") || after(text, "\xFE\xFF")) length = narrow_text(text, length);
    if (strlen(text) != length) misuse("%s is not text", path);
    if (after(text, "\xEF\xBB\xBF")) text += 3;
    blank_comments(text);
    Table t = {array, path, .has_semicolons = *find_unquoted(text, ";")};
    if (after(text, "sep=")) text += strcspn(text, "\r\n");
    array->numbers = allocate(length / 2 + 1, sizeof(Number));
    for (char *next; *text; text = next) {
        char *end = text + strcspn(text, "\r\n");
        next = end + (after(end, "\r\n") ? 2 : *end != 0);
        *end = 0;
        t.line++;
        read_row(&t, after_label(&t, text));
    }
    finish_table(&t);
}

void write_table(FILE *file, const Array *array, int delimiter) {
    size_t columns = array->shape.rank > 1 ? array->shape.lengths[array->shape.rank - 1] : 1;
    for (size_t i = 0; i < array->count; i++) {
        print_number(file, array, array->numbers[i]);
        fputc((i + 1) % columns ? delimiter : '\n', file);
    }
}
