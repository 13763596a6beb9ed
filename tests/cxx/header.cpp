/* anygpu.hpp, on the device that the environment chooses. */
#include <anygpu/anygpu.hpp>

#include "../../examples/fountain/state.h" /* a C header with a description */

#include <criterion/criterion.h>
#include <cstring>
#include <fstream>
#include <thread>
#include <unistd.h>

namespace sky {

enum Kind { ROCK, GAS };
enum class Ring : int8_t { NONE, FAINT };

struct Vec3 {
    float x, y, z;
};
AG_DESCRIBE(Vec3, AG_FIELD(x), AG_FIELD(y), AG_FIELD(z));

struct Moon;
AG_DECLARE(Moon);

struct Planet {
    ag::Vector<float, 4> colour;
    std::array<Vec3, 2> path;
    int16_t grid[2][3];
    std::complex<double> phase;
    Kind kind;
    Ring ring;
    bool is_lit;
    const Moon *moon;
    union {
        float f;
        int32_t i;
    } tag;
    float spin[2];
    Planet *next;
};
AG_DESCRIBE(Planet, AG_FIELD(colour), AG_STRUCT(path, Vec3), AG_FIELD(grid), AG_FIELD(phase),
            AG_FIELD(kind), AG_FIELD(ring), AG_FIELD(is_lit), AG_POINTER(moon, Moon),
            AG_OPAQUE(tag), AG_VECTOR_FIELD(spin, 2),
            AG_FIELD_AS(next, AG_POINTER_TO(AG_TYPE(Planet))));

struct Moon {
    Planet *planet;
    float mass;
};
AG_DESCRIBE(Moon, AG_FIELD(planet), AG_FIELD(mass));

} // namespace sky

namespace {

struct Row {
    int32_t count;
    float *values;
};
AG_DESCRIBE(Row, AG_FIELD(count), AG_COUNTED(AG_FIELD(values), count));

struct Packet {
    int16_t id;
    const unsigned level : 3;
    int delta : 9;
    union {
        float radius;
        int32_t count;
    };
};
AG_DESCRIBE(Packet, AG_FIELD(id), AG_BIT_FIELD(level, AG_U32), AG_BIT_FIELD(delta, AG_I32),
            AG_FIELD(radius), AG_FIELD(count));

ag::Kernel scale(const ag::Context &gpu) {
    return ag::Program(
               gpu,
               ag::Source::text(
                   "kernel void k(global float *x, float a) { x[get_global_id(0)] *= a * MORE; }")
                   .define("MORE=2"))
        .kernel("k");
}

template <class Call> void expect_error(ag_status status, const char *part, Call call) {
    try {
        call();
    } catch (const ag::Error &error) {
        cr_assert(error.status() == status && std::strstr(error.what(), part), "%s", error.what());
        return;
    }
    cr_assert_fail("nothing was thrown");
}

uint64_t used_bytes(ag_context gpu) {
    ag_pool_info info{};
    info.struct_size = sizeof info;
    ag::check(ag_pool_inspect(gpu, &info));
    return info.used_bytes;
}

using Floats = std::vector<float>;

} // namespace

Test(cxx, a_kernel_outlives_its_program_object_and_launches_as_a_call) {
    ag::Context gpu;
    ag::Buffer<float> x(gpu, Floats{1, 2, 3});
    scale(gpu)(ag_items(2), x.slice(1, 2), 5);
    cr_assert(x.read() == (Floats{1, 20, 30}));
    cr_assert(ag::Buffer<bool>(gpu, {true, false}).read() == (std::vector<bool>{true, false}));
}

Test(cxx, failures_throw_the_status_and_the_message) {
    ag::Context gpu;
    ag::Buffer<double> wide(gpu, 4);
    expect_error(AG_ERROR_ARGUMENT, "expects a buffer of f32, got a buffer of f64",
                 [&] { scale(gpu)(ag_items(1), wide, 1); });
    expect_error(AG_ERROR_ARGUMENT, "expects 2 arguments", [&] { scale(gpu)(ag_items(1)); });
    expect_error(AG_ERROR_FILE, "absent.cl",
                 [&] { ag::Program(gpu, ag::Source::file("absent.cl")); });
    expect_error(AG_ERROR_RANGE, "holds 4", [&] { wide.write(std::vector<double>(5)); });
    expect_error(AG_ERROR_INVALID, "type", [&] { ag::Buffer<float> narrow(wide.release()); });
    expect_error(AG_ERROR_NO_DEVICE, "no such card", [] { ag::Context other("no such card"); });
}

