/* The stand-in driver's graphs. A replay makes the plain calls. */
#include "standin_parts.h"

#include <stdlib.h>

enum { MAX_NODES = 1024 };

/* One of the three is set. */
struct CUgraphNode_st {
    size_t index;
    bool is_chained;
    CUDA_KERNEL_NODE_PARAMS launch;
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS fill;
    StandinLaunch arguments;
};

struct CUgraph_st {
    size_t count;
    CUgraphNode nodes[MAX_NODES];
};

struct CUgraphExec_st {
    size_t count;
    struct CUgraphNode_st nodes[];
};

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : create(__func__, sizeof **graph, graph);
}

CUresult cuGraphDestroy(CUgraph graph) {
    while (graph->count)
        free(graph->nodes[--graph->count]);
    return destroy(__func__, graph);
}

/* It takes only chains. */
static CUresult add_node(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
                         size_t count) {
    ADMIT(true);
    if (graph->count == MAX_NODES || count > (graph->count != 0) ||
        (count && *before != graph->nodes[graph->count - 1]))
        return CUDA_ERROR_INVALID_VALUE;
    *node = graph->nodes[graph->count] = calloc(1, sizeof **node);
    if (!*node)
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*node)->is_chained = count || !graph->count;
    (*node)->index = graph->count++;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edge, size_t count) {
    bool stands_by = edge->from_port == CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER;
    const CUgraphEdgeData programmatic = {
        .from_port = stands_by ? edge->from_port : CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
        .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    ADMIT(true);
    if (count != 1 || *to != graph->nodes[(*from)->index + 1] || (*to)->is_chained ||
        !(*from)->launch.func || !(*to)->launch.func ||
        memcmp(edge, &programmatic, sizeof *edge) != 0)
        return CUDA_ERROR_INVALID_VALUE;
    (*to)->is_chained = true;
    standin()->early_starts++;
    standin()->standing_by += stands_by;
    return CUDA_SUCCESS;
}

static void set_launch(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *launch) {
    node->launch = *launch;
    take_parameters(&node->arguments, launch->func, launch->kernelParams);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *launch) {
    CUresult result = add_node(node, graph, before, count);
    if (!result)
        set_launch(*node, launch);
    return result;
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
                              size_t count, const CUDA_MEMCPY3D *described, CUcontext context) {
    CUresult result = context ? add_node(node, graph, before, count) : CUDA_ERROR_INVALID_CONTEXT;
    if (!result)
        (*node)->copy = *described;
    return result;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *before,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *fill,
                              CUcontext context) {
    CUresult result = context ? add_node(node, graph, before, count) : CUDA_ERROR_INVALID_CONTEXT;
    if (!result)
        (*node)->fill = *fill;
    return result;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags) {
    for (size_t i = 0; i < graph->count; i++)
        if (!graph->nodes[i]->is_chained)
            return CUDA_ERROR_INVALID_VALUE;
    size_t node_bytes = graph->count * sizeof(struct CUgraphNode_st);
    CUresult result = flags ? CUDA_ERROR_INVALID_VALUE
                            : create(__func__, sizeof **executable + node_bytes, executable);
    for (size_t i = 0; !result && i < graph->count; i++)
        (*executable)->nodes[(*executable)->count++] = *graph->nodes[i];
    standin()->graphs_made += !result;
    return result;
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec executable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *launch) {
    ADMIT(true);
    set_launch(&executable->nodes[node->index], launch);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D *copy, CUcontext context) {
    ADMIT(true);
    CUDA_MEMCPY3D *old = &executable->nodes[node->index].copy;
    if (!context || copy->Height != 1 || copy->srcMemoryType != old->srcMemoryType ||
        copy->dstMemoryType != old->dstMemoryType)
        return CUDA_ERROR_INVALID_VALUE;
    *old = *copy;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context) {
    ADMIT(true);
    if (!context || !node->fill.elementSize)
        return CUDA_ERROR_INVALID_VALUE;
    executable->nodes[node->index].fill = *fill;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    return destroy(__func__, executable);
}

static CUresult run_node(CUgraphNode node, CUstream stream) {
    const CUDA_KERNEL_NODE_PARAMS *l = &node->launch;
    void *parameters[STANDIN_MAX_PARAMETERS];
    for (size_t i = 0; i < STANDIN_MAX_PARAMETERS; i++)
        parameters[i] = node->arguments.values[i];
    if (l->func)
        return cuLaunchKernel(l->func, l->gridDimX, l->gridDimY, l->gridDimZ, l->blockDimX,
                              l->blockDimY, l->blockDimZ, l->sharedMemBytes, stream, parameters,
                              NULL);
    if (node->fill.elementSize == 1)
        return cuMemsetD8Async(node->fill.dst, (unsigned char)node->fill.value, node->fill.width,
                               stream);
    return node->fill.elementSize
               ? cuMemsetD32Async(node->fill.dst, node->fill.value, node->fill.width, stream)
               : cuMemcpy3DAsync_v2(&node->copy, stream);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    CUresult result = admit(__func__, true);
    for (size_t i = 0; i < executable->count && !result; i++)
        result = run_node(&executable->nodes[i], stream);
    return result;
}
