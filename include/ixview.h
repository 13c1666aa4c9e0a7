/* ixview: checked array views on GPUs and CPUs. MIT licence.
 *
 * Only fixed-width integers, doubles and pointers cross this interface, so any FFI can call it.
 *
 * Errors.   A function that can fail returns an error object, or NULL for success. Release the error with
 *           ixv_release. On failure no array has changed, and `*out` is NULL or 0.
 * Handles.  Queues, arrays, functors, fused blocks, tables, scopes and errors are reference counted. One
 *           written to `*out` is yours to release. A function retains what it needs, and takes over a handle
 *           only where it says so. A scope does the checking and releasing for you: see ixv_scope_begin.
 * Threads.  Every function may be called from any thread.
 * Shapes.   Axes count from 0 and the last one varies fastest. Strides count elements. Broadcasting aligns
 *           trailing axes.
 * Faults.   What only the data can show (a bad index, an integer division by zero, an impossible cast, a
 *           functor's failure) is recorded in the queue. The bad elements are skipped, the rest of that
 *           operation is done, and later writes to existing arrays are dropped until ixv_poll, ixv_sync or a
 *           read returns the fault. A result in new memory is still computed, from memory as it stands,
 *           unless it has an IXV_INBOUNDS index: a dropped write may have been the one to make that true.
 */
#ifndef IXVIEW_H
#define IXVIEW_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ixv_queue ixv_queue;     /* a device, a stream and one fault record */
typedef struct ixv_array ixv_array;     /* memory, a view, a scalar, a lazy expression or a prepared index */
typedef struct ixv_functor ixv_functor; /* a function of the caller's, with its state and arrays */
typedef struct ixv_fused ixv_fused;     /* a block of statements that run as few kernels */
typedef struct ixv_table ixv_table;     /* an Arrow array: one column, or a struct of them */
typedef struct ixv_scope ixv_scope;     /* owns the handles of some calls, and keeps their first error */
typedef struct ixv_error ixv_error;     /* what went wrong; NULL means success */

/* Gives memory back to its owner: see ixv_wrap_owned. */
typedef void (*ixv_release_callback)(void *context);

/* Computes a block of `count` elements: see ixv_functor_from_host. */
typedef int32_t (*ixv_host_function)(void *context, int64_t count, int32_t operand_count,
                                     const int32_t *dtypes, void *const *blocks);

/* Returns non-zero to stop a long call: see ixv_set_interrupt_check. */
typedef int32_t (*ixv_interrupt_check)(void);

/* ---- The version and limits, which a later release may raise ---- */

#define IXV_VERSION 200 /* major * 10000 + minor * 100 + patch */

#define IXV_MAX_AXES 8     /* of any array */
#define IXV_MAX_NODES 4096 /* distinct ones in an operation: memory, scalars, views and operators */
#define IXV_MAX_ROW 32 /* elements that one thread takes together: of a stack, a lazy sum or a fused row */
#define IXV_MAX_STATEMENTS 1024 /* in a fused block */

/* ---- Constants. Their values never change. ---- */

/* Device types, numbered as in DLPack. The CPU's device id is 0. */
#define IXV_CPU 1
#define IXV_CUDA 2

/* Element types. A bool is one byte, and true unless it is 0; one that the library computes is 0 or 1, and
 * one that it moves is unchanged. A complex number is its real part, then its imaginary part. */
#define IXV_BOOL 1
#define IXV_I8 2
#define IXV_I16 3
#define IXV_I32 4
#define IXV_I64 5
#define IXV_U8 6
#define IXV_U16 7
#define IXV_U32 8
#define IXV_U64 9
#define IXV_F16 10
#define IXV_BF16 11
#define IXV_F32 12
#define IXV_F64 13
#define IXV_COMPLEX64 14
#define IXV_COMPLEX128 15

/* Binary operations that ixv_update also takes. Integers wrap. Of all the operations, complex numbers have:
 * add, subtract, multiply, divide, power, equal, not_equal, the logical ones, complex, negate, abs, sqrt,
 * exp, log, sin, cos, tan, sinh, cosh, tanh, is_nan, is_inf, is_finite, real, imag and conjugate. */
#define IXV_ADD 1
#define IXV_SUBTRACT 2
#define IXV_MULTIPLY 3
#define IXV_DIVIDE 4          /* integers are divided as f64 */
#define IXV_FLOOR_DIVIDE 5    /* -7 by 2 is -4; an integer division by zero is a fault, here and below */
#define IXV_FLOOR_REMAINDER 6 /* has the sign of the divisor */
#define IXV_TRUNC_DIVIDE 7    /* -7 by 2 is -3 */
#define IXV_TRUNC_REMAINDER 8 /* has the sign of the dividend */
#define IXV_POWER 9           /* an integer to a negative power is a fault */
#define IXV_MINIMUM 10        /* NaN if either is; -0 is below +0 */
#define IXV_MAXIMUM 11        /* likewise */
#define IXV_AND 12            /* bitwise, on integers and bools */
#define IXV_OR 13
#define IXV_XOR 14
#define IXV_SHIFT_LEFT 15  /* a count that is negative or too large shifts every bit out */
#define IXV_SHIFT_RIGHT 16 /* likewise; keeps the sign */

/* Other binary operations. Comparisons between integers are exact, whatever their types. */
#define IXV_EQUAL 17
#define IXV_NOT_EQUAL 18
#define IXV_LESS 19
#define IXV_LESS_EQUAL 20
#define IXV_GREATER 21
#define IXV_GREATER_EQUAL 22
#define IXV_LOGICAL_AND 23 /* any type, as true unless zero */
#define IXV_LOGICAL_OR 24
#define IXV_LOGICAL_XOR 25
#define IXV_ATAN2 26
#define IXV_HYPOT 27
#define IXV_COPYSIGN 28
#define IXV_COMPLEX 29 /* the complex number whose parts are the real parts of the two */

/* Unary operations. */
#define IXV_NEGATE 64
#define IXV_ABS 65
#define IXV_SIGN 66
#define IXV_NOT 67 /* bitwise, on integers and bools */
#define IXV_LOGICAL_NOT 68
#define IXV_FLOOR 69 /* these four keep the type */
#define IXV_CEIL 70
#define IXV_TRUNC 71
#define IXV_ROUND 72 /* ties to even */
#define IXV_SQRT 73  /* from here to IXV_ERFC, an integer becomes the smallest float that holds its type */
#define IXV_CBRT 74
#define IXV_EXP 75
#define IXV_EXP2 76
#define IXV_EXPM1 77
#define IXV_LOG 78
#define IXV_LOG2 79
#define IXV_LOG10 80
#define IXV_LOG1P 81
#define IXV_SIN 82
#define IXV_COS 83
#define IXV_TAN 84
#define IXV_ASIN 85
#define IXV_ACOS 86
#define IXV_ATAN 87
#define IXV_SINH 88
#define IXV_COSH 89
#define IXV_TANH 90
#define IXV_ASINH 91
#define IXV_ACOSH 92
#define IXV_ATANH 93
#define IXV_ERF 94
#define IXV_ERFC 95
#define IXV_IS_NAN 96
#define IXV_IS_INF 97
#define IXV_IS_FINITE 98
#define IXV_REAL 99
#define IXV_IMAG 100
#define IXV_CONJUGATE 101

/* Flags share one bit space, and each function refuses those that it does not list.
 * A view has one mode, which says what an index out of range does. */
#define IXV_CHECKED 0x0u  /* a fault: that element is skipped and all others are done */
#define IXV_STRICT 0x1u   /* a fault, found before the operation starts: nothing is written */
#define IXV_INBOUNDS 0x2u /* the caller promises there is none; IXVIEW_CHECK_BOUNDS=1 checks all the same */
#define IXV_SKIP 0x4u     /* that element is skipped, with no fault, as by a mask */
#define IXV_CLIP 0x8u     /* it becomes the nearest valid index */
#define IXV_WRAP 0x10u    /* it is taken modulo the extent */
#define IXV_MODE_MASK 0xffu

#define IXV_ONE_BASED 0x100u            /* 1 is the first element */
#define IXV_NEGATIVE 0x200u             /* -1 is the last element */
#define IXV_UNIQUE 0x400u               /* the caller promises that no element is selected twice */
#define IXV_ORDERED 0x800u              /* of an operation: repeats are applied in row-major order */
#define IXV_HOST_INDEX 0x1000u          /* ixv_add_scalar_at: the index is in host memory */
#define IXV_READ_ONLY 0x2000u           /* ixv_wrap and DLPack: never a destination */
#define IXV_DLPACK_LEGACY 0x4000u       /* a DLManagedTensor, not a DLManagedTensorVersioned */
#define IXV_DESCENDING 0x8000u          /* of a sort: the greatest first */
#define IXV_STATE_BY_VALUE 0x10000u     /* of a functor on a GPU: its state is among the kernel's arguments */
#define IXV_STATE_BY_REFERENCE 0x20000u /* or in device memory */
#define IXV_ARROW_DEVICE 0x40000u       /* an ArrowDeviceArray, not an ArrowArray */
#define IXV_NEVER_DROP 0x80000u    /* the destination is a new result, so it is written after a fault too */
#define IXV_REPRODUCIBLE 0x100000u /* of an operation: the same bits on every run */
#define IXV_OVERWRITE 0x200000u    /* of a store: the old values are not used */

