#include <anygpu/anygpu.hpp>
#include <iostream>

/* As sources.h and kernels.h have them, which the linters don't see. */
extern "C" const ag_header sources[];
extern "C" const ag_bundle_desc kernels;

int main() try {
    ag::Context gpu(kernels);
    for (const ag::Program &program :
         {ag::Program(gpu, ag::Source::files(sources).define("MORE=1")),
          ag::Program(gpu, kernels)}) {
        ag::Buffer<int> x(gpu, std::vector<int>{0});
        program.kernel("k")(ag_items(1), x);
        std::cout << x.read()[0] << ' ';
    }
} catch (const ag::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
