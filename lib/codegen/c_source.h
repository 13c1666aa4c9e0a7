/* Writes the C that runs a plan's blocks on the CPU: see block_job.h. It defines ixv_run and ixv_room. */
#ifndef CODEGEN_C_SOURCE_H
#define CODEGEN_C_SOURCE_H

#include "codegen/signature.h"

/* The plan has no calls, and packs no bits. */
void c_source_write(const Signature *signature, Text *text);

#endif
