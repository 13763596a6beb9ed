/* Bundles for C++. Include <anygpu/anygpu.hpp> instead of this file. */
#ifndef ANYGPU_BUNDLES_HPP
#define ANYGPU_BUNDLES_HPP

#include "describe.hpp"

#include <string>
#include <utility>
#include <vector>

namespace ag {

/* Where a bundle is: Bundle::file("lift.agb").types<Body>(). It borrows a bundle in memory. */
class Bundle {
public:
    static Bundle file(std::string path) {
        return {std::move(path), nullptr, 0};
    }
    static Bundle memory(const void *data, size_t bytes) {
        return {"", data, bytes};
    }
    /* As CMake's anygpu_embed_bundle gives it. */
    Bundle(const ag_bundle_desc &desc) : Bundle(desc.path ? desc.path : "", desc.data, desc.bytes) {
        for (const ag_type *type = desc.types; type && *type; type++)
            types_.insert(types_.end() - 1, *type);
    }

    template <class... Structs> Bundle &types() {
        (types_.insert(types_.end() - 1, type_of<Structs>()), ...);
        return *this;
    }

    /* It points into this object. */
    ag_bundle_desc desc() const {
        return {sizeof(ag_bundle_desc), path_.empty() ? nullptr : path_.c_str(), data_, bytes_,
                types_.data()};
    }

private:
    Bundle(std::string path, const void *data, size_t bytes)
        : path_(std::move(path)), data_(data), bytes_(bytes), types_(1) {}

    std::string path_;
    const void *data_;
    size_t bytes_;
    std::vector<ag_type> types_; /* ends with a null */
};

} // namespace ag

#endif
