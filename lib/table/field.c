#include "table/field.h"

#include <inttypes.h>

#include "array/shape.h"
#include "base/memory.h"
#include "scalar/dtype.h"

typedef struct Format {
    const char *text; /* a final colon stands for any ending */
    Type type;
} Format;

#define INTEGER(dtype_, width_) \
    { .kind = PART_FIXED, .width = (width_), .dtype = (dtype_), .is_plain_integer = true }
#define NUMBER(dtype_, width_) \
    { .kind = PART_FIXED, .width = (width_), .dtype = (dtype_) }
#define TEXT(width_) \
    { .kind = PART_TEXT, .width = (width_) }
#define NESTED(kind_, nesting_, width_) \
    { .kind = (kind_), .nesting = (nesting_), .width = (width_) }

static const Format formats[] = {
    {"+s", NESTED(PART_NONE, NESTING_STRUCT, 0)},
    {"+l", NESTED(PART_TEXT, NESTING_LIST, 4)},
    {"+L", NESTED(PART_TEXT, NESTING_LIST, 8)},
    {"+m", NESTED(PART_TEXT, NESTING_LIST, 4)},
    {"+w:", NESTED(PART_NONE, NESTING_FIXED_LIST, 0)},
    {"+vl", NESTED(PART_FIXED, NESTING_LIST_VIEW, 4)},
    {"+vL", NESTED(PART_FIXED, NESTING_LIST_VIEW, 8)},
    {"+us:", NESTED(PART_FIXED, NESTING_SPARSE_UNION, 1)},
    {"+ud:", NESTED(PART_FIXED, NESTING_DENSE_UNION, 1)},
    {"+r", NESTED(PART_NONE, NESTING_RUNS, 0)},
    {"vu", {.kind = PART_VIEWS, .width = sizeof(View)}},
    {"vz", {.kind = PART_VIEWS, .width = sizeof(View)}},
    {"n", {.kind = PART_NONE}},
    {"b", {.kind = PART_BITS, .dtype = IXV_BOOL}},
    {"c", INTEGER(IXV_I8, 1)},
    {"C", INTEGER(IXV_U8, 1)},
    {"s", INTEGER(IXV_I16, 2)},
    {"S", INTEGER(IXV_U16, 2)},
    {"i", INTEGER(IXV_I32, 4)},
    {"I", INTEGER(IXV_U32, 4)},
    {"l", INTEGER(IXV_I64, 8)},
    {"L", INTEGER(IXV_U64, 8)},
    {"e", NUMBER(IXV_F16, 2)},
    {"f", NUMBER(IXV_F32, 4)},
    {"g", NUMBER(IXV_F64, 8)},
    {"z", TEXT(4)},
    {"Z", TEXT(8)},
    {"u", TEXT(4)},
    {"U", TEXT(8)},
    {"tdD", NUMBER(IXV_I32, 4)},
    {"tdm", NUMBER(IXV_I64, 8)},
    {"tts", NUMBER(IXV_I32, 4)},
    {"ttm", NUMBER(IXV_I32, 4)},
    {"ttu", NUMBER(IXV_I64, 8)},
    {"ttn", NUMBER(IXV_I64, 8)},
    {"tss:", NUMBER(IXV_I64, 8)},
    {"tsm:", NUMBER(IXV_I64, 8)},
    {"tsu:", NUMBER(IXV_I64, 8)},
    {"tsn:", NUMBER(IXV_I64, 8)},
    {"tDs", NUMBER(IXV_I64, 8)},
    {"tDm", NUMBER(IXV_I64, 8)},
    {"tDu", NUMBER(IXV_I64, 8)},
    {"tDn", NUMBER(IXV_I64, 8)},
    {"tiM", NUMBER(IXV_I32, 4)},
    {"tiD", NUMBER(0, 8)},
    {"tin", NUMBER(0, 16)},
};

static bool matches(const char *format, const char *text) {
    size_t length = strlen(text);
    return !strncmp(format, text, length) && (!format[length] || text[length - 1] == ':');
}

/* Reads `mark` and a number up to INT32_MAX. NULL if the text is NULL, or is not that. */
static const char *read_number(const char *text, char mark, bool has_sign, int64_t *number) {
    if (!text || *text++ != mark)
        return NULL;
    bool negative = has_sign && *text == '-';
    const char *start = text += negative;
    for (*number = 0; *text >= '0' && *text <= '9' && *number <= INT32_MAX; text++)
        *number = 10 * *number + (*text - '0');
    bool is_number = text > start && *number <= INT32_MAX;
    *number *= negative ? -1 : 1;
    return is_number ? text : NULL;
}

