/* anygpu for C++17: owners for the handles, typed buffers, and launches that read as calls.
 *
 * A failure throws ag::Error. Each owner converts to its handle, so the rest of the C API is at
 * hand through ag::check. An owner may outlive its context, and is then only good to destroy. */
#ifndef ANYGPU_ANYGPU_HPP
#define ANYGPU_ANYGPU_HPP

#include "bundles.hpp"
#include "describe.hpp"

#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace ag {

class Error : public std::runtime_error {
public:
    Error(ag_status status, const char *message) : std::runtime_error(message), status_(status) {}
    ag_status status() const noexcept {
        return status_;
    }

private:
    ag_status status_;
};

inline void check(ag_status status) {
    if (status)
        throw Error(status, ag_error_message());
}

/* Moves, and destroys its handle at its end. An empty one has the zero handle. */
template <class Handle, ag_status (*Destroy)(Handle)> class Owner {
public:
    Owner() = default;
    explicit Owner(Handle handle) noexcept : handle_(handle) {}
    Owner(Owner &&other) noexcept : handle_(other.release()) {}
    Owner &operator=(Owner &&other) noexcept {
        Handle taken = other.release();
        Destroy(std::exchange(handle_, taken));
        return *this;
    }
    ~Owner() {
        Destroy(handle_);
    }

    Handle get() const noexcept {
        return handle_;
    }
    operator Handle() const noexcept {
        return handle_;
    }
    Handle release() noexcept {
        return std::exchange(handle_, Handle{});
    }

protected:
    Handle handle_{}; /* NOLINT(misc-non-private-member-variables-in-classes) */
};

namespace detail {

/* Calls a function whose last parameter is its result. */
template <class Result, class Function, class... Arguments>
Result output_of(Function function, Arguments... arguments) {
    Result result{};
    check(function(arguments..., &result));
    return result;
}

/* A null-ended list, which lasts as long as the strings. */
template <class Strings> std::vector<const char *> list_of(const Strings &strings) {
    std::vector<const char *> list(strings.size() + 1);
    size_t count = 0;
    for (const std::string &string : strings)
        list[count++] = string.c_str();
    return list;
}

/* A range's elements one after another. Those of a larger, derived class are copied for that. */
template <class T, class Range, class Use> void with_elements(const Range &values, Use use) {
    const auto *first = std::data(values);
    if constexpr (std::is_base_of_v<T, std::decay_t<decltype(*first)>> && sizeof *first > sizeof(T))
        use(std::vector<T>(first, first + std::size(values)).data());
    else
        use(static_cast<const T *>(first));
}

} // namespace detail

/* ---- Contexts, queues and events ------------------------------------------------------------ */

class Context : public Owner<ag_context, ag_context_destroy> {
public:
    /* Takes the same text as ANYGPU_DEVICE. With none, the environment chooses. */
    explicit Context(const std::string &device = "") {
        ag_context_desc desc{};
        desc.struct_size = sizeof desc;
        desc.device = device.c_str();
        check(ag_context_create(&desc, &handle_));
    }
    /* For an application that ships this bundle: see ag_context_desc. */
    explicit Context(const Bundle &bundle, const std::string &device = "") {
        const ag_bundle_desc place = bundle.desc();
        ag_context_desc desc{};
        desc.struct_size = sizeof desc;
        desc.device = device.c_str();
        desc.bundle = &place;
        check(ag_context_create(&desc, &handle_));
    }
    explicit Context(const ag_context_desc &desc) {
        check(ag_context_create(&desc, &handle_));
    }
    explicit Context(ag_context handle) noexcept : Owner(handle) {}

    const ag_device_info &device() const {
        return *detail::output_of<const ag_device_info *>(ag_context_device, handle_);
    }
    ag_queue queue() const {
        return detail::output_of<ag_queue>(ag_context_queue, handle_);
    }
    void wait() const {
        check(ag_context_wait(handle_));
    }
    /* False if the time ran out. */
    bool wait_for(double seconds) const {
        return detail::output_of<bool>(ag_context_wait_for, handle_, seconds);
    }
    uint64_t free_bytes() const {
        uint64_t bytes = 0;
        check(ag_context_free_bytes(handle_, &bytes, nullptr));
        return bytes;
    }

