/* Names the members of the structs that NVRTC has built in, which no source declares. */
#include "lang/cuda/cuda.h"

static const char *members_of(const char *name) {
    static const char *const members[][2] = {
        {"cudaExtent", "width height depth"},
        {"cudaPos", "x y z"},
        {PITCHED_POINTER, "ptr pitch xsize ysize"},
        {"cudaChannelFormatDesc", "x y z w f"},
        {"cudaResourceDesc", "resType res flags"},
        {"cudaTextureDesc",
         "addressMode filterMode readMode sRGB borderColor normalizedCoords maxAnisotropy mipmapFilterMode mipmapLevelBias minMipmapLevelClamp maxMipmapLevelClamp disableTrilinearOptimization seamlessCubemap"}};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (equal(name, members[i][0]))
            return members[i][1];
    return "x y z w"; /* of a vector with its alignment in its name */
}

/* The host's description, or the source's own declaration, comes first. */
static bool is_known(const char *name, DescribedTypes described, const DeclaredStructs *all) {
    for (size_t i = 0; i < described.count; i++)
        if (equal(described.items[i].type->name, name))
            return true;
    for (size_t i = 0; i < all->count; i++)
        if (equal(all->items[i].name, name))
            return true;
    return false;
}

void list_runtime_structs(Unit *unit, const Tokens *tokens, DescribedTypes described,
                          DeclaredStructs *all) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        const char *name = spelling(token);
        if (token->kind != TOKEN_WORD || !is_runtime_struct(name) || is_declared(token) ||
            is_known(name, described, all))
            continue;
        DeclaredStruct declared = {token, name, .spelling = unit_format(unit, "::%s", name)};
        const char *members = members_of(name);
        Tokens words = lex(unit, "<program>", members, strlen(members));
        for (const Token *word = words.items; word->kind != TOKEN_END; word++)
            PUSH(unit, declared.members, (DeclaredMember){.field.name = spelling(word)});
        PUSH(unit, *all, declared);
    }
}