/* Of "w:bytes", or "d:precision,scale" with perhaps ",bits". */
static bool read_width(const char *format, Type *type) {
    int64_t bits = 128;
    *type = (Type){.kind = PART_FIXED};
    const char *rest =
        *format == 'w' || *format == 'd' ? read_number(format + 1, ':', false, &type->width) : NULL;
    if (*format == 'w')
        return rest && !*rest;
    rest = read_number(rest, ',', true, &type->scale);
    if (rest && *rest)
        rest = read_number(rest, ',', false, &bits);
    type->width = bits / 8;
    return rest && !*rest && (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

/* Of "+us:ids" or "+ud:ids". Returns how many it read, or -1. */
static int read_type_ids(const char *format, int8_t ids[MAX_TYPE_IDS]) {
    int count = 0;
    const char *rest = format + strlen("+us");
    for (int64_t id; rest[0] && (count || rest[1]); ids[count++] = (int8_t)id)
        if (!(rest = read_number(rest, count ? ',' : ':', false, &id)) || id >= MAX_TYPE_IDS ||
            memchr(ids, (int)id, (size_t)count))
            return -1;
    return count;
}

static bool read_type(const char *format, Type *type) {
    size_t k = 0;
    while (k < sizeof formats / sizeof *formats && !matches(format, formats[k].text))
        k++;
    if (k == sizeof formats / sizeof *formats)
        return read_width(format, type);
    *type = formats[k].type;
    if (type_is_union(type))
        return (type->length = read_type_ids(format, (int8_t[MAX_TYPE_IDS]){0})) >= 0;
    const char *rest = type->nesting == NESTING_FIXED_LIST
                           ? read_number(format + strlen("+w"), ':', false, &type->length)
                           : "";
    return rest && !*rest;
}

const char *format_of_dtype(int dtype) {
    for (size_t k = 0; k < sizeof formats / sizeof *formats; k++)
        if (formats[k].type.dtype == dtype)
            return formats[k].text;
    return NULL;
}

int field_child_of(const Field *field, int id) {
    int64_t each = -1;
    const char *rest = field->format + strlen("+us");
    for (int child = 0; (rest = read_number(rest, child ? ',' : ':', false, &each)); child++)
        if (each == id)
            return child;
    return -1;
}

int field_first_id(const Field *field) {
    int64_t id = 0;
    return read_number(field->format + strlen("+us"), ':', false, &id) ? (int)id : -1;
}

int64_t field_alignment(const Field *field) {
    const Type *type = &field->type;
    if (type->kind == PART_VIEWS || *field->format == 'd')
        return sizeof(i32);
    return type->kind == PART_TEXT || (type->kind == PART_FIXED && (type->dtype || type->nesting))
               ? type->width
               : 1;
}

/* It is a count of pairs, and then each key and value after its length. */
static Error *measure_metadata(const char *metadata, const char *path, size_t *size) {
    *size = 0;
    for (int64_t k = 0, texts = 0; metadata && k <= texts; k++) {
        int32_t number;
        memcpy(&number, metadata + *size, sizeof number);
        if (number < 0)
            return error_new(IXV_ERROR_ARGUMENT, "the metadata of %s has the negative length %d", path,
                             number);
        texts = k ? texts : 2 * (int64_t)number;
        *size += sizeof number + (k ? (size_t)number : 0);
    }
    return NULL;
}

static void destroy(Handle *handle) {
    memory_free(handle);
}

Error *field_new(const char *format, const char *name, const char *metadata, int64_t flags, const char *path,
                 Field **out) {
    Type type;
    size_t metadata_size;
    if (!read_type(format, &type))
        return error_new(IXV_ERROR_TYPE, "%s has the format \"%.100s\", which is no Arrow type that is known",
                         path, format);
    TRY(measure_metadata(metadata, path, &metadata_size));
    name = name ? name : "";
    size_t format_size = strlen(format) + 1, name_size = strlen(name) + 1;
    Field *field = memory_allocate(sizeof *field + metadata_size + format_size + name_size);
    if (!field)
        return error_no_memory();
    char *texts = (char *)(field + 1);
    handle_init(&field->handle, HANDLE_FIELD, destroy);
    field->type = type;
    field->flags = flags;
    field->metadata = metadata ? memcpy(texts, metadata, metadata_size) : NULL;
    field->format = memcpy(texts + metadata_size, format, format_size);
    field->name = memcpy(texts + metadata_size + format_size, name, name_size);
    *out = field;
    return NULL;
}

static MetadataValue next_text(const char **at) {
    MetadataValue text = {*at + sizeof(int32_t), 0};
    memcpy(&text.size, *at, sizeof text.size);
    *at = text.data + text.size;
    return text;
}

MetadataValue field_metadata(const Field *field, const char *key) {
    int32_t pairs = 0;
    const char *at = field->metadata;
    if (at) {
        memcpy(&pairs, at, sizeof pairs);
        at += sizeof pairs;
    }
    for (int32_t k = 0; k < pairs; k++) {
        MetadataValue name = next_text(&at), value = next_text(&at);
        if ((size_t)name.size == strlen(key) && !memcmp(name.data, key, (size_t)name.size))
            return value;
    }
    return (MetadataValue){"", 0};
}

Error *type_values_size(const Type *type, int64_t rows, size_t *size) {
    int64_t bytes = divide_up(rows, 8);
    if (type->kind != PART_BITS &&
        (__builtin_mul_overflow(rows + (type->kind == PART_TEXT), type->width, &bytes) ||
         bytes > MAX_ELEMENTS))
        return error_new(IXV_ERROR_LIMIT, "%" PRId64 " rows of %" PRId64 " bytes take more than 2^56 bytes",
                         rows, type->width);
    *size = (size_t)bytes;
    return NULL;
}
