#include "peer.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/copy.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>

namespace compute = boost::compute;

namespace {

Task task;
compute::command_queue queue;
compute::buffer input, output;

template <class T> compute::buffer_iterator<T> at(const compute::buffer &buffer, size_t index) {
    return compute::make_buffer_iterator<T>(buffer, index);
}

void load(void *id, Task wanted, const void *data, size_t input_bytes, size_t output_bytes) {
    compute::device device(static_cast<cl_device_id>(id));
    compute::context context(device);
    task = wanted;
    queue = compute::command_queue(context, device);
    input = compute::buffer(context, input_bytes);
    output = compute::buffer(context, output_bytes);
    queue.enqueue_write_buffer(input, 0, input_bytes, data);
}

// It sorts only in place, so a copy comes first, which is about 1% of its time.
void run(size_t count, size_t times) {
    for (size_t i = 0; i < times; i++) {
        if (task == TASK_SUM) {
            compute::reduce(at<float>(input, 0), at<float>(input, count), at<float>(output, 0),
                            queue);
        } else if (task == TASK_SCAN) {
            compute::inclusive_scan(at<cl_uint>(input, 0), at<cl_uint>(input, count),
                                    at<cl_uint>(output, 0), queue);
        } else {
            queue.enqueue_copy_buffer(input, output, 0, 0, count * sizeof(cl_uint));
            compute::sort(at<cl_uint>(output, 0), at<cl_uint>(output, count), queue);
        }
    }
    queue.finish();
}

void read_output(void *data, size_t bytes) {
    queue.enqueue_read_buffer(output, 0, bytes, data);
}

void unload() {
    input = output = compute::buffer();
    queue = compute::command_queue();
}

} // namespace

extern "C" const Peer peer = {
    {"Boost.Compute", "Boost.Compute", "Boost.Compute"}, load, run, read_output, unload};
