/* CUDA graphs, as chains of nodes. They are built and not captured, since another thread's
 * cuCtxSynchronize would break a capture. */
#include "base/os.h"
#include "cuda/plugin.h"

#include <stdlib.h>

typedef struct Node {
    CUgraphNode handle;
    uint64_t standing_blocks; /* 0 unless it is a kernel that stands by */
} Node;

struct ag_plugin_graph {
    ag_plugin_context *context;
    CUgraph graph; /* its nodes name those of `executable` */
    CUgraphExec executable;
    bool is_alone; /* it is a batch of the context's only queue */
    size_t count;
    Node nodes[];
};

static CUDA_KERNEL_NODE_PARAMS node_for_launch(const ag_plugin_command *command) {
    const ag_plugin_launch *l = command->launch;
    return (CUDA_KERNEL_NODE_PARAMS){
        command->kernel->function, (unsigned)l->groups[0],    (unsigned)l->groups[1],
        (unsigned)l->groups[2],    (unsigned)l->group[0],     (unsigned)l->group[1],
        (unsigned)l->group[2],     (unsigned)l->shared_bytes, (void **)l->values};
}

static ag_status describe_launch(const ag_plugin_graph *graph, const ag_plugin_command *command,
                                 CUDA_KERNEL_NODE_PARAMS *node) {
    *node = node_for_launch(command);
    return cuda_allow_shared(graph->context, command->kernel, command->launch->shared_bytes);
}

static CUDA_MEMSET_NODE_PARAMS node_for_fill(const ag_plugin_command *command) {
    CUDA_MEMSET_NODE_PARAMS fill = {address_of(command->to.place),
                                    .elementSize = (unsigned)command->pattern_bytes,
                                    command->size[0] / command->pattern_bytes, 1};
    memcpy(&fill.value, command->pattern, command->pattern_bytes);
    return fill;
}

/* ---- Early starts --------------------------------------------------------------------------- */
/* A programmatic edge starts a kernel once the blocks of the one before have exited, and leaves the
 * wait for their writes to the kernel. That saves a fifth of the time from one to the next.
 *
 * A small kernel may stand by even sooner, once those blocks have begun, which saves as much again.
 * But its blocks then take room from other streams for as long as the kernels before it run. So
 * those that stand by together may have a block on only half of the multiprocessors, unless the
 * context has no other stream. */

enum { STANDING_BLOCKS_ALONE = 4 }; /* for each multiprocessor */

static uint64_t blocks_of(const ag_plugin_command *command) {
    const uint64_t *groups = command->launch->groups;
    return groups[0] * groups[1] * groups[2];
}

/* Both commands are launches. */
static bool may_stand_by(const ag_plugin_graph *graph, size_t index,
                         const ag_plugin_command *const *commands) {
    uint64_t multiprocessors = graph->context->multiprocessors;
    uint64_t small = multiprocessors / 2;
    uint64_t room = graph->is_alone ? STANDING_BLOCKS_ALONE * multiprocessors : small;
    uint64_t blocks = blocks_of(commands[index]);
    for (size_t i = index - 1; graph->nodes[i].standing_blocks; i--)
        blocks += graph->nodes[i].standing_blocks;
    return blocks <= room && blocks_of(commands[index]) <= small &&
           blocks_of(commands[index - 1]) <= small && !commands[index]->kernel->has_growing_grid;
}

/* If it does, the graph must be made again, and that kernel never stands by from then on. */
static bool outgrows(const Node *node, const ag_plugin_command *command) {
    if (!node->standing_blocks || blocks_of(command) <= node->standing_blocks)
        return false;
    command->kernel->has_growing_grid = true;
    return true;
}