    /* Blocking copies of `count` elements at a device address. */
    template <class T> void read(const T *address, uint64_t count, T *host) const {
        check(ag_address_read(handle_, address, count * sizeof(T), host));
    }
    template <class T> void write(T *address, uint64_t count, const T *host) const {
        check(ag_address_write(handle_, address, count * sizeof(T), host));
    }
};

class Event : public Owner<ag_event, ag_event_destroy> {
public:
    using Owner::Owner;
    /* Completes once the queue's present work has. */
    explicit Event(ag_queue queue) {
        check(ag_event_record(queue, &handle_));
    }

    void wait() const {
        check(ag_event_wait(handle_));
    }
    bool wait_for(double seconds) const {
        return detail::output_of<bool>(ag_event_wait_for, handle_, seconds);
    }
    bool is_complete() const {
        return detail::output_of<bool>(ag_event_poll, handle_);
    }
    double seconds_since(ag_event start) const {
        return detail::output_of<double>(ag_event_elapsed, start, handle_);
    }
};

class Queue : public Owner<ag_queue, ag_queue_destroy> {
public:
    using Owner::Owner;
    explicit Queue(ag_context context) {
        check(ag_queue_create(context, &handle_));
    }

    void wait() const {
        check(ag_queue_wait(handle_));
    }
    bool wait_for(double seconds) const {
        return detail::output_of<bool>(ag_queue_wait_for, handle_, seconds);
    }
    void await(ag_event event) const {
        check(ag_queue_await(handle_, event));
    }
    void flush() const {
        check(ag_queue_flush(handle_));
    }
};

/* ag_queue_call, for an object that can be called. It is borrowed until it has run, or for as long
 * as the graph has it. If it throws, the process ends. */
template <class Function> void call(ag_queue queue, Function &function) {
    check(ag_queue_call(
        queue, [](void *user) noexcept { (*static_cast<Function *>(user))(); },
        const_cast<std::remove_const_t<Function> *>(std::addressof(function))));
}

/* ---- Buffers -------------------------------------------------------------------------------- */

template <class T> class Buffer : public Owner<ag_buffer, ag_buffer_destroy> {
public:
    Buffer() = default;

    /* With null data the contents are undefined. */
    Buffer(ag_context context, uint64_t count, const T *data = nullptr) {
        check(ag_buffer_create(context, type_of<T>(), count, data, &handle_));
    }
    Buffer(ag_context context, std::initializer_list<T> values)
        : Buffer(context, values.size(), values.begin()) {}
    template <class Range, class = decltype(std::data(std::declval<const Range &>()))>
    Buffer(ag_context context, const Range &values) {
        detail::with_elements<T>(
            values, [&](const T *data) { *this = Buffer(context, std::size(values), data); });
    }
    /* As for a std::vector of numbers, so a 0 gives zeros and is no null pointer. */
    template <class Number,
              std::enable_if_t<std::is_arithmetic_v<T> && (std::is_same_v<Number, int> ||
                                                           std::is_floating_point_v<Number>),
                               int> = 0>
    Buffer(ag_context context, uint64_t count, Number value) : Buffer(context, count) {
        fill(static_cast<T>(value));
    }

    /* Takes over a handle. If its elements have another size, it is destroyed and refused. */
    explicit Buffer(ag_buffer handle) : Owner(handle) {
        if (ag_type_size(detail::output_of<ag_type>(ag_buffer_type, handle)) != sizeof(T))
            throw Error(AG_ERROR_INVALID, "the buffer's elements are not of this Buffer's type");
    }

    static Buffer addressable(ag_context context, uint64_t count, const T *data = nullptr) {
        return Buffer(detail::output_of<ag_buffer>(ag_buffer_create_addressable, context,
                                                   type_of<T>(), count, data));
    }

    static Buffer on_host(ag_context context, uint64_t count, const T *data = nullptr) {
        return Buffer(detail::output_of<ag_buffer>(ag_buffer_create_on_host, context, type_of<T>(),
                                                   count, data));
    }

    uint64_t size() const {
        return detail::output_of<uint64_t>(ag_buffer_count, handle_);
    }

    /* For an argument or a pointer field. The host can follow only that of a buffer on the host. */
    T *address() const {
        return static_cast<T *>(detail::output_of<void *>(ag_buffer_address, handle_));
    }

    template <class U = T> Buffer<U> slice(uint64_t first, uint64_t count) const {
        return Buffer<U>(
            detail::output_of<ag_buffer>(ag_buffer_slice, handle_, first, count, type_of<U>()));
    }

    void read(uint64_t first, uint64_t count, T *host) const {
        check(ag_buffer_read(handle_, first, count, host));
    }
    std::vector<T> read() const {
        if constexpr (std::is_same_v<T, bool>) { /* whose vector has no data() */
            std::vector<uint8_t> bytes = slice<uint8_t>(0, size()).read();
            return {bytes.begin(), bytes.end()};
        } else {
            std::vector<T> values(size());
            read(0, values.size(), values.data());
            return values;
        }
    }
    void write(uint64_t first, uint64_t count, const T *host) {
        check(ag_buffer_write(handle_, first, count, host));
    }
    template <class Range> void write(const Range &values) {
        detail::with_elements<T>(values, [&](const T *data) { write(0, std::size(values), data); });
    }
    void fill(const T &element) {
        check(ag_buffer_fill(handle_, 0, size(), &element));
    }
};

