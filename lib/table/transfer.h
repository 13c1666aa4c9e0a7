/* Moves tables between the host and a device. */
#ifndef TABLE_TRANSFER_H
#define TABLE_TRANSFER_H

#include "table/table.h"

Error *table_to_device(Queue *queue, Table *table, Table **out);
Error *table_to_host(Queue *queue, Table *table, Table **out);

/* Copies bytes from the host to the GPU of a queue that has been begun. */
Error *transfer_upload(Queue *queue, char *to, const void *from, size_t size);

#endif
