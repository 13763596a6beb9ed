/* Whether a context gathers, and what concerns all its queues' gatherers. Any of these may be
 * called with or without the context's lock. */
#ifndef CORE_GATHERING_GATHERING_H
#define CORE_GATHERING_GATHERING_H

#include "core/gathering/gatherer.h"

/* For a zeroed Gathering, whose `context` is set before it has a queue. `batch` is an ag_batch. */
ag_status gathering_configure(Gathering *gathering, const ag_plugin *plugin, size_t batch);

/* Readies a zeroed gatherer for a new queue. It leaves before that is destroyed. */
void gathering_admit(Gathering *gathering, Gatherer *gatherer, ag_plugin_queue *queue);
void gathering_leave(Gatherer *gatherer);

/* Flushes every queue. */
void gathering_flush(Gathering *gathering);

/* The same, and turns gathering off for good. */
void gathering_stop(Gathering *gathering);

/* Call before the application gets a way to the device that passes us by. It stops gathering or,
 * with AG_BATCH_ALWAYS, only flushes. */
void gathering_expose(Gathering *gathering);

/* What is known of the application's use of a buffer's address. The context's lock guards it. */
typedef enum Loan {
    LOAN_NONE,       /* it hasn't taken the address */
    LOAN_UNRETURNED, /* it has, and has never passed it to the library */
    LOAN_EXPLAINED,  /* it has passed it back, or can follow it on the host */
    LOAN_NATIVE      /* a thread that calls the driver took it */
} Loan;

/* Call before the application gets a buffer's address. */
void gathering_lend(Gathering *gathering, Loan *loan, bool is_on_host);

/* For the later changes. It is LOAN_NONE again at the buffer's end. */
void gathering_set_loan(Gathering *gathering, Loan *loan, Loan next);

/* Call before the plugin destroys something that a held command or a chain may name: a kernel, or
 * any memory. */
void gathering_forget_kernel(Gathering *gathering, const ag_plugin_kernel *kernel);
void gathering_forget_memory(Gathering *gathering);

void gathering_inspect(Gathering *gathering, ag_batch_info *info);

#endif
