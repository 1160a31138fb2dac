#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/reader_targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    static const char* const name = std::getenv("OSCAR_FUZZ_TARGET");
    oscar::test::reader_targets().at(name != nullptr ? name : "any")({bytes, bytes + size});
    return 0;
}
