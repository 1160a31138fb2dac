#include "formats/fields/common/far_search.hpp"

#include <cstring>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"

namespace oscar::formats {

std::size_t find_far(std::string_view text, std::string_view mark) {
    constexpr std::size_t block_size = 1 << 20;
    // Each stretch is as long as all before it, so that no more is searched in vain than to some purpose.
    for (std::size_t begin = 0; begin < text.size();) {
        const std::size_t length =
            std::min(std::clamp(begin, block_size, 4 * block_size * thread_count()), text.size() - begin);
        const auto search = [&](Block block) {
            const std::string_view own = text.substr(begin + block.begin, block.size() + mark.size() - 1);
            const auto* found =
                static_cast<const char*>(memmem(own.data(), own.size(), mark.data(), mark.size()));
            if (found == nullptr) release_mapped(own);
            return found != nullptr ? static_cast<std::size_t>(found - text.data()) : std::string_view::npos;
        };
        const std::size_t first = std::ranges::min(map_blocks(length, search, block_size));
        if (first != std::string_view::npos) return first;
        begin += length;
    }
    return std::string_view::npos;
}

}  // namespace oscar::formats
