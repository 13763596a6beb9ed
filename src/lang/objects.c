#include "lang/objects.h"

/* The word that a plain `typedef` or `using` before `end` makes the name stand for, or null. */
static const Token *aliased_word(const Token *token, const Token *end, const char *name) {
    while (token->kind != TOKEN_END) {
        if (is(token, "typedef") && token[1].kind == TOKEN_WORD && is(token + 2, name) &&
            (!end || token + 1 < end))
            return token + 1;
        if (is(token, "using") && is(token + 1, name) && is(token + 2, "=") &&
            (!end || token + 3 < end))
            return token + 3;
        token = step_over(token);
    }
    return NULL;
}

unsigned object_flag(const Token *tokens, const char *type_name) {
    const Token *word = NULL;
    do {
        type_name = word ? spelling(word) : type_name;
        if (is_one_of(type_name, "cudaTextureObject_t CUtexObject"))
            return AG_IMAGE_IS_TEXTURE;
        if (is_one_of(type_name, "cudaSurfaceObject_t CUsurfObject"))
            return AG_IMAGE_IS_SURFACE;
        word = aliased_word(tokens, word, type_name);
    } while (word);
    return 0;
}

void describe_objects(Signature *signature) {
    for (const ImageUse *use = signature->images.items; use < LIST_END(signature->images); use++) {
        ag_param_info *info = &signature->params.items[use->parameter];
        if (!ag_type_struct(info->type) && ag_type_lanes(info->type) == 1) {
            info->image_uses = use->flags;
            info->image_shapes = use->shapes;
        }
    }
}