/* One struct, with device copies of its counted arrays. */
template <class T> class Mirror : public Owner<ag_buffer, ag_buffer_destroy> {
public:
    Mirror() = default;
    Mirror(ag_context context, const T &host) {
        check(ag_mirror_create(context, type_of<T>(), 1, &host, &handle_));
    }

    void push(const T &host, std::initializer_list<std::string> except = {}) {
        check(ag_mirror_push(handle_, &host, detail::list_of(except).data()));
    }
    void pull(T &host, std::initializer_list<std::string> except = {}) const {
        check(ag_mirror_pull(handle_, &host, detail::list_of(except).data()));
    }
};

/* ---- Images --------------------------------------------------------------------------------- */

/* `Pixel` is a number, or a vector of 2 or 4. */
template <class Pixel> class Image : public Owner<ag_image, ag_image_destroy> {
public:
    Image() = default;

    /* `desc` may set what else there is, such as is_normalized. With null data the contents are
     * undefined. */
    Image(ag_context context, ag_size size, const Pixel *data = nullptr, ag_image_desc desc = {}) {
        desc.struct_size = sizeof desc;
        desc.pixel = type_of<Pixel>();
        desc.size = size;
        check(ag_image_create(context, &desc, data, &handle_));
    }

    /* Kernels see its integers as floats. */
    static Image normalized(ag_context context, ag_size size, const Pixel *data = nullptr) {
        ag_image_desc desc{};
        desc.is_normalized = true;
        return Image(context, size, data, desc);
    }

    const ag_image_info &info() const {
        return *detail::output_of<const ag_image_info *>(ag_image_inspect, handle_);
    }

    /* CUDA C++'s objects, which last as long as the image. */
    uint64_t texture(ag_sampler sampler = {}) const {
        return detail::output_of<uint64_t>(ag_image_texture, handle_, sampler);
    }
    uint64_t surface() const {
        return detail::output_of<uint64_t>(ag_image_surface, handle_);
    }

    std::vector<Pixel> read() const {
        std::vector<Pixel> pixels(pixel_count());
        check(ag_image_read(handle_, pixels.data()));
        return pixels;
    }
    template <class Range> void write(const Range &pixels) {
        if (std::size(pixels) != pixel_count())
            throw Error(AG_ERROR_RANGE, "the range and the image have different counts of pixels");
        detail::with_elements<Pixel>(
            pixels, [&](const Pixel *data) { check(ag_image_write(handle_, data)); });
    }
    void fill(ag_queue queue, const Pixel &pixel, ag_region region = {}) {
        check(ag_queue_fill_image(queue, handle_, region, &pixel));
    }

private:
    uint64_t pixel_count() const {
        const ag_size &size = info().size;
        return size.length[0] * size.length[1] * size.length[2];
    }
};

