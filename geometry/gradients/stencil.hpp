#pragma once

// A stencil makes an item's gradient from the values of its neighbours. Its weights depend on the mesh alone,
// so each step of a run costs only these sums.

#include <bit>

#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

struct StencilLink {
    static constexpr MeshIndex nothing = -1;

    MeshIndex item;
    Vec3f weight;  ///< It multiplies how much greater that item's value is.
};

template <class T, int Width>
class StencilSums {
public:
    explicit StencilSums(const SharedArray<T>& values) : values_(values), count_(values.size() / Width) {}

    /// Fetches the values for an item that is soon to come, if the mesh is numbered with no locality.
    [[gnu::always_inline]] void prefetch(std::size_t item, std::span<const StencilLink> links) const {
        constexpr std::size_t near = 1 << 16;
        if (links.empty() || links[0].item + near - item < 2 * near) return;
        for (const StencilLink& link : links)
            __builtin_prefetch(&values_[std::min<std::size_t>(link.item, count_ - 1) * Width]);
    }

    /// It passes over links to items that the field does not have.
    Mat3 gradient(std::size_t item, std::span<const StencilLink> links) const {
        const T* own = &values_[item * Width];
        Quad first{};
        Quad second{};
        Quad third{};
        for (const StencilLink& link : links) {
            if (static_cast<std::size_t>(link.item) >= count_) continue;
            const T* other = &values_[static_cast<std::size_t>(link.item) * Width];
            // A whole link is one vector. Its item is masked, since as a float it is subnormal, which is
            // slow.
            const auto weight = __builtin_convertvector(
                std::bit_cast<Floats>(std::bit_cast<Bits>(link) & Bits{0, -1, -1, -1}), Quad);
            first += weight * (other[0] - own[0]);
            if constexpr (Width == 3) {
                second += weight * (other[1] - own[1]);
                third += weight * (other[2] - own[2]);
            }
        }
        return {first[1], first[2], first[3], second[1], second[2], second[3], third[1], third[2], third[3]};
    }

private:
    using Bits [[gnu::vector_size(16)]] = std::int32_t;
    using Floats [[gnu::vector_size(16)]] = float;
    using Quad [[gnu::vector_size(4 * sizeof(T))]] = T;

    const SharedArray<T>& values_;
    std::size_t count_;
};

/// Calls `work` with the `StencilSums` of a field of one or three components.
void with_stencil_sums(const Field& field, const auto& work) {
    const auto work_on = [&]<class T>(const SharedArray<T>& values) {
        if (field.width() == 1) return work(StencilSums<T, 1>(values));
        return work(StencilSums<T, 3>(values));
    };
    const double largest = std::max(-field.info.range.low, field.info.range.high);
    const bool may_leave_floats = largest > 1e18 || (largest > 0 && largest < 1e-18);
    if (may_leave_floats) return work_on(SharedArray<double>(doubles_of(field)));
    with_values(field, work_on);
}

}  // namespace oscar::geometry
