/* Writes a signature's steps, stores and prefetches as statements of C. Register k is the variable r<k>, word
 * k is w<k>, and the coordinate on axis k is i<k>. */
#ifndef CODEGEN_C_STEPS_H
#define CODEGEN_C_STEPS_H

#include "codegen/stages.h"

const char *c_register_type(const Stages *stages, int step);

/* `on_fault` is a statement; or NULL to set the variable `bad`, and go on. */
void c_write_step(const Stages *stages, int step, const char *on_fault, Text *text);

/* A reduction's value goes to element `place` of total<number of the store>. */
void c_write_store(const Stages *stages, const Store *store, Text *text);

/* The condition that none of these tests skips the element. */
void c_write_passed(const Stages *stages, uint32_t tests, Text *text);

/* An address's first word, and its offset in bytes. */
void c_write_bytes(const Signature *signature, int address, Text *text);

/* Sets the variable `far` for the block, if indices along that axis can be looked at ahead and seem
 * scattered.
 */
void c_write_sample(const Stages *stages, int axis, Text *text);

/* Prefetches what those indices will select. */
void c_write_prefetches(const Stages *stages, int axis, Text *text);

/* Prefetches what a later block will select, where each index selects a whole block, such as a node's heads.
 */
void c_write_block_prefetches(const Stages *stages, Text *text);

/* Prefetches `count` elements, some way on, of each array that the last axis runs through in order. */
void c_write_streams(const Stages *stages, const char *count, Text *text);

#endif