#define IXV_EXCLUSIVE 0x400000u      /* ixv_scan: each result leaves out its own element */
#define IXV_RIGHT 0x800000u          /* ixv_searchsorted: a value goes after the keys that equal it */
#define IXV_ROW_POSITIONS 0x1000000u /* ixv_view_paired: a fault's position counts the index's rows */
#define IXV_ROW_ELEMENTS 0x2000000u  /* ixv_view_paired: ixv_error_ndim leaves out the parent's last axis */

/* Kinds of array, and where each may stand.
 *
 *   kind                  destination             source   index
 *   IXV_KIND_MEMORY       yes, if writable (*)    yes      if of an integer type
 *   IXV_KIND_VIEW         if its parent can be    yes      if of an integer type
 *   IXV_KIND_SCALAR       no                      yes      if of an integer type
 *   IXV_KIND_EXPRESSION   no                      yes      if of an integer type
 *   IXV_KIND_PREPARED     no                      no       yes, on an axis of its extent
 *
 * (*) Not read-only, not broadcast, and each of its strides, by size, exceeds the span of the smaller ones.
 */
#define IXV_KIND_MEMORY 1 /* a pointer and strides; a slice, permutation or broadcast of it is too */
#define IXV_KIND_VIEW 2
#define IXV_KIND_SCALAR 3
#define IXV_KIND_EXPRESSION 4
#define IXV_KIND_PREPARED 5

/* Error codes. */
#define IXV_ERROR_ARGUMENT 1 /* NULL, a wrong handle, an unknown constant, an unfit destination */
#define IXV_ERROR_TYPE 2     /* the element types do not suit the operation */
#define IXV_ERROR_SHAPE 3    /* the shapes do not match, or there is no such axis */
#define IXV_ERROR_RANGE 4    /* a slice or position given on the host is out of bounds */
#define IXV_ERROR_OVERFLOW 5 /* a literal does not fit the type that it meets */
#define IXV_ERROR_LIMIT 6    /* too many axes, nodes or elements */
#define IXV_ERROR_DEVICE 7   /* no such device or no driver for it, or an array is on another device */
#define IXV_ERROR_MEMORY 8   /* out of host or device memory */
#define IXV_ERROR_DRIVER 9   /* a CUDA call failed */
#define IXV_ERROR_COMPILE 10 /* NVRTC or the C compiler is missing or failed */
#define IXV_ERROR_CAPTURE 11 /* the call is impossible while a CUDA graph is being captured */

#define IXV_ERROR_INTERRUPTED 12 /* the interrupt check stopped the call */

/* The codes of faults are 100 and above. */
#define IXV_FAULT_BOUNDS 100    /* an index out of range */
#define IXV_FAULT_DIVISION 101  /* an integer divided by zero */
#define IXV_FAULT_CAST 102      /* NaN or an out-of-range float cast to an integer */
#define IXV_FAULT_POWER 103     /* an integer raised to a negative power */
#define IXV_FAULT_FUNCTOR 104   /* a functor failed, or wrote to an array that it may only read */
#define IXV_FAULT_CAPACITY 105  /* ixv_compact kept more rows than its destination has */
#define IXV_FAULT_ASSERTION 106 /* the code of an ixv_assert was not 0 */
#define IXV_FAULT_NULL 107      /* a null was stored or read where only plain numbers can be */

/* ---- The library and its devices ---- */

/* The version of the loaded library, in the form of IXV_VERSION. */
int32_t ixv_version(void);

/* The same as static text, such as "1.2.3". */
const char *ixv_version_string(void);

/* Counts the devices of a type. If there can be none, the error says what is missing and `*out` is 0. */
ixv_error *ixv_device_count(int32_t device_type, int32_t *out);

/* The device's name. The text lives as long as the process. */
ixv_error *ixv_device_name(int32_t device_type, int32_t device_id, const char **out);

/* The id of the CUDA device that an address belongs to, for protocols that give only the address. */
ixv_error *ixv_cuda_device_of(const void *data, int32_t *out);

/* Names the NVRTC library to load, ahead of IXVIEW_NVRTC and the usual places. NULL undoes that. Fails if
 * another one is already loaded. */
ixv_error *ixv_set_nvrtc(const char *path);

/* Gives back the memory that queued work has finished with, and calls its release callbacks. Other calls do
 * that as they go, so this is for a program that has stopped making them. It waits only on a GPU with no
 * memory pools, where giving the driver memory waits for the device. */
void ixv_collect(void);

/* Sets how many threads large host work may use, the caller's included. 0 restores the default:
 * IXVIEW_THREADS, or else the cores that the process may use. */
ixv_error *ixv_set_threads(int32_t count);

/* How many threads large host work may use. */
int32_t ixv_threads(void);

/* Sets the process's interrupt check, or with NULL removes it. A long call on a CPU queue that gives new
 * memory or reads calls it every 50 ms, on the caller's thread; if `main_thread_only` is not 0, only if that
 * is the process's first. Once it returns non-zero the call fails with IXV_ERROR_INTERRUPTED. A fault that
 * the call had met stays in the queue, and a read may have written part of `host`. Writes to existing arrays
 * always run to their end. The check must return, and must not change the call's operands. It may call the
 * library, even on the same queue unless that has an unread fault. */
void ixv_set_interrupt_check(ixv_interrupt_check check, int32_t main_thread_only);

/* The bytes in one element, or 0 for an unknown type. */
int32_t ixv_dtype_size(int32_t dtype);

/* A type's name, such as "f64", or NULL for an unknown type. */
const char *ixv_dtype_name(int32_t dtype);

/* An operation's name, such as "add", or NULL for an unknown operation. */
const char *ixv_op_name(int32_t op);

/* ---- Handles ---- */

/* Adds a reference to a queue, array, functor, fused block, table, scope or error. Takes NULL. */
void ixv_retain(void *handle);

/* Drops a reference. Takes NULL, works in any order, from any thread and during graph capture, and never
 * waits for queued work, so it is safe in a finalizer. A queue that ends with an unread fault prints it on
 * standard error, at the latest at exit, and keeps it for ixv_sync_ended. */
void ixv_release(void *handle);

/* Sets `*handle` to NULL, and releases what it was. A finalizer can be this call alone. Takes NULL. */
void ixv_clear(void **handle);

/* As ixv_clear, for an error that could not be delivered. If it is a fault, it counts as unread again, like
 * that of a queue that has ended. */
void ixv_abandon(ixv_error **error);

/* ---- Errors. Unless it says otherwise, each accessor gives 0 or "" for NULL, and for a field that the error
 * does not have. ---- */

/* One of IXV_ERROR_* and IXV_FAULT_*. */
int32_t ixv_error_code(const ixv_error *error);

/* The cause and the values, for people. It lives as long as the error, and its wording may change. For a
 * one-based view it counts positions and axes from 1; the accessors always count them from 0. */
const char *ixv_error_message(const ixv_error *error);

/* The operation that faulted, such as "assign", "update(add)" or "prepare". */
const char *ixv_error_operation(const ixv_error *error);

/* The label that the queue had when that operation was queued. */
const char *ixv_error_label(const ixv_error *error);

/* The first bad index, as the caller wrote it. First means row-major order over the destination; ties go to
 * the destination, then to operands from left to right. For IXV_FAULT_POWER, the exponent. For
 * IXV_FAULT_CAPACITY, how many rows were kept. For IXV_FAULT_ASSERTION, the code. */
int64_t ixv_error_index(const ixv_error *error);

/* IXV_U64 if the bits of ixv_error_index are to be read as unsigned, else IXV_I64. */
int32_t ixv_error_index_dtype(const ixv_error *error);

/* The float that IXV_FAULT_CAST could not convert, or the int that a functor's array could not hold. */
double ixv_error_value(const ixv_error *error);

/* The code that a functor failed with. */
int32_t ixv_error_functor_code(const ixv_error *error);

/* Which of its arrays a functor gave a bad index or value to, or may not write to. -1 for any other error. */
int32_t ixv_error_functor_array(const ixv_error *error);

/* The bad index's row-major position in its index array. For other faults, a functor's bad index among them,
 * the element's in the destination; or -1 if a functor failed while it combined or compared two. */