static ag_status add_early_starter(ag_plugin_graph *graph, size_t index,
                                   const ag_plugin_command *const *commands,
                                   const CUDA_KERNEL_NODE_PARAMS *launch) {
    Node *node = &graph->nodes[index];
    node->standing_blocks = may_stand_by(graph, index, commands) ? blocks_of(commands[index]) : 0;
    const CUgraphEdgeData edge = {.from_port = node->standing_blocks
                                                   ? CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER
                                                   : CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                  .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    ag_status status = CHECKED(graph->context, cuGraphAddKernelNode_v2, &node->handle, graph->graph,
                               NULL, 0, launch);
    return status ? status
                  : CHECKED(graph->context, cuGraphAddDependencies_v2, graph->graph,
                            &node[-1].handle, &node->handle, &edge, 1);
}

/* ---- Graphs --------------------------------------------------------------------------------- */

static ag_status add_node(ag_plugin_graph *graph, size_t index,
                          const ag_plugin_command *const *commands) {
    const ag_plugin_command *command = commands[index];
    const ag_plugin_context *context = graph->context;
    CUgraphNode *node = &graph->nodes[index].handle;
    const CUgraphNode *before = index ? &graph->nodes[index - 1].handle : NULL;
    if (command->verb == AG_PLUGIN_COPY || command->verb == AG_PLUGIN_COPY_IMAGE) {
        CUDA_MEMCPY3D copy = cuda_describe_copy(command);
        return CHECKED(context, cuGraphAddMemcpyNode, node, graph->graph, before, index != 0, &copy,
                       context->handle);
    }
    if (command->verb == AG_PLUGIN_FILL) {
        CUDA_MEMSET_NODE_PARAMS fill = node_for_fill(command);
        return CHECKED(context, cuGraphAddMemsetNode, node, graph->graph, before, index != 0, &fill,
                       context->handle);
    }
    CUDA_KERNEL_NODE_PARAMS launch;
    ag_status status = describe_launch(graph, command, &launch);
    if (!status && index && commands[index - 1]->verb == AG_PLUGIN_LAUNCH &&
        command->kernel->may_start_early && driver.cuGraphAddDependencies_v2)
        return add_early_starter(graph, index, commands, &launch);
    return status ? status
                  : CHECKED(context, cuGraphAddKernelNode_v2, node, graph->graph, before,
                            index != 0, &launch);
}

/* Making or destroying an executable graph would break a capture that the application has begun on
 * a stream of its own, unless the thread's mode is relaxed. Returns the mode that it had. */
static CUstreamCaptureMode swap_capture_mode(CUstreamCaptureMode mode) {
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    return mode;
}

static ag_status instantiate(ag_plugin_graph *graph) {
    CUstreamCaptureMode mode = swap_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    ag_status status =
        CHECKED(graph->context, cuGraphInstantiateWithFlags, &graph->executable, graph->graph, 0);
    swap_capture_mode(mode);
    return status;
}

static ag_status create(ag_plugin_context *context, const ag_plugin_command *const *commands,
                        size_t count, bool is_alone, ag_plugin_graph **graph) {
    if (!driver.cuGraphAddKernelNode_v2)
        return AG_ERROR_UNSUPPORTED;
    for (size_t i = 0; i < count; i++)
        if (commands[i]->verb == AG_PLUGIN_LAUNCH && commands[i]->kernel->is_cooperative)
            return AG_ERROR_UNSUPPORTED;
    ag_plugin_graph *fresh = calloc(1, sizeof *fresh + count * sizeof(Node));
    if (!fresh)
        return cuda_fail_memory();
    fresh->context = context;
    fresh->is_alone = is_alone;
    fresh->count = count;
    ag_status status = CHECKED(context, cuGraphCreate, &fresh->graph, 0);
    for (size_t i = 0; i < count && !status; i++)
        status = add_node(fresh, i, commands);
    if (!status)
        status = instantiate(fresh);
    if (status)
        cuda_graph_destroy(fresh);
    else
        *graph = fresh;
    return status;
}

ag_status cuda_graph_create(ag_plugin_context *context, const ag_plugin_command *const *commands,
                            size_t count, ag_plugin_graph **graph) {
    return create(context, commands, count, false, graph);
}

void cuda_graph_destroy(ag_plugin_graph *graph) {
    CUstreamCaptureMode mode = swap_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    if (graph->executable)
        (void)IN_CONTEXT(graph->context, cuGraphExecDestroy(graph->executable));
    if (graph->graph)
        (void)IN_CONTEXT(graph->context, cuGraphDestroy(graph->graph));
    swap_capture_mode(mode);
    free(graph);
}

ag_status cuda_graph_update(ag_plugin_graph *graph, size_t index, const ag_plugin_command *launch) {
    CUDA_KERNEL_NODE_PARAMS node;
    if (outgrows(&graph->nodes[index], launch))
        return AG_ERROR_UNSUPPORTED;
    ag_status status = describe_launch(graph, launch, &node);
    return status ? status
                  : CHECKED(graph->context, cuGraphExecKernelNodeSetParams_v2, graph->executable,
                            graph->nodes[index].handle, &node);
}

ag_status cuda_graph_replay(ag_plugin_queue *queue, ag_plugin_graph *graph) {
    return CHECKED(queue->context, cuGraphLaunch, graph->executable, queue->stream);
}

/* ---- Gathered commands ---------------------------------------------------------------------- */

/* The driver may refuse another grid to a kernel that is cooperative or runs in clusters. And under
 * CUDA_LAUNCH_BLOCKING the user counts on each launch to report its own fault. */
bool cuda_can_gather(ag_plugin_queue *queue, const ag_plugin_command *command) {
    const char *blocking = os_env("CUDA_LAUNCH_BLOCKING");
    int cluster_width = 0;
    if (!driver.cuGraphAddKernelNode_v2 || (blocking && !equal(blocking, "0")))
        return false;
    return command->verb != AG_PLUGIN_LAUNCH ||
           (!command->kernel->is_cooperative &&
            !IN_CONTEXT(queue->context,
                        cuFuncGetAttribute(&cluster_width, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
                                           command->kernel->function)) &&
            !cluster_width);
}

ag_status cuda_batch_graph_create(ag_plugin_context *context,
                                  const ag_plugin_command *const *commands, size_t count,
                                  ag_plugin_graph **graph) {
    return create(context, commands, count, context->queue_count == 1, graph);
}

/* The context is current. */
static CUresult change_node(const ag_plugin_graph *graph, CUgraphNode node,
                            const ag_plugin_command *command) {
    if (command->verb == AG_PLUGIN_LAUNCH) {
        CUDA_KERNEL_NODE_PARAMS launch = node_for_launch(command);
        return driver.cuGraphExecKernelNodeSetParams_v2(graph->executable, node, &launch);
    }
    if (command->verb == AG_PLUGIN_FILL) {
        CUDA_MEMSET_NODE_PARAMS fill = node_for_fill(command);
        return driver.cuGraphExecMemsetNodeSetParams(graph->executable, node, &fill,
                                                     graph->context->handle);
    }
    CUDA_MEMCPY3D copy = cuda_describe_copy(command);
    return driver.cuGraphExecMemcpyNodeSetParams(graph->executable, node, &copy,
                                                 graph->context->handle);
}

ag_status cuda_graph_rerun(ag_plugin_queue *queue, ag_plugin_graph *graph,
                           const ag_plugin_command *const *changes) {
    bool is_outgrown = graph->is_alone && graph->context->queue_count > 1;
    for (size_t i = 0; i < graph->count; i++)
        is_outgrown |= changes[i] && outgrows(&graph->nodes[i], changes[i]);
    if (is_outgrown)
        return AG_ERROR_UNSUPPORTED;
    CUresult result = driver.cuCtxPushCurrent_v2(graph->context->handle);
    if (result)
        return cuda_fail(result, "cuCtxPushCurrent");
    for (size_t i = 0; i < graph->count && !result; i++)
        if (changes[i])
            result = change_node(graph, graph->nodes[i].handle, changes[i]);
    const char *call = result ? "an update of a graph's node" : "cuGraphLaunch";
    if (!result)
        result = driver.cuGraphLaunch(graph->executable, queue->stream);
    return cuda_check(cuda_leave(result), call);
}
