#include "geometry/cuts/cell_chunk.hpp"

#include <bit>

namespace oscar::geometry {

void EdgeNumbering::grow() {
    slots_.assign(std::max<std::size_t>(4 * slots_.size(), 256), -1);
    shift_ = 64 - std::countr_zero(slots_.size());
    for (std::size_t i = 0; i < edges_.size(); ++i) slot_for(edges_[i]) = static_cast<MeshIndex>(i);
}

}  // namespace oscar::geometry