int64_t ixv_error_position(const ixv_error *error);

/* The axis that was indexed, among those of the view's parent. */
int32_t ixv_error_axis(const ixv_error *error);

/* How many axes that parent has, for callers that number them from the other end. */
int32_t ixv_error_ndim(const ixv_error *error);

/* Which operand held the bad index: 0 for the destination, or n for the n-th indexed array in the source,
 * from the left. A view that is used twice counts once, and an index of an index belongs to the same operand.
 * -1 if it was no operand's, as in ixv_prepare or a functor, and for any other error. */
int32_t ixv_error_operand(const ixv_error *error);

/* Which statement of a fused block faulted, counting from 1. */
int32_t ixv_error_statement(const ixv_error *error);

/* The size of that axis. For IXV_FAULT_CAPACITY, the destination's rows. */
int64_t ixv_error_extent(const ixv_error *error);

/* How many of the destination's elements were bad, and so skipped. A strict operation skips the good ones
 * too, which this leaves out. A fused block counts the iterations that it skipped whole. */
int64_t ixv_error_count(const ixv_error *error);

/* How many later operations were dropped. Reads, and operations with nothing to do, are not counted. */
int64_t ixv_error_dropped(const ixv_error *error);

/* How many more elements were bad in later operations that were not dropped. */
int64_t ixv_error_later_count(const ixv_error *error);

/* ---- Queues ---- */

/* Makes a queue. `stream` is a CUstream or cudaStream_t of the device's primary context, or NULL for the
 * default stream, and must outlive the queue. It is NULL for the CPU, where an operation is finished when it
 * returns. Queues are cheap, and only one caller receives a fault, so give each thread its own. */
ixv_error *ixv_queue_create(int32_t device_type, int32_t device_id, void *stream, ixv_queue **out);

/* Sets the text, such as "solver.c:41", by which a fault names the operations queued from now on. The text
 * is copied. NULL removes it. */
ixv_error *ixv_queue_set_label(ixv_queue *queue, const char *label);

/* If `trap` is not 0, a fault stops a debugger at the faulting thread: a GPU traps, which ends the CUDA
 * context, and the CPU raises SIGTRAP. New queues trap if IXVIEW_TRAP=1. */
ixv_error *ixv_queue_set_trap(ixv_queue *queue, int32_t trap);

/* Starts to record the plans that the queue's operations run, which they do as usual. It forgets any earlier
 * ones. */
ixv_error *ixv_explain_begin(ixv_queue *queue);

/* Stops, and gives those plans as text for people to read: each one's loop, steps and stores, and for a store
 * through an index its strategy and the reason. The wording may change in any release. The text lives until
 * the queue's next ixv_explain_begin, or its release. */
ixv_error *ixv_explain_end(ixv_queue *queue, const char **out);

/* Makes the queue's later work wait for all that is now on another stream of its device. The host does not
 * wait. On the CPU, `stream` is NULL and this does nothing. */
ixv_error *ixv_queue_follow(ixv_queue *queue, void *stream);

/* The reverse: makes the other stream's later work wait for all that is now on the queue's. */
ixv_error *ixv_queue_precede(ixv_queue *queue, void *stream);

/* Returns the recorded fault and clears it, or NULL. Waits only if there is one; otherwise it costs one
 * read of host memory. Returns NULL during graph capture. */
ixv_error *ixv_poll(ixv_queue *queue);

/* The address of the word in host memory that ixv_poll reads, for callers to whom a call is dear: while it is
 * 0, ixv_poll would return NULL. It is valid as long as the queue. */
ixv_error *ixv_poll_flag(ixv_queue *queue, const uint32_t **out);

/* Waits for the queue's stream, then returns the recorded fault and clears it, or NULL. Refused during graph
 * capture. */
ixv_error *ixv_sync(ixv_queue *queue);

/* Waits for the work of the queues that have been released, such as those of threads that have ended, and
 * returns one fault that they left unread, or NULL. Call it until it gives NULL. It leaves alone a queue that
 * was released during a capture, and does not wait for a graph's replays. From its first call on, such faults
 * are printed only at exit, or if more than 64 pile up. */
ixv_error *ixv_sync_ended(void);

/* A process that would end with status 0, by `exit` or by returning from `main`, ends with this status
 * instead if a fault was never read. It is 0 to 255, and at first 0. The exit handlers that were registered
 * before this call are then skipped. */
ixv_error *ixv_set_exit_status(int32_t status);

/* The address of a word on the queue's device that is not 0 while a fault is unread, for your own kernels to
 * test. It is valid as long as the queue. */
ixv_error *ixv_fault_flag(ixv_queue *queue, const uint32_t **out);

/* ---- Making arrays. An array is an immutable description, and keeps its parts alive. ---- */

/* Describes the caller's memory, which is borrowed until the stream has passed the work that uses it. `data`
 * is the first element, aligned to its size (a complex number's: to its parts'), and may be NULL if there are
 * none. Strides may be negative or zero; NULL means row-major. Flags: IXV_READ_ONLY. */
ixv_error *ixv_wrap(int32_t device_type, int32_t device_id, void *data, int32_t dtype, int32_t ndim,
                    const int64_t *shape, const int64_t *strides, uint32_t flags, ixv_array **out);

/* As ixv_wrap, and calls `release(context)` once no array, queued work or graph needs the memory. That
 * happens inside some later ixview call, on its thread and under no lock. It is not called on failure. */
ixv_error *ixv_wrap_owned(int32_t device_type, int32_t device_id, void *data, int32_t dtype, int32_t ndim,
                          const int64_t *shape, const int64_t *strides, uint32_t flags,
                          ixv_release_callback release, void *context, ixv_array **out);

/* Says that the owner of GPU memory from ixv_wrap_owned or ixv_from_dlpack reuses it only behind the work
 * that is queued on `stream` at its release, as a caching allocator does. Work on that stream then does not
 * keep it, so it is released with the last array. Other streams and graphs still keep it. Call this before
 * the array is used. */
ixv_error *ixv_set_owner_stream(ixv_array *array, void *stream);

/* Gives an array of IXV_KIND_MEMORY for another library to use on `stream`, which is NULL for the CPU. That
 * stream waits for the last queue that used the memory, unless either is being captured. Memory that we
 * allocated is not reused until the stream has passed what was queued on it when the result was released, so
 * the stream must outlive the result. If the stream is being captured at that release, the memory is kept
 * until a later call brings that stream, or until memory runs out, when the whole device is waited for.
 * Otherwise the host does not wait. */
ixv_error *ixv_lend(ixv_array *array, void *stream, ixv_array **out);

/* Allocates uninitialised row-major memory on the queue's device, in stream order. It is reclaimed once it
 * is released and every queue that used it has passed. Kernels of your own that use it are safe if they were
 * queued on this queue's stream before the release, and the queue is still alive; else keep a reference. */
ixv_error *ixv_empty(ixv_queue *queue, int32_t dtype, int32_t ndim, const int64_t *shape, ixv_array **out);

/* Copies one value from the host. It has no axes, and suits any device. */
ixv_error *ixv_scalar(int32_t dtype, const void *value, ixv_array **out);

/* As ixv_scalar, but it takes the type of the operand or destination that it meets, as Python's numbers do
 * in NumPy 2: 0.1 beside f32 is an f32. An integer that does not fit is refused there. `dtype` is that of
 * `value`: IXV_I64, IXV_U64, IXV_F64 or IXV_COMPLEX128. */
ixv_error *ixv_literal(int32_t dtype, const void *value, ixv_array **out);

/* Takes over a DLManagedTensorVersioned of DLPack 1.x, whose deleter is called as ixv_wrap_owned's callback
 * is. On failure the tensor is still the caller's. One flagged as read-only or as a copy is never a
 * destination. Pinned host memory counts as the CPU's, and managed memory as its GPU's. Flags:
 * IXV_DLPACK_LEGACY, IXV_READ_ONLY. */
ixv_error *ixv_from_dlpack(void *managed, uint32_t flags, ixv_array **out);

/* Describes an array of IXV_KIND_MEMORY as a DLManagedTensorVersioned, which keeps it alive until its deleter
 * is called. It neither copies nor orders streams: see ixv_lend. The legacy form refuses a read-only
 * array. Flags: IXV_DLPACK_LEGACY, IXV_READ_ONLY. */
ixv_error *ixv_to_dlpack(ixv_array *array, uint32_t flags, void **out);

/* ---- Views. None reads or copies memory, and the parent may be any array that can be a source. ---- */

/* Replaces an axis of the parent by the axes of an integer index, which is read and tested at its full width
 * each time the view is used. Views nest: index the last axis first for Julia's A[i, j].
 * Flags: a mode, IXV_ONE_BASED, IXV_NEGATIVE, IXV_UNIQUE. A prepared index keeps its own mode, base and sign:
 * give it that mode or none. */
