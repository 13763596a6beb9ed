/* More for host code, all since 1.1. Include <anygpu/anygpu.h> instead of this file. */
#ifndef ANYGPU_HOST_H
#define ANYGPU_HOST_H

#include "anygpu.h"

/* ---- Waits with a time limit ---------------------------------------------------------------- */

/* As ag_event_wait, ag_queue_wait and ag_context_wait, but they give up after `seconds`, which may
 * be INFINITY. That is no failure: `complete` is then false, and the work goes on. */
AG_API ag_status ag_event_wait_for(ag_event event, double seconds, bool *complete);
AG_API ag_status ag_queue_wait_for(ag_queue queue, double seconds, bool *complete);
AG_API ag_status ag_context_wait_for(ag_context context, double seconds, bool *complete);

#endif
