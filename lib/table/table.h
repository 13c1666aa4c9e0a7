/* A table is a tree of immutable Arrow arrays. A function that fills one in releases it on failure. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "queue/queue.h"
#include "table/arrow_types.h"
#include "table/field.h"
#include "table/heaps.h"

typedef struct ixv_table Table;

enum { MAX_FIELDS = 1 << 20, MAX_LEVELS = 64 };
enum { VALIDITY, VALUES, BYTES, EXTRA = BYTES, BUFFERS };

typedef struct Stored {
    char *data;
    Buffer *owner; /* NULL if it is borrowed */
} Stored;

/* Where type_child_rows is fixed, the children have just the rows that the table shows. Their offsets include
 * its own, and so are no less. A table with chunks has neither buffers nor children: see chunks.h. */
struct ixv_table {
    Handle handle;
    Field *field;
    Device device;
    int64_t rows, offset;
    int64_t null_count; /* -1 if it is not known. If it is 0 there is no validity. */
    Stored buffers[BUFFERS];
    TextEnd end;        /* of a list, the size is its child's rows */
    Heaps *heaps;       /* of views */
    int fields, levels; /* in the tree, counting a shared part each time it is used */
    Table *dictionary;
    bool imported;         /* its buffers keep a whole foreign array alive, with all its other columns */
    _Atomic(Table *) copy; /* of an imported dictionary, made once for the results that outlive it */
    struct Chunks *chunks; /* or NULL */
    int column_count, child_count; /* the first leaves out a dictionary */
    Table *children[];             /* those of a nested type, or else the dictionary if there is one */
};

static const Device HOST = {IXV_CPU, 0};

/* Has no buffers yet, and room for `columns` or a dictionary. */
Error *table_new(Field *field, Device device, int64_t rows, int64_t columns, Table **out);

/* Likewise, with a field of its own. */
Error *table_new_typed(const char *format, Device device, int64_t rows, int64_t columns, Table **out);

/* Gives a nested table its next child, or any other its dictionary. Takes over the reference, also on
 * failure. */
Error *table_add_child(Table *table, Table *child);

/* The same table with no copy, under another field of the same type, and with only `rows` rows from `first`
 * on. */
Error *table_slice(const Table *table, Field *field, int64_t first, int64_t rows, Table **out);

/* Adds an owner. */
void table_share(Table *table, int buffer, Stored stored);

/* Gives it a buffer of whole words of 64 bits on its device. `queue` has been begun, or may be NULL for the
 * host. */
Error *table_allocate(Queue *queue, Table *table, int buffer, size_t size);

/* Likewise gives text room for its bytes, as a buffer or as heaps, at `*data`. */
Error *table_allocate_text(Queue *queue, Table *table, u64 bytes, char **data);

/* Drops the validity if there are none. */
void table_set_null_count(Table *table, int64_t nulls);

/* Keeps every buffer until the stream has passed this call's work. */
Error *table_use(Queue *queue, const Table *table);

/* Refuses a table that is on neither the queue's device nor the host. */
Error *table_check_device(const Queue *queue, const Table *table);

/* Gives `table` if there is no error, and else releases it. */
Error *table_finish(Error *error, Table *table, Table **out);

/* Another reference. */
Table *table_retained(Table *table);

/* The words "column "name"" or "the table", for a message. */
Phrase phrase_of_column(const char *name);
#define COLUMN_TEXT(table) (phrase_of_column((table)->field->name).text)

static inline const Type *table_type(const Table *table) {
    return &table->field->type;
}

static inline Bits table_bits(const Table *table, int buffer) {
    return (Bits){(const u8 *)table->buffers[buffer].data, (u64)table->offset};
}

/* Its values, with no output yet. */
Part table_values_part(const Table *table);

/* The same as a lookup, with no owner. */
Lookup table_lookup(const Table *table);

/* The address of a buffer or, from BYTES on, a heap, for a caller who may then have work of its own on it. */
const void *table_expose(const Table *table, int buffer);

/* How many values of a dictionary its indices can number. */
int64_t table_index_limit(const Table *table);

/* Some of a table's rows. */
typedef struct Run {
    Table *table;
    int64_t first, rows; /* NULL_ROWS as the first stands for nulls of the table's type */
} Run;

enum { NULL_ROWS = -1 };

#endif