ixv_error *ixv_view(ixv_array *parent, int32_t axis, ixv_array *index, uint32_t flags, ixv_array **out);

/* NumPy's A[i, j]: `count` indices are broadcast together, and each selects along its own entry of `axes`.
 * If those axes are adjacent the indices' axes take their place, else they come first.
 * Flags: as ixv_view. Two more change only how a fault is told, for callers to whom a last axis is one thing:
 * IXV_ROW_POSITIONS if an index has a mesh's cells, and IXV_ROW_ELEMENTS if the parent has structs. */
ixv_error *ixv_view_paired(ixv_array *parent, int32_t count, const int32_t *axes, ixv_array *const *indices,
                           uint32_t flags, ixv_array **out);

/* The parent with its own shape, but skipped wherever `mask`, a bool array that is broadcast to it, is false
 * or skipped. A store leaves those elements as they are and evaluates nothing for them that could fault, a
 * reduction leaves them out, and a copy has zero there. So x[mask] += 1 is one kernel, and waits for nothing.
 */
ixv_error *ixv_view_masked(ixv_array *parent, ixv_array *mask, ixv_array **out);

/* Keeps `count` elements of an axis: those at start, start + step, and so on. `step` may be negative. */
ixv_error *ixv_slice(ixv_array *parent, int32_t axis, int64_t start, int64_t count, int64_t step,
                     ixv_array **out);

/* Keeps one position of an axis, and drops the axis. */
ixv_error *ixv_select(ixv_array *parent, int32_t axis, int64_t position, ixv_array **out);

/* Reorders the axes: axis k of the result is axis `axes[k]` of the parent, which has `ndim` axes. */
ixv_error *ixv_permute(ixv_array *parent, int32_t ndim, const int32_t *axes, ixv_array **out);

/* The same elements in row-major order, in another shape. Memory stays memory where strides can say it. */
ixv_error *ixv_reshape(ixv_array *parent, int32_t ndim, const int64_t *shape, ixv_array **out);

/* Repeats the parent along new leading axes and its axes of size 1. */
ixv_error *ixv_broadcast(ixv_array *parent, int32_t ndim, const int64_t *shape, ixv_array **out);

/* The same bytes as elements of `dtype`, such as one field of an array of structs. Memory and its views stay
 * destinations, and only they can change the size of their elements. Their last axis then changes its size to
 * match, so it must be dense, and no view may select along it. */
ixv_error *ixv_reinterpret(ixv_array *a, int32_t dtype, ixv_array **out);

/* ---- Prepared indices, for an index that is used many times ---- */

/* Copies an index, tests it against `extent`, and finds its order and repeats, so that operations need not
 * test it again and can visit their targets in order. The result has the index's shape and the type IXV_I64,
 * and serves any axis of that extent on any queue of this device. It waits, so it is refused during graph
 * capture, and it returns and clears a fault as ixv_sync does: an earlier one, or that of a bad index here,
 * as a view of a vector would report it. IXV_INBOUNDS is tested all the same. Flags: as ixv_view. */
ixv_error *ixv_prepare(ixv_queue *queue, ixv_array *index, int64_t extent, uint32_t flags, ixv_array **out);

/* A prepared index of `count` entries from the offsets of a CSR matrix: the entries from offsets[k] up to
 * offsets[k + 1] are k, so its extent is one less than the offsets' number. They are integers along one axis,
 * which start at 0 (1 if one-based), never fall, and span `count`; any others are IXV_ERROR_RANGE. With
 * IXV_SKIP they may span only a part, and the other entries are skipped. An offset that is skipped counts as
 * 0. It waits, and returns faults, as ixv_prepare does. Flags: IXV_ONE_BASED, IXV_SKIP. */
ixv_error *ixv_prepare_offsets(ixv_queue *queue, ixv_array *offsets, int64_t count, uint32_t flags,
                               ixv_array **out);

/* The size of the axes that it fits. This and the next five give 0 for what is not a prepared index. */
int64_t ixv_prepared_extent(const ixv_array *prepared);

/* 1 if none is skipped and its positions, in row-major order, differ by one step other than 0, else 0. It
 * then holds no memory, and a view through it is as fast as a slice. */
int32_t ixv_prepared_is_range(const ixv_array *prepared);

/* 1 if no position is below the one before it, else 0. A skipped index counts as the lowest. */
int32_t ixv_prepared_is_sorted(const ixv_array *prepared);

/* 1 if no position is selected twice, else 0. */
int32_t ixv_prepared_is_unique(const ixv_array *prepared);

/* The most times that one position is selected. */
int64_t ixv_prepared_most_repeats(const ixv_array *prepared);

/* The bytes that it holds on its device: at most 16 for each index. */
int64_t ixv_prepared_bytes(const ixv_array *prepared);

/* ---- Expressions. They are lazy: each operation that uses one computes it, in the same kernel. Operands
 *      are broadcast together and their types promoted as in NumPy 2. ---- */

/* op(a) */
ixv_error *ixv_unary(int32_t op, ixv_array *a, ixv_array **out);

/* op(a, b) */
ixv_error *ixv_binary(int32_t op, ixv_array *a, ixv_array *b, ixv_array **out);

/* `a` where the condition is not zero, else `b`. Both are evaluated, so either can fault. */
ixv_error *ixv_where(ixv_array *condition, ixv_array *a, ixv_array *b, ixv_array **out);

/* Converts to `dtype`. Integers wrap. A float loses its fraction, and is a fault if it is NaN or does not
 * fit. A complex number converts only to a complex type or bool: take IXV_REAL first. */
ixv_error *ixv_cast(ixv_array *a, int32_t dtype, ixv_array **out);

/* `a`, but an IXV_FAULT_ASSERTION wherever `code`, of a signed integer type, is not 0. It is how a function
 * that was translated into an expression reports an error of its own. */
ixv_error *ixv_assert(ixv_array *a, ixv_array *code, ixv_array **out);

/* Joins 1 to IXV_MAX_ROW parts along a new axis, which is the result's number `axis`. The parts are broadcast
 * together and promoted to one type. A fault in one part may skip the others' elements at that place too. */
ixv_error *ixv_stack(int32_t count, ixv_array *const *parts, int32_t axis, ixv_array **out);

/* What ixv_reduce would give, as an expression: for short sums such as a vector's length. The reduced axes
 * have at most IXV_MAX_ROW elements in all, which are combined in row-major order. A fault in one of them
 * skips that element of the result. */
ixv_error *ixv_reduce_lazy(ixv_array *src, int32_t op, int32_t count, const int32_t *axes, ixv_array **out);

/* The `count` numbers from `first` on, as i64 along one axis. They take no memory. */
ixv_error *ixv_range(int64_t first, int64_t count, ixv_array **out);

/* `count` bools along one axis: the bits of `bytes`, which is u8 with one axis, from bit `offset` on. As in
 * Arrow, the lowest bit of a byte comes first. */
ixv_error *ixv_bits(ixv_array *bytes, int64_t offset, int64_t count, ixv_array **out);

/* ---- Nulls ----
 *
 * A null is a value that is not known. What is computed from one is null, and cannot fault. But the and and
 * the or of bools are null only if the other operand does not settle them, and ixv_where is null only at a
 * null condition or a null that it chooses. A mask drops its nulls. A null index gives null in a source, and
 * skips in a destination. Reductions leave nulls out, and are null if no element is left. Sorts put them
 * last, scans pass over them and are null there, and ixv_unique leaves them out.
 *
 * An array is nullable if it may hold nulls. A result of a nullable array is new memory with a validity
 * beside it, which counts as an expression. ixv_filter gives plain memory if it keeps no null. Storing a null
 * in memory, or reading one, is the fault IXV_FAULT_NULL. */

/* `values`, but null wherever `validity`, a bool array, is false or null. The two are broadcast together. */
ixv_error *ixv_nullable(ixv_array *values, ixv_array *validity, ixv_array **out);

/* Bools that are true at the nulls of `a`. */
ixv_error *ixv_is_null(ixv_array *a, ixv_array **out);

/* `a`, or `value` where that is null. The two are broadcast and promoted together. */
ixv_error *ixv_fill_null(ixv_array *a, ixv_array *value, ixv_array **out);

/* ---- Dates, times and durations ----
 *
 * They are integers with a unit, which is named by Arrow's format string. Views, copies, choices, sorts, sums
 * and extremes keep it, and ixv_cast drops it. Two units meet in the finer one: a comparison is exact, and
 * elsewhere a value that does not fit is the fault IXV_FAULT_CAST. A plain integer counts in the unit that it
 * meets. What has no meaning is IXV_ERROR_TYPE: docs/tables.md lists what has. */

/* Gives plain integers the unit of a format, such as "tsu:UTC". They are i32 or i64, as in Arrow. */
ixv_error *ixv_as_time(ixv_array *a, const char *format, ixv_array **out);

