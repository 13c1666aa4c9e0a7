#include "table/field.h"

#include <inttypes.h>

#include "array/shape.h"
#include "base/memory.h"
#include "scalar/dtype.h"

typedef struct Format {
    const char *text; /* a final colon stands for any ending */
    Type type;
} Format;

#define INTEGER(dtype, width) \
    { PART_FIXED, false, width, dtype, true }
#define NUMBER(dtype, width) \
    { PART_FIXED, false, width, dtype, false }
#define TEXT(width) \
    { PART_TEXT, false, width, 0, false }

static const Format formats[] = {
    {"+s", {.is_struct = true}},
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

static const struct {
    const char *text, *name;
} refused[] = {{"+l", "list"},
               {"+L", "large list"},
               {"+vl", "list view"},
               {"+vL", "large list view"},
               {"+w:", "fixed-size list"},
               {"+m", "map"},
               {"+ud:", "dense union"},
               {"+us:", "sparse union"},
               {"+r", "run-end encoded"},
               {"vu", "string view"},
               {"vz", "binary view"}};

static bool matches(const char *format, const char *text) {
    size_t length = strlen(text);
    return !strncmp(format, text, length) && (!format[length] || text[length - 1] == ':');
}

/* Reads `mark` and a number up to INT32_MAX. NULL if the text is NULL, or is not that. */
static const char *read_number(const char *text, char mark, bool has_sign, int64_t *number) {
    if (!text || *text++ != mark)
        return NULL;
    text += has_sign && *text == '-';
    const char *start = text;
    for (*number = 0; *text >= '0' && *text <= '9' && *number <= INT32_MAX; text++)
        *number = 10 * *number + (*text - '0');
    return text > start && *number <= INT32_MAX ? text : NULL;
}

/* Of "w:bytes", or "d:precision,scale" with perhaps ",bits"; else -1. */
static int64_t stated_width(const char *format) {
    int64_t number, bits = 128;
    const char *rest = *format == 'w' || *format == 'd' ? read_number(format + 1, ':', false, &number) : NULL;
    if (*format == 'w')
        return rest && !*rest ? number : -1;
    rest = read_number(rest, ',', true, &number);
    if (rest && *rest)
        rest = read_number(rest, ',', false, &bits);
    return rest && !*rest && (bits == 32 || bits == 64 || bits == 128 || bits == 256) ? bits / 8 : -1;
}

static Error *find_type(const char *format, const char *path, Type *type) {
    for (size_t k = 0; k < sizeof formats / sizeof *formats; k++)
        if (matches(format, formats[k].text)) {
            *type = formats[k].type;
            return NULL;
        }
    *type = (Type){.kind = PART_FIXED, .width = stated_width(format)};
    if (type->width >= 0)
        return NULL;
    const char *name = "unknown";
    for (size_t k = 0; k < sizeof refused / sizeof *refused; k++)
        name = matches(format, refused[k].text) ? refused[k].name : name;
    return error_new(
        IXV_ERROR_TYPE,
        "%s has the type %s (format \"%.100s\"), which is not supported. A table takes fixed-width "
        "types, bool, null, string, binary, dictionary and struct.",
        path, name, format);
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
    TRY(find_type(format, path, &type));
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
