/* Writes the few definitions that turn a skeleton into one kernel: types, constants and the steps. */
#ifndef CODEGEN_SOURCE_H
#define CODEGEN_SOURCE_H

#include "codegen/kernel.h"

void source_write(const Signature *signature, Text *text);

#endif