/* ---- Asking about an array. Each gives 0 or NULL for what is not an array. ---- */

/* One of IXV_KIND_*. */
int32_t ixv_array_kind(const ixv_array *array);

/* The element type. */
int32_t ixv_array_dtype(const ixv_array *array);

/* The number of axes. */
int32_t ixv_array_ndim(const ixv_array *array);

/* The size of each axis. It lives as long as the array. */
const int64_t *ixv_array_shape(const ixv_array *array);

/* The stride of each axis, or NULL unless the array is memory. It lives as long as the array. */
const int64_t *ixv_array_strides(const ixv_array *array);

/* The address of the first element, or NULL unless the array is memory. */
void *ixv_array_data(const ixv_array *array);

/* IXV_CUDA if any part of the array is on a GPU, else IXV_CPU. */
int32_t ixv_array_device_type(const ixv_array *array);

/* That device's id. */
int32_t ixv_array_device_id(const ixv_array *array);

/* 1 if it may hold nulls, else 0. */
int32_t ixv_array_is_nullable(const ixv_array *array);

/* The format of its unit, or NULL for plain numbers. It lives as long as the process. */
const char *ixv_array_time_format(const ixv_array *array);

/* 1 if the two describe the same elements in the same way, part for part, else 0. Reads no memory. */
int32_t ixv_array_same(const ixv_array *a, const ixv_array *b);

/* ---- Operations ----
 *
 * The destination is on the queue's device. Sources and indices are there too or on the host; host memory
 * is copied, and may be reused when the call returns. The source is broadcast to the destination's shape and
 * converted to its type. A conversion to a lower kind (complex, float, integer, bool) needs ixv_cast.
 * Where arrays overlap, the result is that of reading every source and index before any write.
 * One operation has at most 2^40 elements, 32 distinct tests (of an index, an integer divisor or exponent, a
 * cast to an integer, or an assertion), 250 distinct arrays (a checked index counts twice, and so does each
 * element of a lazy sum) and IXV_MAX_NODES nodes. Past that it gives IXV_ERROR_LIMIT. A GPU operation may be
 * captured in a CUDA graph. Replays fault into the capturing queue; they read device memory anew, but host
 * operands as they were at the capture. */

/* dst = src: a copy, gather, scatter or fill. Of several values for one element the CPU keeps the last, and
 * a GPU any one, or with IXV_ORDERED or IXV_REPRODUCIBLE the last. Assigning an array to itself queues
 * nothing. With IXV_OVERWRITE, `dst` is row-major memory that no operand overlaps. It need not be
 * initialised, and becomes zero wherever ixv_copy's result would.
 * Flags: IXV_ORDERED, IXV_REPRODUCIBLE, IXV_OVERWRITE, IXV_NEVER_DROP. */
ixv_error *ixv_assign(ixv_queue *queue, ixv_array *dst, ixv_array *src, uint32_t flags);

/* dst = op(dst, src), computed in the promoted type. Repeated indices accumulate: in row-major order on the
 * CPU, and in any order and grouping on a GPU. A sum into f16 or bf16 is kept in f32 or wider, its old value
 * included, and rounded once, which may take scratch memory in proportion to the number of updates.
 *
 * With IXV_REPRODUCIBLE a GPU's grouping is fixed, so every run gives the same bits, however often an index
 * repeats at the same speed. A sum through a prepared index is always so. With IXV_ORDERED both devices apply
 * repeats in row-major order and round at each step, so the result is a sequential loop's bit for bit. For
 * either, a GPU sorts the index in scratch memory, unless it is prepared and taken whole.
 *
 * With IXV_OVERWRITE, `dst` is one ixv_view of memory that no operand overlaps, and `op` is IXV_ADD,
 * IXV_MULTIPLY, IXV_MINIMUM or IXV_MAXIMUM. That memory need not be initialised: each element becomes the
 * combination of its values, or if it has none 0, or 1 for a product.
 * Flags: IXV_ORDERED, IXV_REPRODUCIBLE, IXV_OVERWRITE, IXV_NEVER_DROP. */
ixv_error *ixv_update(ixv_queue *queue, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags);

/* data[index] += *scalar in one call, for callers with no binding. The scalar is on the host and of type
 * `dtype`; data is on the queue's device, and so is index unless flags has IXV_HOST_INDEX.
 * Other flags: IXV_ORDERED, IXV_REPRODUCIBLE, and those of ixv_view. */
ixv_error *ixv_add_scalar_at(ixv_queue *queue, int32_t dtype, void *data, int64_t length, int32_t index_dtype,
                             const void *index, int64_t count, const void *scalar, uint32_t flags);

/* Evaluates `src` into new row-major memory on the queue's device: a gather, or an upload from the host. The
 * result is zero wherever an element was skipped, or if the operation is dropped. */
ixv_error *ixv_copy(ixv_queue *queue, ixv_array *src, ixv_array **out);

/* Evaluates `src`, waits, and writes it in row-major order to `host`, whose `size` in bytes must match.
 * If the queue has a fault, this returns and clears it as ixv_sync does, and leaves `host` as it was. */
ixv_error *ixv_read(ixv_queue *queue, ixv_array *src, void *host, int64_t size);

/* As ixv_read, for the element or row of `src` at `count` positions along its leading axes. */
ixv_error *ixv_read_at(ixv_queue *queue, ixv_array *src, int32_t count, const int64_t *positions, void *host,
                       int64_t size);

/* ---- Scopes ----
 *
 * A scope lets calls nest, with one check at the end and nothing to release. Its calls give their result in
 * place of an error. The scope owns that array until it ends, so ixv_retain one that you need for longer. It
 * keeps the first error, whose message says which call it came from. From then on its calls do nothing and
 * give NULL, as they do for what is not a scope. Only one thread at a time may use a scope. */

/* Begins a scope whose operations run on `queue`. It never gives NULL: a failure is the scope's error. */
ixv_scope *ixv_scope_begin(ixv_queue *queue);

/* Waits for the queue as ixv_sync does, and releases the scope and all that it owns. Returns the first thing
 * that went wrong: the queue's fault, which is cleared, or else the scope's error. So after NULL every
 * statement is done, and after any result the memory that the scope borrowed is yours again. During graph
 * capture the wait is refused, and the scope ends all the same. */
ixv_error *ixv_scope_end(ixv_scope *scope);

/* Likewise, but it does not wait, and returns only the scope's error. A fault stays in the queue on either
 * device, and a GPU may still be using borrowed memory. It may be called during graph capture. */
ixv_error *ixv_scope_end_async(ixv_scope *scope);

/* ixv_wrap of `length` consecutive elements on the queue's device. `data` is const here and below so that a
 * source needs no cast: it is written if you make the array a destination. */
ixv_array *ixv_scope_vector(ixv_scope *scope, const void *data, int32_t dtype, int64_t length);

/* ixv_wrap, for any shape, strides and device. */
ixv_array *ixv_scope_wrap(ixv_scope *scope, int32_t device_type, int32_t device_id, const void *data,
                          int32_t dtype, int32_t ndim, const int64_t *shape, const int64_t *strides,
                          uint32_t flags);

/* ixv_literal of an integer, which takes the type that it meets. */
ixv_array *ixv_scope_integer(ixv_scope *scope, int64_t value);

/* ixv_literal of a real number, which takes the float type that it meets. */
ixv_array *ixv_scope_real(ixv_scope *scope, double value);

/* ixv_view */
ixv_array *ixv_scope_view(ixv_scope *scope, ixv_array *parent, int32_t axis, ixv_array *index,
                          uint32_t flags);

/* ixv_unary */
ixv_array *ixv_scope_unary(ixv_scope *scope, int32_t op, ixv_array *a);

/* ixv_binary */
ixv_array *ixv_scope_binary(ixv_scope *scope, int32_t op, ixv_array *a, ixv_array *b);

/* ixv_assign on the scope's queue. */
void ixv_scope_assign(ixv_scope *scope, ixv_array *dst, ixv_array *src, uint32_t flags);

/* ixv_update on the scope's queue. */
void ixv_scope_update(ixv_scope *scope, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags);

/* The scope's queue, or NULL once it has an error. Give this to any other call that takes a queue, so that
 * after an error that call does nothing either. The reference stays the scope's. */
ixv_queue *ixv_scope_queue(const ixv_scope *scope);

/* Takes over what any other call gave: its error, and the handle in the variable at `address`. Each may be
 * NULL. If the scope has an error by then, the handle is released at once and the variable set to NULL. An
 * error that is not the first is dropped as by ixv_abandon.
 *
 *     ixv_scope_keep(scope, ixv_copy(ixv_scope_queue(scope), src, &copy), &copy);
 */
