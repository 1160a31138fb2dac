#pragma once

// A hash table of indices that all cores fill at once. It holds no keys: its caller hashes them, and says
// whether an index has the key in question. What it finds does not depend on the order of filling.

#include <atomic>

#include "base/buffer.hpp"
#include "base/for_each_block.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::geometry {

class IndexTable {
public:
    explicit IndexTable(std::size_t max_count = 0) : slots_(max_count + max_count / 2 + 1) {
        for_each_item(slots_.size(), [&](std::size_t slot) { slots_[slot] = vacant; });
    }

    /// Of indices with one key, the least is kept.
    void add(std::uint64_t hash, MeshIndex index, const auto& has_same_key) {
        const std::uint64_t tag = tag_of(hash);
        const std::uint64_t entry = tag << 32U | static_cast<std::uint32_t>(index);
        for (std::size_t at = first_slot(tag);; at = next_slot(at)) {
            const std::atomic_ref slot(slots_[at]);
            std::uint64_t seen = vacant;
            if (slot.compare_exchange_strong(seen, entry, std::memory_order_relaxed)) return;
            if (seen >> 32U != tag || !has_same_key(static_cast<MeshIndex>(seen))) continue;
            while (entry < seen && !slot.compare_exchange_weak(seen, entry, std::memory_order_relaxed)) {
            }
            return;
        }
    }

    /// The least index of that hash which matches, or -1. No thread may be adding.
    MeshIndex find(std::uint64_t hash, const auto& matches) const {
        const std::uint64_t tag = tag_of(hash);
        std::uint64_t least = vacant;
        for (std::size_t at = first_slot(tag); slots_[at] != vacant; at = next_slot(at)) {
            if (slots_[at] >> 32U == tag && slots_[at] < least && matches(static_cast<MeshIndex>(slots_[at])))
                least = slots_[at];
        }
        return static_cast<MeshIndex>(least);
    }

    std::size_t bytes() const { return slots_.size() * sizeof(vacant); }

private:
    static constexpr std::uint64_t vacant = UINT64_MAX;

    static std::uint64_t tag_of(std::uint64_t hash) {
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32U) * golden_ratio;
        return (hash ^ hash >> 29U) * golden_ratio >> 32U;
    }
    std::size_t first_slot(std::uint64_t tag) const { return tag * slots_.size() >> 32U; }
    std::size_t next_slot(std::size_t slot) const { return slot + 1 < slots_.size() ? slot + 1 : 0; }

    Buffer<std::uint64_t> slots_;  ///< Each has a part of the hash above the index.
};

}  // namespace oscar::geometry