Test(cxx, an_owner_destroys_once_and_may_outlive_its_context) {
    ag::Buffer<float> last;
    ag::Context gpu;
    {
        ag::Buffer<float> first(gpu, 128);
        ag::Buffer<float> second(gpu, 128);
        uint64_t both = used_bytes(gpu);
        second = std::move(first);
        cr_assert_eq(used_bytes(gpu), both / 2);
    }
    cr_assert_eq(used_bytes(gpu), 0);
    last = ag::Buffer<float>(gpu, {7});
    cr_assert_eq(last.size(), 1);
}

Test(cxx, every_kind_of_field_reaches_a_kernel_in_both_languages) {
    ag::Context gpu;
    if (!gpu.device().has_addressable_buffers)
        cr_skip_test("the device has no addressable buffers");
    std::thread racer([] { ag::type_of<sky::Moon>(); });
    cr_assert_eq(ag_type_struct(AG_TYPE(sky::Planet))->field_count, 11);
    racer.join();
    const sky::Moon moon{nullptr, 64};
    ag::Buffer<sky::Moon> moons(gpu, 1, &moon);
    sky::Planet planet{};
    planet.colour[3] = 1;
    planet.path[1].y = 2;
    planet.grid[1][2] = 4;
    planet.phase = {0, 8};
    planet.kind = sky::GAS;
    planet.ring = sky::Ring::FAINT;
    planet.moon = moons.address();
    planet.spin[1] = 128;
    const std::string body =
        "{ *sum = p.colour.w + p.path[1].y + p.grid[1][2] + p.phase.y + 16 * p.kind + 32 * p.ring + p.moon->mass + p.spin.y + v.y; }";
    for (const char *head : {"kernel void k(Planet p, float2 v, global float *sum)",
                             "__global__ void k(Planet p, float2 v, float *sum)"}) {
        ag::Buffer<float> sum(gpu, 1);
        ag::Program(gpu, ag::Source::text(head + body).types<sky::Planet>())
            .kernel("k")(ag_items(1), planet, ag::Vector<float, 2>{{0, 256}}, sum);
        cr_assert_eq(sum.read()[0], 511);
    }
    expect_error(AG_ERROR_LAYOUT, "Vec3.x", [&] {
        ag::Program(gpu, ag::Source::text(
                             "typedef struct { float y, x, z; } Vec3; kernel void k(Vec3 v) {}")
                             .types<sky::Vec3>());
    });
}

Test(cxx, a_c_headers_description_is_the_same) {
    const ag_struct *state = ag_type_struct(AG_TYPE(State));
    ag_type type = nullptr;
    ag::check(ag_type_define(state, &type));
    cr_assert(std::string(ag_type_name(type)) == "State" && ag_type_size(type) == sizeof(State));
}

Test(cxx, a_mirror_comes_back_changed) {
    ag::Context gpu;
    if (!gpu.device().has_addressable_buffers)
        cr_skip_test("the device has no addressable buffers");
    Floats values{1, 2, 3};
    Row row{3, values.data()};
    ag::Mirror<Row> mirror(gpu, row);
    ag::Program program(
        gpu,
        ag::Source::text(
            "__device__ float add; __global__ void k(Row *r) { r->values[0] += add; r->count = 2; }")
            .types<Row>());
    program.variable<float>("add").fill(10);
    program.kernel("k")(ag_items(1), mirror);
    mirror.pull(row, {"count"});
    cr_assert(row.count == 3 && values == (Floats{11, 2, 3}));
}

Test(cxx, graphs_queues_and_algorithms_take_owners) {
    ag::Context gpu;
    ag::Buffer<float> x(gpu, {1, 2});
    ag::Queue queue(gpu);
    ag::Graph graph(gpu);
    scale(gpu)(ag::on(graph.recorder(), ag_items(2)), x, 1.5);
    ag::Event start(queue);
    graph.replay(queue);
    graph.set_args(0, x, 5U);
    graph.replay(queue);
    queue.flush();
    ag::Event end(queue);
    cr_assert(end.seconds_since(start) >= 0 && end.is_complete());

    const ag_named with[] = {ag::named("x", x), ag::named("a", 0.5F), {}};
    ag_map_desc map{};
    map.code = "x[i] += a";
    map.with = with;
    ag::check(ag_map(&map));
    cr_assert(x.read() == (Floats{30.5, 60.5}));
}

