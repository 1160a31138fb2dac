#include "geometry/cuts/cell_chunk.hpp"

namespace oscar::geometry {

std::vector<CutEdge> EdgeNumbering::edges() const {
    if (count_ == 0) return {};
    return {&edges_[1], &edges_[1] + count_};
}

void EdgeNumbering::grow() {
    edges_.resize(std::max<std::size_t>(4 * edges_.size(), 256));
    slots_.assign(4 * edges_.size(), 0);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (std::uint32_t i = 1; i <= count_; ++i) slot_for(edges_[i]) = i;
}

}  // namespace oscar::geometry
