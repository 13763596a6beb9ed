/* Makes types, each of them once, and answers what needs no class to be read. */
#include "lang/cpp/reader.h"

/* ---- Making --------------------------------------------------------------------------------- */

static size_t mix(size_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static size_t hash_of(const Type *key) {
    size_t hash =
        mix(key->kind | key->number << 8 | key->cv << 16 | key->this_cv << 20, key->length);
    hash = mix(mix(hash, (uintptr_t)key->base), (uintptr_t)key->identity);
    for (size_t i = 0; i < key->list.count; i++)
        hash = mix(hash, (uintptr_t)key->list.items[i]);
    return hash;
}

static bool are_alike(const Type *a, const Type *b) {
    return a->kind == b->kind && a->number == b->number && a->cv == b->cv &&
           a->this_cv == b->this_cv && a->this_ref == b->this_ref && a->is_open == b->is_open &&
           a->base == b->base && a->bound == b->bound && a->length == b->length &&
           a->identity == b->identity && a->list.count == b->list.count &&
           (!a->list.count ||
            !memcmp(a->list.items, b->list.items, a->list.count * sizeof(Type *)));
}

static void grow_types(const Reader *r) {
    World *world = r->world;
    size_t room = world->type_room ? 4 * world->type_room : 1024;
    Type **table = ARENA_ARRAY(&r->unit->arena, Type *, room);
    for (size_t i = 0; i < world->type_room; i++) {
        for (Type *type = world->types[i], *next; type; type = next) {
            next = type->chain;
            type->chain = table[type->hash & (room - 1)];
            table[type->hash & (room - 1)] = type;
        }
    }
    world->types = table;
    world->type_room = room;
}

static void inherit(const Reader *r, Type *type, const Type *part) {
    if (!part)
        return;
    type->is_pattern |= part->is_pattern;
    if (part->depth >= type->depth)
        type->depth = part->depth + 1;
    if (type->depth > MAX_NESTING)
        refuse_at(r, r->next, "a type has more than %d levels of pointers and arrays", MAX_NESTING);
}

static const Type *without_cv(const Reader *r, const Type *type) {
    Type key = *type;
    key.cv = 0;
    if (type->kind == TYPE_ARRAY)
        key.base = type->base->bare;
    return type_like(r, key);
}

const Type *type_like(const Reader *r, Type key) {
    World *world = r->world;
    key.hash = hash_of(&key);
    for (const Type *type = world->types[key.hash & (world->type_room - 1)]; type;
         type = type->chain)
        if (type->hash == key.hash && are_alike(type, &key))
            return type;
    Type *type = MAKE(r, Type);
    *type = key;
    type->is_pattern = key.kind >= TYPE_PARAMETER && key.kind != TYPE_INSTANCE;
    type->depth = 0;
    type->list = (Types){0};
    inherit(r, type, key.base);
    inherit(r, type, key.bound);
    for (size_t i = 0; i < key.list.count; i++) {
        inherit(r, type, key.list.items[i]);
        ADD(r, type->list, key.list.items[i]);
    }
    type->bare = key.cv ? without_cv(r, type) : type;
    if (++world->type_count > world->type_room)
        grow_types(r);
    type->chain = world->types[key.hash & (world->type_room - 1)];
    return world->types[key.hash & (world->type_room - 1)] = type;
}

void types_start(const Reader *r) {
    grow_types(r);
    for (Number number = 0; number < NUMBER_COUNT; number++)
        r->world->numbers[number] = type_like(r, (Type){TYPE_NUMBER, number});
    r->world->void_type = type_like(r, (Type){TYPE_VOID});
    r->world->nullptr_type = type_like(r, (Type){TYPE_NULLPTR});
}

const Type *with_cv(const Reader *r, const Type *type, unsigned cv) {
    if ((type->cv | cv) == type->cv || is_reference(type) || type->kind == TYPE_FUNCTION)
        return type;
    Type key = *type;
    key.cv |= cv;
    if (type->kind == TYPE_ARRAY)
        key.base = with_cv(r, type->base, cv);
    return type_like(r, key);
}

const Type *pointer_type(const Reader *r, const Type *base) {
    if (is_reference(base))
        reject(r, r->next, "there are no pointers to references");
    return type_like(r, (Type){TYPE_POINTER, .base = base});
}

const Type *reference_type(const Reader *r, const Type *base, TypeKind kind) {
    if (base->kind == TYPE_VOID)
        reject(r, r->next, "there are no references to void");
    return type_like(
        r, (Type){base->kind == TYPE_REFERENCE ? TYPE_REFERENCE : kind, .base = referred(base)});
}

const Type *array_type(const Reader *r, const Type *element, uint64_t length, bool is_open) {
    if (is_reference(element) || element->kind == TYPE_VOID || element->kind == TYPE_FUNCTION)
        reject(r, r->next, "an array can't hold %s", SPELL(r, element));
    return type_like(r, (Type){TYPE_ARRAY, .cv = element->cv, .is_open = is_open, .base = element,
                               .length = length});
}

const Type *value_argument(const Reader *r, const Type *type, uint64_t bits) {
    return type_like(r, (Type){TYPE_VALUE, .base = type->bare, .length = bits});
}

const Type *decayed(const Reader *r, const Type *type) {
    type = referred(type);
    return type->kind == TYPE_ARRAY      ? pointer_type(r, type->base)
           : type->kind == TYPE_FUNCTION ? pointer_type(r, type)
                                         : type->bare;
}

const Type *stored_type(const Reader *r, const Type *type) {
    return is_reference(type) ? pointer_type(r, type->base) : type;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

const Type *promoted_type(const Reader *r, const Type *type) {
    if (type->kind == TYPE_ENUM)
        return type->enumeration->promoted;
    return type->number >= NUMBER_INT
               ? type->bare
               : number_of(r, type->number == NUMBER_CHAR32 ? NUMBER_UNSIGNED : NUMBER_INT);
}

const Type *common_number(const Reader *r, const Type *a, const Type *b) {
    Number first = promoted_type(r, a)->number;
    Number second = promoted_type(r, b)->number;
    Number higher = first > second ? first : second;
    /* A long long can't hold every unsigned long. */
    bool needs_unsigned = higher == NUMBER_LONG_LONG &&
                          (first == NUMBER_UNSIGNED_LONG || second == NUMBER_UNSIGNED_LONG);
    return number_of(r, needs_unsigned ? NUMBER_UNSIGNED_LONG_LONG : higher);
}

Scalar scalar_behind(const Type *type) {
    static const Scalar scalars[NUMBER_COUNT] = {
        SCALAR_BOOL, SCALAR_I8,  SCALAR_I8,  SCALAR_U8,  SCALAR_I16, SCALAR_U16,
        SCALAR_U16,  SCALAR_U32, SCALAR_I32, SCALAR_I32, SCALAR_U32, SCALAR_I64,
        SCALAR_U64,  SCALAR_I64, SCALAR_U64, SCALAR_F32, SCALAR_F64, SCALAR_F64};
    if (type->kind == TYPE_ENUM)
        type = type->enumeration->underlying;
    return type->kind == TYPE_NUMBER ? scalars[type->number] : SCALAR_U64;
}

/* ---- Sizes ---------------------------------------------------------------------------------- */

uint64_t bytes_of_type(const Type *type) {
    switch (type->kind) {
    case TYPE_ARRAY: return type->length * bytes_of_type(type->base);
    case TYPE_RECORD: return type->record->size;
    case TYPE_VOID:
    case TYPE_FUNCTION: return 1;
    default: return ag_type_size(type_of(scalar_behind(type), 1));
    }
}

uint64_t alignment_of_type(const Type *type) {
    type = innermost(type);
    return type->kind == TYPE_RECORD ? type->record->alignment : bytes_of_type(type);
}

bool type_holds_pointers(const Type *type) {
    type = innermost(type);
    return type->kind == TYPE_RECORD ? type->record->has_pointers : is_data_pointer(type);
}