Test(cxx, bit_fields_and_unions_are_described) {
    ag_type type;
    ag::check(ag_type_define(ag_type_struct(ag::type_of<Packet>()), &type));
    const ag_field *f = ag_type_struct(type)->fields;
    cr_assert(f[1].offset == 2 && f[1].flags == AG_BITS_AT(0, 3) && f[1].type == AG_U32);
    cr_assert(f[2].offset == 2 && f[2].flags == AG_BITS_AT(3, 9) && f[2].size == 2);
    cr_assert(f[3].offset == 4 && f[4].offset == 4 && f[4].flags == AG_FIELD_IN_UNION);
}

Test(cxx, images_and_samplers_are_arguments) {
    ag::Context gpu;
    if (!gpu.device().max_image_2d[0])
        cr_skip_test("the device has no images");
    const uint8_t bytes[] = {0, 51, 255};
    auto in = ag::Image<uint8_t>::normalized(gpu, ag_2d(3, 1), bytes);
    ag::Image<float> out(gpu, ag_2d(3, 1));
    const char *source =
        "kernel void k(image2d_t in, sampler_t s, write_only image2d_t out) {"
        "  int2 at = (int2)(get_global_id(0), 0);"
        "  write_imagef(out, at, round(10 * read_imagef(in, s, at + (int2)(1, 0)))); }";
    ag::Kernel k = ag::Program(gpu, ag::Source::text(source)).kernel("k");
    k(ag_items(3), in, ag_sampler{AG_FILTER_NEAREST, AG_EDGE_BORDER, false}, out);
    cr_assert(out.read() == (Floats{2, 10, 0}));
    out.write(Floats{1, 2, 3});
    out.fill(gpu.queue(), 7, ag_region{{2, 0, 0}, {}});
    cr_assert(out.read() == (Floats{1, 2, 7}));
    cr_assert(in.texture() != 0 && out.surface() != 0);
}

Test(cxx, addresses_are_arguments_and_host_functions_take_their_turn) {
    ag::Context gpu;
    const char *source = "kernel void k(global float *y, global const float *x) { *y += *x; }";
    ag::Kernel k = ag::Program(gpu, ag::Source::text(source)).kernel("k");
    ag::Buffer<float> all(gpu, {1, 2, 3});
    float *x = all.address();
    float value = 10;
    gpu.write(x + 2, 1, &value);
    k(ag_items(1), x + 1, static_cast<const float *>(x + 2));
    gpu.read(x + 1, 1, &value);
    cr_assert(value == 12 && gpu.free_bytes() > 0 && k.occupancy(k.best_group()) > 0);
    if (!gpu.device().has_host_buffers)
        return;
    auto shared = ag::Buffer<float>::on_host(gpu, 1, &value);
    float *y = shared.address();
    const auto twice = [y] { *y *= 2; };
    k(ag_items(1), y, x);
    ag::call(gpu.queue(), twice);
    k(ag_items(1), y, x);
    cr_assert(gpu.wait_for(1000) && *y == 27);
}

Test(cxx, a_bundle_is_written_and_loaded_from_a_file_or_memory) {
    char path[] = "/tmp/anygpu-bundle.XXXXXX";
    close(mkstemp(path));
    ag_bundle_recipe recipe{};
    recipe.omits_source = true;
    ag::Source::text("kernel void k(global float *y, Vec3 v) { *y += v.z; }")
        .types<sky::Vec3>()
        .write_bundle(path, {}, recipe);
    std::ifstream file(path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    ag::Context gpu(ag::Bundle::file(path));
    ag::Buffer<float> y(gpu, Floats{1});
    for (const ag::Bundle &bundle : {ag::Bundle::file(path).types<sky::Vec3>(),
                                     ag::Bundle::memory(bytes.data(), bytes.size())})
        ag::Program(gpu, bundle).kernel("k")(ag_items(1), y, sky::Vec3{0, 0, 4});
    unlink(path);
    cr_assert(y.read() == Floats{9});
}

Test(cxx, a_number_fills_a_new_buffer) {
    ag::Context gpu;
    ag::Buffer<float>(gpu, {1, 2, 3}).read(); /* Its memory goes back to the pool. */
    cr_assert(ag::Buffer<float>(gpu, 3, 0).read() == std::vector<float>(3, 0));
    cr_assert(ag::Buffer<float>(gpu, 2, 1.5).read() == std::vector<float>(2, 1.5));
}

Test(cxx, a_range_of_a_derived_class_gives_its_bases) {
    struct Named : sky::Vec3 {
        int id;
    };
    ag::Context gpu;
    std::vector<Named> named{{{1, 2, 3}, 7}, {{4, 5, 6}, 8}};
    ag::Buffer<sky::Vec3> bases(gpu, named);
    cr_assert_eq(bases.read()[1].x, 4);
    named[1].z = 9;
    bases.write(named);
    cr_assert_eq(bases.read()[1].z, 9);
}
