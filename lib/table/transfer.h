/* Moves tables between the host and a device, as the functions of ixview.h describe it. */
#ifndef TABLE_TRANSFER_H
#define TABLE_TRANSFER_H

#include "table/table.h"

Error *table_to_device(Queue *queue, Table *table, Table **out);
Error *table_to_host(Queue *queue, Table *table, Table **out);

#endif
