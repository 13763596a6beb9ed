/* Packed structs, types that a typedef aligns less, and flexible array members. */
#include "check.h"

/* Each work-item has 64 bytes of the buffer, at a multiple of 16. */
#define OWN_BYTES ((global char *)(report + 4 + 16 * get_local_id(0)))

typedef struct {
    short tag;
    float mass;
} __attribute__((packed, aligned(2))) Grain;

#pragma pack(push, 4)
typedef struct {
    int tag;
    long count;
    float4 place;
} Body;
#pragma pack(pop)

float mass_of(Grain grain) {
    return grain.mass;
}

Grain grain_at(global const Grain *grain) {
    return *grain;
}

/* A barrier keeps the compiler from knowing what the loads give. */
#define FORGET() barrier(CLK_GLOBAL_MEM_FENCE)

TEST(a_packed_struct_is_copied) {
    global Grain *grains = (global Grain *)OWN_BYTES;
    grains[2] = (Grain){1, 2.5f};
    FORGET();
    Grain grain = grains[2 * one];
    CHECK(grain.mass == 2.5f);
    FORGET();
    CHECK(mass_of(grains[2 * one]) == 2.5f);
    FORGET();
    CHECK(grain_at(grains + 2 * one).mass == 2.5f);
}

TEST(a_packed_structs_vector_is_copied) {
    global Body *body = (global Body *)OWN_BYTES;
    *body = (Body){1, 1L << 40, (float4)(1, 2, 3, 4)};
    FORGET();
    Body copy = *body;
    CHECK(copy.count == 1L << 40);
    FORGET();
    float4 place = body->place;
    CHECK(place.z == 3);
    FORGET();
    SAME(body->place.wy, (float2)(4, 2));
}

typedef float4 LooseVector __attribute__((aligned(4)));
typedef uint LooseWord __attribute__((aligned(1)));

TEST(a_typedef_lowers_an_alignment) {
    global LooseVector *vectors = (global LooseVector *)(OWN_BYTES + 4);
    global LooseWord *words = (global LooseWord *)(OWN_BYTES + 49);
    LooseVector start = (float4)(1, 2, 3, 4);
    *vectors = start;
    *words = 0x11223344;
    FORGET();
    vectors[one] = *vectors * 2;
    vectors[0].yz += 10;
    words[one] = ++*words;
    FORGET();
    SAME(vectors[0] + vectors[one], (float4)(3, 16, 19, 12));
    CHECK(vectors[one].w == 8 && words[one] == 0x11223345 && OWN_BYTES[50] == 0x33);
}

typedef struct {
    char count;
    int2 items[];
} List;

typedef struct __attribute__((packed)) {
    char count;
    int rows[][2];
} Table;

TEST(a_flexible_member_follows_its_struct) {
    global List *list = (global List *)OWN_BYTES;
    global Table *table = (global Table *)(OWN_BYTES + 32);
    List head = {3};
    *list = head;
    for (int i = 0; i < 3; i++)
        list->items[i] = (int2)(i, 10 * i);
    table->rows[one][1] = 0x01020304;
    FORGET();
    CHECK(sizeof(List) == 8 && sizeof(Table) == 1 && list->count == 3);
    CHECK((global char *)&list->items == OWN_BYTES + 8 && *(global int *)(OWN_BYTES + 28) == 20);
    CHECK((list->items + one)->y == 10 && table->rows[1][one] == 0x01020304 && OWN_BYTES[45] == 4);
}

struct __attribute__((packed)) Early;
struct Early {
    char tag;
    int n;
};

#pragma pack(push, outer, 1)
#pragma pack(push, 2)
#pragma pack(pop, outer)
typedef struct {
    char tag;
    __extension__ union {
        int whole;
        char part;
    };
    char last __attribute__((aligned(16)));
} Spaced;

TEST(every_declaration_counts_in_a_layout) {
    Spaced spaced = {1, {2}, 3};
    int wide __attribute__((aligned(32))) = one;
    CHECK(sizeof(struct Early) == 5 && sizeof spaced == 32 && spaced.last == 3);
    CHECK(__alignof__(spaced.last) == 16 && __alignof__(wide) == 32);
    struct {
        char tag;
        int none[0];
    } bare = {one};
    CHECK(sizeof bare == 4 && bare.tag == 1);
}

TEST(a_unions_initialiser_may_use_any_name) {
    struct {
        int value;
    } part = {7 * one};
    union {
        char small;
        int value;
    } first = {part.value}, second = {.value = part.value};
    CHECK(first.small == 7 && second.value == 7);
}
