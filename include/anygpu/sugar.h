/* Shorthand for the structs that the API takes. Include <anygpu/anygpu.h> instead of this file.
 * Names that end in an underscore are not part of the API. */
#ifndef ANYGPU_SUGAR_H
#define ANYGPU_SUGAR_H

#include "anygpu.h"

/* ---- Sizes and grids ------------------------------------------------------------------------ */

static inline ag_size ag_1d(uint64_t x) {
    ag_size size = {1, {x, 1, 1}};
    return size;
}

static inline ag_size ag_2d(uint64_t x, uint64_t y) {
    ag_size size = {2, {x, y, 1}};
    return size;
}

static inline ag_size ag_3d(uint64_t x, uint64_t y, uint64_t z) {
    ag_size size = {3, {x, y, z}};
    return size;
}

/* How many groups of `group` work-items it takes to cover `items`. */
static inline uint64_t ag_groups_for(uint64_t items, uint64_t group) {
    return group ? items / group + (items % group != 0) : 0;
}

/* Member by member: compilers clear a struct this large with a slow string instruction. */
static inline ag_grid ag_grid_(size_t item_dims, uint64_t count, uint64_t group) {
    const ag_size none = {0, {0, 0, 0}};
    ag_grid grid;
    grid.struct_size = sizeof grid;
    grid.items = item_dims ? ag_1d(count) : none;
    grid.groups = item_dims ? none : ag_1d(count);
    grid.group = item_dims ? none : ag_1d(group);
    grid.offset = none;
    grid.shared_bytes = 0;
    grid.queue.id = 0;
    return grid;
}

/* Exactly `count` work-items. */
static inline ag_grid ag_items(uint64_t count) {
    return ag_grid_(1, count, 0);
}

/* `count` groups of `group` work-items each. */
static inline ag_grid ag_groups(uint64_t count, uint64_t group) {
    return ag_grid_(0, count, group);
}

/* ---- Arguments ------------------------------------------------------------------------------ */

static inline ag_arg ag_arg_(ag_arg_kind kind, ag_type type, const void *data, uint64_t bits) {
    ag_arg arg;
    arg.kind = kind;
    arg.type = type;
    arg.data = data;
    arg.as.u = bits;
    return arg;
}

static inline ag_arg ag_arg_buffer(ag_buffer buffer) {
    return ag_arg_(AG_ARG_BUFFER, NULL, NULL, buffer.id);
}

/* A pointer from ag_address, with any arithmetic on it. */
static inline ag_arg ag_arg_address(const void *address) {
    return ag_arg_(AG_ARG_ADDRESS, NULL, address, 0);
}

static inline ag_arg ag_arg_null(void) {
    return ag_arg_(AG_ARG_NULL, NULL, NULL, 0);
}

static inline ag_arg ag_arg_int(int64_t value) {
    return ag_arg_(AG_ARG_INT, NULL, NULL, (uint64_t)value);
}

static inline ag_arg ag_arg_uint(uint64_t value) {
    return ag_arg_(AG_ARG_UINT, NULL, NULL, value);
}

static inline ag_arg ag_arg_float(double value) {
    ag_arg arg = ag_arg_(AG_ARG_FLOAT, NULL, NULL, 0);
    arg.as.f = value;
    return arg;
}

/* A scalar, a vector's lanes or a struct, by value. */
static inline ag_arg ag_arg_value(ag_type type, const void *value) {
    return ag_arg_(AG_ARG_VALUE, type, value, 0);
}

/* A value with no description. Only its size is checked. */
static inline ag_arg ag_arg_bytes(const void *value, size_t bytes) {
    return ag_arg_(AG_ARG_BYTES, NULL, value, bytes);
}

/* Memory for a `local` pointer parameter. */
static inline ag_arg ag_arg_local(uint64_t bytes) {
    return ag_arg_(AG_ARG_LOCAL, NULL, NULL, bytes);
}

static inline ag_arg ag_arg_image(ag_image image) {
    return ag_arg_(AG_ARG_IMAGE, NULL, NULL, image.id);
}

static inline ag_arg ag_arg_sampler(ag_sampler sampler) {
    return ag_arg_(AG_ARG_SAMPLER, NULL, NULL,
                   (uint64_t)(uint16_t)sampler.filter << 32 |
                       (uint64_t)(uint16_t)sampler.edge << 16 | (uint64_t)sampler.is_normalized);
}

#ifndef __cplusplus
#include "each.h"

/* ---- Descriptors ---------------------------------------------------------------------------- */

#define AG_CONTEXT(...) (&(ag_context_desc){.struct_size = sizeof(ag_context_desc), __VA_ARGS__})
#define AG_PROGRAM(...) (&(ag_program_desc){.struct_size = sizeof(ag_program_desc), __VA_ARGS__})
#define AG_IMAGE(...) (&(ag_image_desc){.struct_size = sizeof(ag_image_desc), __VA_ARGS__})
#define AG_GRID(...) ((ag_grid){.struct_size = sizeof(ag_grid), __VA_ARGS__})

#define AG_BUNDLE(...) (&(ag_bundle_desc){.struct_size = sizeof(ag_bundle_desc), __VA_ARGS__})
#define AG_RECIPE(...) (&(ag_bundle_recipe){.struct_size = sizeof(ag_bundle_recipe), __VA_ARGS__})
#define AG_TARGETS(...) .targets = ((const char *const[]){__VA_ARGS__, NULL})

