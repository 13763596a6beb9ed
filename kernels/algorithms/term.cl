/* What a fold joins: an AgValue, from ag_lift through ag_join to AG_LOWER. The user's part has:
 *
 *   AgTerm                 what ag_term makes of an element
 *   ag_term, ag_operator   the snippets; with AG_BEATS, the operator finds an index instead */

#ifdef AG_BEATS
typedef struct {
    AgTerm key;
    ulong index;
} AgValue;

AG_INLINE AgValue ag_lift(AgElement x, ulong i AG_SCOPE) {
    AgValue value = {ag_term(x, i AG_PASS_SCOPE), i};
    return value;
}

AG_INLINE bool ag_differ(AgTerm a, AgTerm b) {
    return a != b;
}

/* A NaN loses to any number. With no branch in these, each is a few instructions. */
AG_INLINE bool ag_beats(AgTerm a, AgTerm b) {
    return !ag_differ(a, a) & ((a AG_BEATS b) | ag_differ(b, b));
}

AG_INLINE AgValue ag_join(AgValue a, AgValue b AG_SCOPE) {
    bool takes_b = ag_beats(b.key, a.key) | (!ag_beats(a.key, b.key) & (b.index < a.index));
    a.key = takes_b ? b.key : a.key;
    a.index = takes_b ? b.index : a.index;
    return a;
}
#define AG_LOWER(value) (value).index
#else
typedef AgTerm AgValue;
#define ag_lift ag_term
#define ag_join ag_operator
#ifdef AG_TO_HALVES
#define AG_LOWER AG_TO_HALVES
#else
#define AG_LOWER(value) (value)
#endif
#endif
