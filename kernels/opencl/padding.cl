/* For a kernel whose grid may be rounded up to whole groups. __ag_items is the size that was asked
 * for. */
#define __AG_IS_PADDING                                          \
    ((get_global_id(0) - get_global_offset(0) >= __ag_items.x) | \
     (get_global_id(1) - get_global_offset(1) >= __ag_items.y) | \
     (get_global_id(2) - get_global_offset(2) >= __ag_items.z))
#define __AG_GLOBAL_SIZE(axis) __ag_length(__ag_items, axis)

static inline size_t __ag_length(ulong4 items, uint axis) {
    return axis == 0 ? items.x : axis == 1 ? items.y : axis == 2 ? items.z : 1;
}
