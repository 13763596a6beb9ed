/* An AgInput is an element as it is stored, and an AgElement is what snippets see. */

AG_INLINE AgElement ag_element_of(AgInput stored) {
#ifdef AG_LOAD_HALVES
    return AG_LOAD_HALVES(0, (const half *)&stored);
#elif defined AG_INPUT_IS_WORDS
    AgInputUnion both = {stored};
    return both.value;
#elif defined AG_INPUT_IS_BOOL
    return stored != 0;
#else
    return stored;
#endif
}
