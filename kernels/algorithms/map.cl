/* The user's part has ag_code. A work-item takes several elements, so that more are in flight. */
AG_KERNEL ag_map(ulong ag_count AG_SCOPE) {
    ulong ag_first = (ulong)get_group_id(0) * (AG_GROUP * AG_ROWS) + AG_ITEM;
    if (ag_first + (AG_ROWS - 1) * AG_GROUP < ag_count) {
        AG_EACH (ag_row, AG_ROWS)
            ag_code(ag_first + ag_row * AG_GROUP AG_PASS_SCOPE);
        return;
    }
    for (; AG_ROWS > 1 && ag_first < ag_count; ag_first += AG_GROUP)
        ag_code(ag_first AG_PASS_SCOPE);
}