/* ---- Arguments ------------------------------------------------------------------------------ */

/* A buffer, address, image, sampler, nullptr, number, vector, described struct or ag_arg. It may
 * point to `value`. */
template <class T> ag_arg argument(const T &value) {
    static_assert(!std::is_array_v<T>, "a kernel can't take a host array; pass a Buffer");
    if constexpr (std::is_same_v<T, ag_arg>)
        return value;
    else if constexpr (std::is_convertible_v<const T &, ag_buffer>)
        return ag_arg_buffer(value);
    else if constexpr (std::is_convertible_v<const T &, ag_image>)
        return ag_arg_image(value);
    else if constexpr (std::is_same_v<T, ag_sampler>)
        return ag_arg_sampler(value);
    else if constexpr (std::is_pointer_v<T>)
        return ag_arg_address(value);
    else if constexpr (std::is_null_pointer_v<T>)
        return ag_arg_null();
    else if constexpr (std::is_enum_v<T>)
        return argument(static_cast<std::underlying_type_t<T>>(value));
    else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>)
        return ag_arg_float(value);
    else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8)
        return std::is_signed_v<T> ? ag_arg_int(static_cast<int64_t>(value))
                                   : ag_arg_uint(static_cast<uint64_t>(value));
    else
        return ag_arg_value(type_of<T>(), &value);
}

/* An entry of an algorithm's `with`. It may point to `value`. */
template <class T> ag_named named(const char *name, const T &value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>)
        return {name, argument(value), type_of<T>()};
    else
        return {name, argument(value), nullptr};
}

/* ---- Programs and kernels ------------------------------------------------------------------- */

/* What to build: Source::file("move.cl").types<Body>().define("N=4"). */
class Source {
public:
    static Source file(std::string path) {
        return {std::move(path), {}, false};
    }
    /* `name` is for messages, and its extension tells the language. */
    static Source text(std::string text, std::string name = "") {
        return {std::move(name), std::move(text), true};
    }
    /* As CMake's anygpu_embed_kernels gives them: the source, and then its headers. */
    static Source files(const ag_header *table) {
        Source source = text(table->text, table->name);
        source.headers_ = table;
        return source;
    }

    template <class... Structs> Source &types() {
        (types_.push_back(type_of<Structs>()), ...);
        return *this;
    }
    Source &define(std::string definition) {
        return add(defines_, std::move(definition));
    }
    Source &include(std::string folder) {
        return add(includes_, std::move(folder));
    }
    Source &instance(std::string name) {
        return add(instances_, std::move(name));
    }
    Source &math(ag_math mode) {
        math_ = mode;
        return *this;
    }

    ag_program build(ag_context context) const {
        ag_program program{};
        use([&](const ag_program_desc &desc) {
            check(ag_program_build(context, &desc, &program));
        });
        return program;
    }

    /* With no targets, for the device that the environment chooses. `recipe` may set the rest. */
    void write_bundle(const std::string &path, const std::vector<std::string> &targets = {},
                      ag_bundle_recipe recipe = {}) const {
        const auto listed = detail::list_of(targets);
        recipe.struct_size = sizeof recipe;
        recipe.targets = listed.data();
        recipe.out = path.c_str();
        use([&](const ag_program_desc &desc) {
            ag_bundle_recipe whole = recipe;
            whole.program = &desc;
            check(ag_bundle_build(&whole, nullptr));
        });
    }

private:
    /* Calls `user` with a descriptor that lasts as long as that call. */
    template <class User> void use(User user) const {
        std::vector<ag_type> listed = types_;
        listed.push_back(nullptr);
        const auto defines = detail::list_of(defines_);
        const auto includes = detail::list_of(includes_);
        const auto instances = detail::list_of(instances_);
        ag_program_desc desc{};
        desc.struct_size = sizeof desc;
        desc.path = has_text_ && path_.empty() ? nullptr : path_.c_str();
        desc.source = has_text_ ? text_.c_str() : nullptr;
        desc.math = math_;
        desc.types = listed.data();
        desc.defines = defines.data();
        desc.includes = includes.data();
        desc.headers = headers_;
        desc.instances = instances.data();
        user(desc);
    }