void ixv_scope_keep(ixv_scope *scope, ixv_error *error, void *address);

/* ---- Fused blocks ----
 *
 * A block records statements, and each run gives the result of running them in order. Neighbours that loop
 * over a leading axis of one size become one kernel, unless an iteration would depend on another. What they
 * share is then computed once for each iteration. The split depends only on shapes and aliasing. A kernel
 * differs from its statements in two ways.
 *
 * An iteration with a fault is skipped in every statement of the kernel, and later kernels are dropped. A row
 * that is too much for one thread, with more than IXV_MAX_ROW elements or past an operation's limits when
 * they are written out, is skipped element by element, which is the same for a bad index of rows. A mask or
 * IXV_SKIP affects only its own statement, but an IXV_STRICT index makes every index of its kernel strict.
 *
 * Updates of one array by one operator interleave, if it commutes or they are ordered. IXV_ADD and
 * IXV_SUBTRACT count as one. If one of them has IXV_ORDERED, they are bit for bit those of the loop "for each
 * iteration, for each statement". If none has, the CPU takes a grouping that depends on neither timing nor
 * the number of threads. So does a GPU if one has IXV_REPRODUCIBLE; else it takes any order, even through a
 * prepared index.
 *
 * Each statement is checked as it is added, and one that is refused leaves the block as it was. The first
 * call that counts, describes or runs a block plans it, and it takes no more statements from then on. */

/* Makes a block with no statements. It belongs to the device of its first destination. */
ixv_error *ixv_fused_create(ixv_fused **out);

/* Sets the text by which faults and ixv_fused_describe name the statements added from now on. The text is
 * copied. NULL removes it. */
ixv_error *ixv_fused_set_label(ixv_fused *fused, const char *label);

/* Adds what ixv_assign does. Flags: IXV_ORDERED, IXV_REPRODUCIBLE, and IXV_NEVER_DROP, which counts if every
 * statement of the kernel has it. */
ixv_error *ixv_fused_assign(ixv_fused *fused, ixv_array *dst, ixv_array *src, uint32_t flags);

/* Adds what ixv_update does. Flags: IXV_ORDERED, IXV_REPRODUCIBLE. */
ixv_error *ixv_fused_update(ixv_fused *fused, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags);

/* Adds the assignment to `dst` of what ixv_reduce gives, which has the same shape. Its loop is the source's
 * leading axis. The grouping is the same on every run on one kind of device. Flags: none. */
ixv_error *ixv_fused_reduce(ixv_fused *fused, ixv_array *dst, ixv_array *src, int32_t op, int32_t count,
                            const int32_t *axes, uint32_t flags);

/* Runs the block, from the memory as it then stands, host operands included. It may run on any queue of its
 * device, any number of times, and be captured in a CUDA graph. If a kernel cannot be compiled or given
 * memory, those before it may have run. */
ixv_error *ixv_fused_run(ixv_queue *queue, ixv_fused *fused);

/* How many kernels the statements become. */
ixv_error *ixv_fused_kernels(ixv_fused *fused, int32_t *out);

/* Text for people to read: each kernel's statements, loads, stores and strategy on that queue's device, and
 * why it is not a part of the one before. The wording may change. The text lives as long as the block. */
ixv_error *ixv_fused_describe(ixv_queue *queue, ixv_fused *fused, const char **out);

/* ---- Functors ----
 *
 * A functor's function takes the operands of its use, then a pointer to constant state if it has state, then
 * its arrays. docs/functors.md has the language. An element has its C type, such as uint8_t, double or bool;
 * f16 and bf16 are float, and complex numbers are ixv_complex64 and ixv_complex128, with the members re and
 * im. A type that could lose a value is a compile error. The source is compiled when an operation first needs
 * it for some types, so that is where IXV_ERROR_COMPILE appears. One operation calls at most 8 functors. */

/* Copies C source of at most 1 MiB, the name of a function in it, and `state_size` bytes of state, 0 for
 * none. Flags: IXV_STATE_BY_VALUE (for at most 1,024 bytes) or IXV_STATE_BY_REFERENCE, to override the
 * choice. */
ixv_error *ixv_functor_create(const char *source, const char *name, const void *state, int64_t state_size,
                              uint32_t flags, ixv_functor **out);

/* A functor for CPU queues, which call `callback` on the calling thread. `blocks` has `operand_count` dense
 * blocks to read, then one for the results, or NULL if the use has none; `dtypes` has their types. The
 * results may be the first block itself, and in ixv_for_each they are. It returns 0, or a code: that is a
 * fault, which skips the block and all that follow. It may use other queues, but the one that called it
 * refuses. `context` goes to `callback`, and to `release`, which may be NULL and is as ixv_wrap_owned's. */
ixv_error *ixv_functor_from_host(ixv_host_function callback, ixv_release_callback release, void *context,
                                 ixv_functor **out);

/* The same function and the same, shared state, with these arrays in place of any that it had: at most 8,
 * each memory of 1 to 4 axes and not of f16 or bf16. They must be on the device that it runs on, and may not
 * overlap the operation's destination. Only ixv_for_each and its relatives, and ixv_bulk, can write to them.
 */
ixv_error *ixv_functor_bind(ixv_functor *functor, int32_t count, ixv_array *const *arrays, ixv_functor **out);

/* Replaces the state by a copy of as many bytes, and compiles nothing. Operations that were queued or
 * captured before keep the state that they had. */
ixv_error *ixv_functor_set_state(ixv_functor *functor, const void *state, int64_t state_size);

/* How a GPU gets the state: IXV_STATE_BY_VALUE or IXV_STATE_BY_REFERENCE, or 0 if there is none. */
uint32_t ixv_functor_state_passing(const ixv_functor *functor);

/* A lazy expression of type `dtype`: R f(A a, B b, ...) of 1 to 8 operands, which are broadcast together and
 * keep their types. An operation may call it more than once for an element. */
ixv_error *ixv_apply(ixv_functor *functor, int32_t dtype, int32_t count, ixv_array *const *operands,
                     ixv_array **out);

/* Calls void f(T *x) once for each element of a destination, in any order and on many threads. The pointer
 * may be to a copy, which is stored unless the call fails. An element that an index selects twice gets both
 * calls, one after the other. `block_size` is a GPU's threads in a block: a multiple of 32 up to 1,024, or 0
 * to ask CUDA's occupancy calculator. Flags: none. */
ixv_error *ixv_for_each(ixv_queue *queue, ixv_array *dst, ixv_functor *functor, int32_t block_size,
                        uint32_t flags);

/* As ixv_for_each, for the first `count` elements in row-major order. */
ixv_error *ixv_for_each_n(ixv_queue *queue, ixv_array *dst, int64_t count, ixv_functor *functor,
                          int32_t block_size, uint32_t flags);

/* As ixv_for_each, with void f(T x) and any source. */
ixv_error *ixv_for_each_copy(ixv_queue *queue, ixv_array *src, ixv_functor *functor, int32_t block_size,
                             uint32_t flags);

/* As ixv_for_each, with void f(int64_t i, int64_t j, ...) and each point of a shape of 1 to 8 axes. The
 * indices count from `first`, which has one for each axis, or from 0 if it is NULL. */
ixv_error *ixv_bulk(ixv_queue *queue, int32_t ndim, const int64_t *shape, const int64_t *first,
                    ixv_functor *functor, int32_t block_size, uint32_t flags);

/* ---- Reductions and sorts. Each gives new row-major memory on the queue's device, and does not wait. It is
 * zero if the operation is dropped. ---- */

/* Combines the elements along `count` axes, which the result lacks, or along all if `count` is -1. Skipped
 * elements are left out. The grouping is the same on every run on one kind of device.
 *
 *   op                                the result's type                           with no elements
 *   IXV_ADD, IXV_MULTIPLY             the source's; i64 or u64 for integers       0, 1
 *   IXV_MINIMUM, IXV_MAXIMUM          the source's                                refused
 *   IXV_LOGICAL_OR, IXV_LOGICAL_AND   bool: any, all                              false, true
 *
 * Bools are summed as i64. If all its elements are skipped, a minimum is the type's greatest value, and a
 * maximum its least.
 * Flags: none. */
ixv_error *ixv_reduce(ixv_queue *queue, ixv_array *src, int32_t op, int32_t count, const int32_t *axes,
                      uint32_t flags, ixv_array **out);

/* As ixv_reduce, with T f(T a, T b), which must be associative and commutative. `initial` is a scalar or
 * literal that could be stored in the source; it is combined once with each result. */
ixv_error *ixv_reduce_with(ixv_queue *queue, ixv_array *src, ixv_functor *functor, ixv_array *initial,
                           int32_t count, const int32_t *axes, uint32_t flags, ixv_array **out);

