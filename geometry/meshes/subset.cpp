#include "geometry/meshes/subset.hpp"

namespace oscar::geometry {

Subset::Subset(Marks marks)
    : items_(indices_where(marks.marks_.size(),
                           [own = marks.marks_.data()](std::size_t i) { return own[i] != 0; })),
      ranks_(std::move(marks.marks_)),
      firsts_(block_count(ranks_.size(), group_size)) {
    static_assert(default_block_size % group_size == 0);
    for_each_block(ranks_.size(), [&](Block block) {
        const std::uint32_t* next = std::lower_bound(items_.begin(), items_.end(), block.begin);
        std::uint8_t* const ranks = ranks_.data();
        std::fill_n(ranks + block.begin, block.size(), absent);
        for (std::size_t first = block.begin; first < block.end; first += group_size) {
            firsts_[first / group_size] = static_cast<std::uint32_t>(next - items_.begin());
            for (std::uint8_t rank = 0; next != items_.end() && *next < first + group_size; ++next)
                ranks[*next] = rank++;
        }
    });
}

}  // namespace oscar::geometry