    Source(std::string path, std::string text, bool has_text)
        : path_(std::move(path)), text_(std::move(text)), has_text_(has_text) {}

    Source &add(std::vector<std::string> &list, std::string item) {
        list.push_back(std::move(item));
        return *this;
    }

    std::string path_, text_;
    bool has_text_;
    const ag_header *headers_ = nullptr;
    ag_math math_ = AG_MATH_DEFAULT;
    std::vector<ag_type> types_;
    std::vector<std::string> defines_, includes_, instances_;
};

class Kernel;

/* Copies share one program, which its kernels keep alive too. */
class Program {
public:
    Program() = default;
    explicit Program(ag_program handle) : owner_(std::make_shared<Unique>(Unique(handle))) {}
    Program(ag_context context, const Source &source) : Program(source.build(context)) {}
    Program(ag_context context, const ag_program_desc &desc)
        : Program(detail::output_of<ag_program>(ag_program_build, context, &desc)) {}
    Program(ag_context context, const Bundle &bundle) : Program(load(context, bundle.desc())) {}

    ag_program get() const noexcept {
        return owner_ ? owner_->get() : ag_program{};
    }
    operator ag_program() const noexcept {
        return get();
    }

    Kernel kernel(const std::string &name) const;

    /* Only T's size is checked. */
    template <class T> Buffer<T> variable(const std::string &name) const {
        return Buffer<T>(detail::output_of<ag_buffer>(ag_program_variable, get(), name.c_str()));
    }

private:
    static ag_program load(ag_context context, const ag_bundle_desc &bundle) {
        return detail::output_of<ag_program>(ag_program_load, context, &bundle);
    }

    using Unique = Owner<ag_program, ag_program_destroy>;
    std::shared_ptr<Unique> owner_;
};

class Kernel {
public:
    Kernel() = default;
    Kernel(Program program, const std::string &name)
        : program_(std::move(program)),
          handle_(detail::output_of<ag_kernel>(ag_kernel_get, program_.get(), name.c_str())) {}

    ag_kernel get() const noexcept {
        return handle_;
    }
    operator ag_kernel() const noexcept {
        return handle_;
    }

    const ag_kernel_info &info() const {
        return *detail::output_of<const ag_kernel_info *>(ag_kernel_inspect, handle_);
    }

    uint32_t occupancy(uint64_t group_items, uint64_t local_bytes = 0) const {
        return detail::output_of<uint32_t>(ag_kernel_occupancy, handle_, group_items, local_bytes);
    }
    uint64_t best_group(uint64_t local_bytes = 0, uint64_t bytes_per_item = 0) const {
        return detail::output_of<uint64_t>(ag_kernel_best_group, handle_, local_bytes,
                                           bytes_per_item);
    }

    /* ag_launch, with each argument as ag::argument takes it. */
    template <class... Arguments>
    void operator()(const ag_grid &grid, const Arguments &...arguments) const {
        const std::array<ag_arg, sizeof...(Arguments)> list{argument(arguments)...};
        check(ag_launch(handle_, &grid, list.data(), list.size()));
    }

private:
    Program program_;
    ag_kernel handle_{};
};

inline Kernel Program::kernel(const std::string &name) const {
    return {*this, name};
}

/* The same grid on another queue. */
inline ag_grid on(ag_queue queue, ag_grid grid) {
    grid.queue = queue;
    return grid;
}

class Graph : public Owner<ag_graph, ag_graph_destroy> {
public:
    Graph() = default;
    explicit Graph(ag_context context) {
        check(ag_graph_create(context, &handle_, &recorder_));
    }

    ag_queue recorder() const noexcept {
        return recorder_;
    }
    void replay(ag_queue queue) const {
        check(ag_graph_replay(handle_, queue));
    }

    template <class... Arguments> void set_args(size_t step, const Arguments &...arguments) {
        const std::array<ag_arg, sizeof...(Arguments)> list{argument(arguments)...};
        check(ag_graph_set_args(handle_, step, list.data(), list.size()));
    }

private:
    ag_queue recorder_{};
};

} // namespace ag

#endif