/* Sorts keys of one axis. Equal ones keep their order, also with IXV_DESCENDING; -0 equals +0, and NaN is
 * last either way. Keys that are skipped come after all others, as zeros. If the sort itself faults, the
 * whole result is zero. `less` is NULL, or bool f(T a, T b), which complex keys need. If that is not a strict
 * order, the result is some permutation. Flags: IXV_DESCENDING. */
ixv_error *ixv_sort(ixv_queue *queue, ixv_array *keys, ixv_functor *less, uint32_t flags, ixv_array **out);

/* As ixv_sort, but gives the position that each sorted key came from, as i64. Flags: IXV_DESCENDING,
 * IXV_ONE_BASED. */
ixv_error *ixv_argsort(ixv_queue *queue, ixv_array *keys, ixv_functor *less, uint32_t flags, ixv_array **out);

/* As ixv_sort, and also gives `values`, whose first axis is as long as the keys, in the same order. */
ixv_error *ixv_sort_by_key(ixv_queue *queue, ixv_array *keys, ixv_array *values, ixv_functor *less,
                           uint32_t flags, ixv_array **keys_out, ixv_array **values_out);

/* ---- Scans and searches ----
 *
 * Each gives new row-major memory on the queue's device, and its positions are i64. Only ixv_unique waits. An
 * element with a fault counts as skipped. The results are zero if the operation is dropped, or if a strict
 * index is bad. docs/algorithms.md has examples. */

/* The running IXV_ADD, IXV_MULTIPLY, IXV_MINIMUM or IXV_MAXIMUM along an axis, in the source's shape and the
 * type that ixv_reduce gives. f16 and bf16 run in f32, and each result is rounded once. A skipped element
 * counts as 0, 1, or the type's greatest or least value, which is also what an exclusive scan starts with.
 * The grouping depends only on the shape and the kind of device, and a running sum of elements that are not
 * negative never falls. Flags: IXV_EXCLUSIVE. */
ixv_error *ixv_scan(ixv_queue *queue, ixv_array *src, int32_t op, int32_t axis, uint32_t flags,
                    ixv_array **out);

/* Where the IXV_MINIMUM or IXV_MAXIMUM that ixv_reduce gives lies, as a row-major position among the reduced
 * axes. As in NumPy it is the first NaN, or else the first of those that tie, and -0 ties with +0. Skipped
 * elements are left out; if all are, it is the position after the last. Flags: IXV_ONE_BASED. */
ixv_error *ixv_argreduce(ixv_queue *queue, ixv_array *src, int32_t op, int32_t count, const int32_t *axes,
                         uint32_t flags, ixv_array **out);

/* The same for each of `extent` groups of the source's rows. `index`, plain or prepared, has one axis with
 * the group of each row. Both results have the source's shape, but for `extent` rows: the extremes, and the
 * rows that they lie in. Where a group has no element, they are 0 and the position after the last row.
 * Flags: as ixv_view, where IXV_ONE_BASED is of the positions too. */
ixv_error *ixv_argreduce_groups(ixv_queue *queue, ixv_array *src, ixv_array *index, int64_t extent,
                                int32_t op, uint32_t flags, ixv_array **values_out,
                                ixv_array **positions_out);

/* For each of `values`, the position that it would take among `sorted`, which has one axis and ixv_sort's
 * rising order: before the keys that equal it, or with IXV_RIGHT after them. The two are compared in the type
 * that IXV_LESS would use. If the keys are not sorted, the result is some position, at most that after the
 * last. A skipped key counts as the greatest there can be, and a skipped value gives 0.
 * Flags: IXV_RIGHT, IXV_ONE_BASED. */
ixv_error *ixv_searchsorted(ixv_queue *queue, ixv_array *sorted, ixv_array *values, uint32_t flags,
                            ixv_array **out);

/* Bools in the shape of `a`: whether each element equals one of `set`, which has any shape, and whose nulls
 * do not count. Flags: none. */
ixv_error *ixv_isin(ixv_queue *queue, ixv_array *a, ixv_array *set, uint32_t flags, ixv_array **out);

/* The distinct elements of a source of any shape, along one axis in ixv_sort's order. All NaNs are one, and
 * so are -0 and +0: the first stands for the rest. The other results may be NULL if they are not wanted: the
 * row-major position of each one's first occurrence; in the source's shape, each element's position among
 * them; and how often each occurs. A skipped element is left out, and has the position before the first. It
 * waits, and returns faults, as ixv_filter does. Flags: IXV_ONE_BASED. */
ixv_error *ixv_unique(ixv_queue *queue, ixv_array *src, uint32_t flags, ixv_array **values_out,
                      ixv_array **first_out, ixv_array **inverse_out, ixv_array **counts_out);

/* ---- A mask as an index ----
 *
 * In NumPy and Julia, a[mask] has one axis of kept elements in place of the axes that the mask covers. Its
 * size is in the data, so make it with ixv_view_masked_axes, which waits for nothing. That serves a reduction
 * of all the elements, and a store for which ixv_masked_aligns gives 1. For any other use, index the parent
 * with the results of ixv_nonzero. */

/* As ixv_view_masked, but the mask is not broadcast: it has at least one axis, and the shape of the parent's
 * axes from `axis` on. Any other is IXV_ERROR_RANGE. For masks on several sets of axes, nest these views. */
ixv_error *ixv_view_masked_axes(ixv_array *parent, int32_t axis, ixv_array *mask, ixv_array **out);

/* 1 if a store of `src` through `dst`, a result of ixv_view_masked_axes, gives each kept element the value
 * that a[mask] = src would, else 0. So it is 1 for a source that has size 1 along the kept elements' axis,
 * and along the earlier axes too if the mask has several. A source that is itself such a result stands for
 * its kept elements, and must have the same masks, equally far from its last axis. Reads no memory. */
int32_t ixv_masked_aligns(const ixv_array *dst, const ixv_array *src);

/* Writes `count` vectors of i64 to `out`, which say in row-major order where a mask of at least one axis is
 * true. With a `count` of 1 that is its row-major positions, as new memory. Otherwise `count` is its number
 * of axes, and each is an expression for the coordinates along one, as ixv_view_paired takes them. It waits,
 * and returns faults, as ixv_filter does. Flags: IXV_ONE_BASED. */
ixv_error *ixv_nonzero(ixv_queue *queue, ixv_array *mask, int32_t count, uint32_t flags, ixv_array **out);

/* ---- Compaction ----
 *
 * `mask` is a bool array whose shape is that of the source's leading axes, and the rest of those make up a
 * row. The rows where it is true are kept, in row-major order; where it is skipped they are not. It may be
 * memory, ixv_bits, an expression, or ixv_apply of an ixv_range for a functor of the row's number. Only the
 * kept rows of the source are evaluated. The mask is evaluated first, so a strict index in it covers only the
 * mask's indices; with a strict source or destination, no fault lets anything be written. For their
 * positions, make the source an ixv_range. */

/* Assigns the kept rows to the first of `dst`, and leaves its others as they are. `*count_out` is new memory
 * on the queue's device, one i64 with no axes: the rows written, or 0 if the operation is dropped. Nothing
 * waits, so it can be captured in a graph. Rows past the end of `dst` are skipped, and are a fault. `dst` may
 * be `src` itself. Flags: none. */
ixv_error *ixv_compact(ixv_queue *queue, ixv_array *dst, ixv_array *src, ixv_array *mask, uint32_t flags,
                       ixv_array **count_out);

/* Gives the kept rows as new row-major memory. It waits to learn their number, so it is refused during graph
 * capture, and it returns and clears a fault as ixv_sync does: an earlier one, or the mask's. Flags: none. */
ixv_error *ixv_filter(ixv_queue *queue, ixv_array *src, ixv_array *mask, uint32_t flags, ixv_array **out);

/* ---- Tables ----
 *
 * A table is an immutable Arrow array with its field, all on one device. A struct's children are its columns,
 * and each is a table too. A type is given by Arrow's format string. The host takes them all, and a GPU all
 * but list views, unions and run-end encoding. A table has at most 2^40 rows, 2^20 fields in all, and 64
 * levels of them. One on the host may be in several chunks, which then have its buffers and children.
 * docs/tables.md has more. */

/* Takes over an ArrowArray by moving it, and copies what its ArrowSchema says, which stays the caller's. On
 * failure the array is still the caller's too. Its release callback is called as ixv_wrap_owned's is; but of
 * a struct with views in it, the columns may be moved out, and the rest released at once. No data is copied,
 * but for a misaligned buffer of numbers or offsets. An array on a GPU needs a queue there, whose later work
 * waits for its event; for page-locked host memory with an event, the host waits. What needs such work on a
 * GPU is refused during graph capture. Flags: IXV_ARROW_DEVICE. */
ixv_error *ixv_table_from_arrow(ixv_queue *queue, const void *schema, void *array, uint32_t flags,
                                ixv_table **out);

