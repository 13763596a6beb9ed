#include "core/gathering/gathering.h"

/* Null after the last. `place` starts at 0. The caller holds the mutex. */
static Gatherer *next_member(Gathering *gathering, size_t *place) {
    Gatherer *member = NULL;
    while (!member && *place < MOST_GATHERERS)
        member = gathering->members[(*place)++];
    return member;
}

ag_status gathering_configure(Gathering *gathering, const ag_plugin *plugin, size_t batch) {
    if (batch > AG_BATCH_ALWAYS)
        return FAIL(AG_ERROR_INVALID, "ag_context_desc.batch is %zu, which is no ag_batch", batch);
    gathering->plugin = plugin;
    gathering->is_wanted = batch == AG_BATCH_ALWAYS;
    /* kernel_reach changes a kernel between its launches, which held ones would see too soon. */
    gathering->is_on = plugin->can_gather && !plugin->kernel_reach && batch != AG_BATCH_OFF;
    return AG_OK;
}

void gathering_admit(Gathering *gathering, Gatherer *gatherer, ag_plugin_queue *queue) {
    gatherer->gathering = gathering->is_on ? gathering : NULL;
    gatherer->queue = queue;
    gatherer->launch = (ag_plugin_command){sizeof gatherer->launch, AG_PLUGIN_LAUNCH};
}

void gathering_leave(Gatherer *gatherer) {
    Gathering *gathering = gatherer->gathering;
    if (!gatherer->batch)
        return;
    gatherer_finish(gatherer);
    mutex_lock(&gathering->mutex);
    for (size_t i = 0; i < MOST_GATHERERS; i++)
        if (gathering->members[i] == gatherer)
            gathering->members[i] = NULL;
    gatherer_add_counts(gatherer, &gathering->past);
    gathering->past.graphs_kept = 0;
    gatherer_free(gatherer); /* before another thread destroys what its chains name */
    mutex_unlock(&gathering->mutex);
}

void gathering_flush(Gathering *gathering) {
    if (!gathering->has_members)
        return;
    mutex_lock(&gathering->mutex);
    size_t place = 0;
    for (Gatherer *gatherer; (gatherer = next_member(gathering, &place));)
        gatherer_flush(gatherer);
    mutex_unlock(&gathering->mutex);
}

/* Commands keep going through the gatherers until all are flushed, so that none overtakes. */
void gathering_stop(Gathering *gathering) {
    if (!gathering->is_on)
        return;
    gathering->is_stopping = true;
    gathering_flush(gathering);
    gathering->is_on = false;
}

void gathering_expose(Gathering *gathering) {
    if (gathering->is_wanted)
        gathering_flush(gathering);
    else
        gathering_stop(gathering);
}

static bool is_suspect(Loan loan) {
    return loan == LOAN_UNRETURNED || loan == LOAN_NATIVE;
}

void gathering_set_loan(Gathering *gathering, Loan *loan, Loan next) {
    gathering->lent_count += (size_t)(next != LOAN_NONE) - (*loan != LOAN_NONE);
    gathering->suspect_count += (size_t)is_suspect(next) - is_suspect(*loan);
    *loan = next;
}

void gathering_lend(Gathering *gathering, Loan *loan, bool is_on_host) {
    Loan next = *loan;
    if (gathering->is_on && gathering_suspects_native_wait(gathering))
        next = LOAN_NATIVE;
    else if (next == LOAN_NONE)
        next = is_on_host ? LOAN_EXPLAINED : LOAN_UNRETURNED;
    if (next == *loan)
        return;
    gathering_set_loan(gathering, loan, next);
    gathering_flush(gathering);
}

void gathering_forget_kernel(Gathering *gathering, const ag_plugin_kernel *kernel) {
    if (!gathering->has_members)
        return;
    mutex_lock(&gathering->mutex);
    size_t place = 0;
    for (Gatherer *gatherer; (gatherer = next_member(gathering, &place));)
        gatherer_forget(gatherer, kernel);
    mutex_unlock(&gathering->mutex);
}

void gathering_forget_memory(Gathering *gathering) {
    gathering_forget_kernel(gathering, NULL);
}

void gathering_inspect(Gathering *gathering, ag_batch_info *info) {
    size_t size = info->struct_size;
    mutex_lock(&gathering->mutex);
    *info = gathering->past;
    info->struct_size = size;
    info->is_on = gathering->is_on && !gathering_is_paused(gathering);
    size_t place = 0;
    for (Gatherer *gatherer; (gatherer = next_member(gathering, &place));)
        gatherer_add_counts(gatherer, info);
    mutex_unlock(&gathering->mutex);
}