#define AG_MAP(...) (&(ag_map_desc){.struct_size = sizeof(ag_map_desc), __VA_ARGS__})
#define AG_FOLD(...) (&(ag_fold_desc){.struct_size = sizeof(ag_fold_desc), __VA_ARGS__})
#define AG_SELECT(...) (&(ag_select_desc){.struct_size = sizeof(ag_select_desc), __VA_ARGS__})
#define AG_SORT(...) (&(ag_sort_desc){.struct_size = sizeof(ag_sort_desc), __VA_ARGS__})
#define AG_SEARCH(...) (&(ag_search_desc){.struct_size = sizeof(ag_search_desc), __VA_ARGS__})
#define AG_MOVE(...) (&(ag_move_desc){.struct_size = sizeof(ag_move_desc), __VA_ARGS__})
#define AG_HISTOGRAM(...) \
    (&(ag_histogram_desc){.struct_size = sizeof(ag_histogram_desc), __VA_ARGS__})
#define AG_RANDOM(...) (&(ag_random_desc){.struct_size = sizeof(ag_random_desc), __VA_ARGS__})

/* Shows snippets these variables, under their own names and types: buffers, numbers or ag_args. */
#define AG_WITH(...) .with = ((const ag_named[]){AG_EACH_(AG_NAMED_, ~, __VA_ARGS__){.name = NULL}})

/* The lists of AG_PROGRAM. */
#define AG_TYPES(...) .types = ((const ag_type[]){AG_EACH_(AG_LISTED_TYPE_, ~, __VA_ARGS__) NULL})
#define AG_DEFINES(...) .defines = ((const char *const[]){__VA_ARGS__, NULL})
#define AG_INCLUDES(...) .includes = ((const char *const[]){__VA_ARGS__, NULL})
#define AG_INSTANCES(...) .instances = ((const char *const[]){__VA_ARGS__, NULL})
#define AG_HEADERS(...) .headers = ((const ag_header[]){__VA_ARGS__, {NULL, NULL}})
#define AG_OPTIONS(...) .options = ((const ag_option[]){__VA_ARGS__, {NULL, NULL}})
/* A table of files whose first is the source, as from CMake's anygpu_embed_kernels. Since 1.1. */
#define AG_FILES(table) .path = (table)[0].name, .source = (table)[0].text, .headers = (table)
#define AG_LISTED_TYPE_(unused, T) AG_TYPE(T),

/* The fields that a mirror's push or pull leaves out: AG_EXCEPT("mass", "step"). */
#define AG_EXCEPT(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- Launches ------------------------------------------------------------------------------- */

/* AG_LAUNCH(kernel, grid, arguments...) takes up to 63 buffers, addresses, numbers, images,
 * samplers and ag_args. */
#define AG_LAUNCH(...) AG_LAUNCH_(__VA_ARGS__, ag_arg_null())

/* AG_SET_ARGS(graph, step, arguments...) takes the same. */
#define AG_SET_ARGS(...) AG_SET_ARGS_(__VA_ARGS__, ag_arg_null())

/* A described struct by value: AG_VALUE(Step, &step). */
#define AG_VALUE(T, ...) ag_arg_value(AG_TYPE(T), AG_MUST_POINT_TO_(T, (__VA_ARGS__)))

/* clang-format off */
#define AG_LAUNCH_(kernel, grid, ...)                                                     \
    ag_launch(kernel, (const ag_grid[]){grid},                                            \
              (const ag_arg[]){AG_EACH_(AG_ARG_, ~, __VA_ARGS__)}, AG_COUNT_(__VA_ARGS__) - 1)

#define AG_SET_ARGS_(graph, step, ...)                                                    \
    ag_graph_set_args(graph, step, (const ag_arg[]){AG_EACH_(AG_ARG_, ~, __VA_ARGS__)},   \
                      AG_COUNT_(__VA_ARGS__) - 1)

#define AG_ARG_(unused, x) _Generic((x),                                                  \
    ag_buffer: ag_arg_buffer, ag_arg: ag_arg_itself_,                                     \
    ag_image: ag_arg_image, ag_sampler: ag_arg_sampler, default: ag_arg_address,          \
    float: ag_arg_float, double: ag_arg_float,                                            \
    char: ag_arg_int, signed char: ag_arg_int, short: ag_arg_int, int: ag_arg_int,        \
    long: ag_arg_int, long long: ag_arg_int,                                              \
    bool: ag_arg_uint, unsigned char: ag_arg_uint, unsigned short: ag_arg_uint,           \
    unsigned: ag_arg_uint, unsigned long: ag_arg_uint, unsigned long long: ag_arg_uint)(x),

#define AG_NAMED_(unused, x) {#x, AG_ARG_(~, x) _Generic((x),                             \
    ag_buffer: (ag_type)0, ag_arg: (ag_type)0, float: AG_F32, double: AG_F64,             \
    char: AG_I32, signed char: AG_I8, short: AG_I16, int: AG_I32, long: AG_I64,           \
    long long: AG_I64, bool: AG_BOOL, unsigned char: AG_U8, unsigned short: AG_U16,       \
    unsigned: AG_U32, unsigned long: AG_U64, unsigned long long: AG_U64)},

/* NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type */
#define AG_MUST_POINT_TO_(T, p) _Generic(p, T *: p, const T *: p)
/* clang-format on */

static inline ag_arg ag_arg_itself_(ag_arg arg) {
    return arg;
}

#include "describe.h"
#endif
#endif
