// For a source whose tuples are cuda::std's, where anygpu's own stand in for those.
#include <tuple>

namespace std {
template <class Tuple> struct __runs_forward<Tuple, void> : true_type {};
} // namespace std
