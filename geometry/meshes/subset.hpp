#pragma once

// Some of a mesh's points, numbered anew in their old order.

#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/shared_array.hpp"

namespace oscar::geometry {

/// A mark for each item, which any thread may set.
class Marks {
public:
    explicit Marks(std::size_t count) : marks_(array_filled<std::uint8_t>(count, 0)) {}

    void set(std::size_t item) { std::atomic_ref(marks_[item]).store(1, std::memory_order_relaxed); }

private:
    friend class Subset;

    Buffer<std::uint8_t> marks_;
};

/// Finds new numbers from one byte an item, which stays in the processor's cache where four would not.
class Subset {
public:
    explicit Subset(Marks marks);

    /// The old numbers, ascending.
    const SharedArray<std::uint32_t>& items() const { return items_; }
    std::size_t size() const { return items_.size(); }
    bool contains(std::size_t item) const { return ranks_[item] != absent; }
    /// The new number of an item that it contains.
    std::uint32_t index_of(std::size_t item) const { return firsts_[item / group_size] + ranks_[item]; }

private:
    static constexpr std::size_t group_size = 128;
    static constexpr std::uint8_t absent = 255;

    SharedArray<std::uint32_t> items_;
    Buffer<std::uint8_t> ranks_;    ///< Each item's place among those of its group.
    Buffer<std::uint32_t> firsts_;  ///< The new number of each group's first item.
};

}  // namespace oscar::geometry