/* Reads an ArrowArrayStream to its end, and takes over its arrays as the chunks of one table. The stream
 * stays the caller's to release. */
ixv_error *ixv_table_from_arrow_stream(void *stream, ixv_table **out);

/* Fills in an ArrowSchema and an ArrowArray, either of which may be NULL. Only chunks are copied, into one.
 * The caller releases each. A table on a GPU needs IXV_ARROW_DEVICE, and the array's event then marks the
 * queue's work so far, which is refused during graph capture. Flags: IXV_ARROW_DEVICE. */
ixv_error *ixv_table_to_arrow(ixv_queue *queue, ixv_table *table, uint32_t flags, void *schema, void *array);

/* Fills in an ArrowArrayStream with the chunks of a table on the host. The caller releases it. */
ixv_error *ixv_table_to_arrow_stream(ixv_table *table, void *stream);

/* A column over dense memory of any element type, with no copy. `format` has no children or views. `validity`
 * has a bit for each row, or is NULL if none is null. `values` has the values, their bits, or `rows` + 1
 * offsets into `bytes`. Those that the type does not have are NULL. The rows start at row `offset` of
 * `validity` and `values`. Offsets on the host are tested at once, and those on a GPU as their rows are used.
 * Bits may also be given as bools on the host, which are then copied. */
ixv_error *ixv_table_wrap(const char *format, int64_t offset, int64_t rows, ixv_array *validity,
                          ixv_array *values, ixv_array *bytes, ixv_table **out);

/* A struct of `count` columns, each with `rows` rows and all on one device, under new names. */
ixv_error *ixv_table_from_columns(int64_t rows, int32_t count, const char *const *names,
                                  ixv_table *const *columns, ixv_table **out);

/* The rows of `count` tables on the host, which have the same types and names, as the chunks of one. */
ixv_error *ixv_table_from_chunks(int32_t count, ixv_table *const *tables, ixv_table **out);

/* Copies the rows of `count` tables on the host into one chunk there. They have
 * the same types and names. Dictionaries that differ are merged, unless they are ordered. */
ixv_error *ixv_table_concatenate(int32_t count, ixv_table *const *tables, ixv_table **out);

/* The number of rows. This and the next thirteen give 0 or NULL for what is not a table. */
int64_t ixv_table_row_count(const ixv_table *table);

/* The number of a struct's columns, or 0 for another type. */
int32_t ixv_table_column_count(const ixv_table *table);

/* The number of its children: a struct's columns, a union's types, 1 for a list or map, and 2 for runs. */
int32_t ixv_table_child_count(const ixv_table *table);

/* The number of its chunks, which is at least 1. */
int64_t ixv_table_chunk_count(const ixv_table *table);

/* The field's name, or "". It lives as long as the table. */
const char *ixv_table_name(const ixv_table *table);

/* The format string; a dictionary's is that of its indices. It lives as long as the table. */
const char *ixv_table_format(const ixv_table *table);

/* The element type of its values or indices: IXV_BOOL for bits, an integer type for dates and times, or 0. */
int32_t ixv_table_dtype(const ixv_table *table);

/* The bytes in one value, index, offset or view, or 0 for bits and for a type with no such buffer. */
int64_t ixv_table_width(const ixv_table *table);

/* How many rows are null, or -1 if that is not known. It is known of every result of an operation. */
int64_t ixv_table_null_count(const ixv_table *table);

/* IXV_CPU or IXV_CUDA. */
int32_t ixv_table_device_type(const ixv_table *table);

/* That device's id. */
int32_t ixv_table_device_id(const ixv_table *table);

/* The address of a buffer: 0 is the validity; 1 the values, offsets, views or type ids; and from 2 on the
 * bytes, a list view's sizes or a dense union's offsets. NULL if it has none. */
const void *ixv_table_buffer(const ixv_table *table, int32_t buffer);

/* The row of buffers 0 and 1 at which the table starts. A column's own includes its struct's. */
int64_t ixv_table_offset(const ixv_table *table);

/* 1 if its values are positions in a dictionary, else 0. */
int32_t ixv_table_has_dictionary(const ixv_table *table);

/* A struct's column, counting from 0. It is null wherever the struct is, and if that may be anywhere it is a
 * copy, for which a GPU is waited for. */
ixv_error *ixv_table_column(ixv_table *table, int32_t column, ixv_table **out);

/* A child of a table in one chunk, as it is stored: what it holds under a null of its parent is arbitrary. */
ixv_error *ixv_table_child(ixv_table *table, int32_t child, ixv_table **out);

/* One of its chunks, counting from 0. */
ixv_error *ixv_table_chunk(ixv_table *table, int64_t chunk, ixv_table **out);

/* The dictionary of a column that has one. Those of several chunks are merged, as by ixv_table_concatenate.
 */
ixv_error *ixv_table_dictionary(ixv_table *table, ixv_table **out);

/* Writes three numbers to `span`, which say where a row of one chunk on the host has its value. For string
 * and binary they are a buffer, its first byte and how many. For a list, map, union or run they are a child,
 * its first row and how many. They are 0 where the validity has a null. */
ixv_error *ixv_table_span(ixv_table *table, int64_t row, int64_t *span);

/* A column of bools or numbers as a read-only array, which is nullable if the column has a validity. Dates,
 * times and durations keep their unit. Only chunks are copied, into one. */
ixv_error *ixv_table_values(ixv_table *table, ixv_array **out);

/* A mask of op(a, b), for a comparison of two columns that have equally many rows, or of which one has a
 * single row for all. It is null where either is. Units and the scales of decimals are reconciled, and text
 * is compared byte by byte. A dictionary stands for its values; an ordered one ranks them by their places in
 * it. Types that cannot be compared, such as a date and a plain number, are IXV_ERROR_TYPE. The tables are on
 * the queue's device or on the host. For anything but plain columns of numbers and times it may wait, as
 * those below do. */
ixv_error *ixv_table_compare(ixv_queue *queue, int32_t op, ixv_table *a, ixv_table *b, ixv_array **out);

/* Likewise, whether each row equals one of `set`, whose nulls do not count. */
ixv_error *ixv_table_isin(ixv_queue *queue, ixv_table *table, ixv_table *set, ixv_array **out);

/* Likewise, whether each row of any type is null, also by way of its dictionary. */
ixv_error *ixv_table_is_null(ixv_queue *queue, ixv_table *table, ixv_array **out);

/* The table on the queue's device: itself if it is there, else a copy in one chunk. It does not wait. */
ixv_error *ixv_table_to_device(ixv_queue *queue, ixv_table *table, ixv_table **out);

/* The rest wait for the queue, so they are refused during graph capture, and they return and clear a fault as
 * ixv_sync does: an earlier one, or their own. The table is on the queue's device or on the host. */

/* The table on the host: itself if it is there, else a copy. */
ixv_error *ixv_table_to_host(ixv_queue *queue, ixv_table *table, ixv_table **out);

/* An array with one axis as a column on the queue's device, with its nulls and its unit. Dense numbers that
 * are there already are shared, and must not be written afterwards. */
ixv_error *ixv_table_from_array(ixv_queue *queue, ixv_array *array, ixv_table **out);

/* One row, counting from 0, as a table on the host, in one launch and one wait. Only a value of more than
 * about 4 MiB divided by the number of fields takes a wait of its own. A dictionary keeps just the row's
 * value. But a table with lists, unions or runs gives what ixv_table_take and ixv_table_to_host would. */
ixv_error *ixv_table_read_row(ixv_queue *queue, ixv_table *table, int64_t row, ixv_table **out);

/* The rows where `mask`, a bool array with one element for each, is true, on the queue's device. It waits
 * for their number, and again for each list in the table. The result is complete in the queue's order, and on
 * the host has a chunk for each of the table's. Flags: none. */
ixv_error *ixv_table_filter(ixv_queue *queue, ixv_table *table, ixv_array *mask, uint32_t flags,
                            ixv_table **out);

/* Likewise the rows that an index with one axis selects, with the faults of a view. A row that is skipped is
 * null in every column, and so is the struct itself if its field is nullable. More bytes than 32-bit offsets
 * reach are IXV_ERROR_OVERFLOW. IXV_INBOUNDS is tested all the same. Flags: as ixv_view. */
ixv_error *ixv_table_take(ixv_queue *queue, ixv_table *table, ixv_array *index, uint32_t flags,
                          ixv_table **out);

/* Likewise a column of `rows` copies of the `size` bytes at `value` on the host, or of nulls if that is NULL.
 * A bool is one byte. `format` has no children. */
ixv_error *ixv_table_fill(ixv_queue *queue, const char *format, const void *value, int64_t size, int64_t rows,
                          ixv_table **out);

#ifdef __cplusplus
}
#endif

#endif
