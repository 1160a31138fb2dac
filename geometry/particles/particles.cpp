#include "geometry/particles/particles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/error.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/key_groups.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

constexpr std::uint32_t absent = ~0U;

template <class T>
void keep(SharedArray<T>& items, std::span<const std::uint32_t> indices, std::size_t width = 1) {
    if (items.empty()) return;
    Buffer<T> kept(indices.size() * width);
    const T* const all = items.data();
    for_each_block(indices.size(), [&](Block block) {
        for (std::size_t c = 0; c < width; ++c) {
            for (std::size_t i = block.begin; i < block.end; ++i)
                kept[i * width + c] = all[indices[i] * width + c];
        }
    });
    items = std::move(kept);
}

/// The indices that sort some ids.
class IdOrder {
public:
    explicit IdOrder(const SharedArray<std::int64_t>& ids) : ids_(ids), lowest_(ids[0]) {
        std::int64_t highest = lowest_;
        const auto extremes = [&](Block block) {
            std::pair found(ids[0], ids[0]);
            for (std::size_t i = block.begin; i < block.end; ++i)
                found = {std::min(found.first, ids[i]), std::max(found.second, ids[i])};
            return found;
        };
        for (const auto& [low, high] : map_blocks(ids.size(), extremes)) {
            lowest_ = std::min(lowest_, low);
            highest = std::max(highest, high);
        }
        span_ = above_lowest(highest);
    }

    /// Where two ids are the same, both are in the order.
    Buffer<std::uint32_t> find() const {
        if (span_ == ids_.size() - 1) {
            Buffer<std::uint32_t> order = of_consecutive();
            if (!any_item(order.size(), [&](std::size_t i) { return order[i] == absent; })) return order;
        }
        const std::uint64_t width = span_ / (ids_.size() / 4 + 2) + 1;
        KeyGroups ranges = grouped_by_key(ids_.size(), span_ / width + 1,
                                          [&](std::size_t i) { return above_lowest(ids_[i]) / width; });
        const auto sort_range = [&](std::size_t range) {
            std::sort(ranges.items.begin() + ranges.starts[range],
                      ranges.items.begin() + ranges.starts[range + 1],
                      [&](std::uint32_t a, std::uint32_t b) { return ids_[a] < ids_[b]; });
        };
        for_each_item(ranges.size(), sort_range, 4096);
        return std::move(ranges.items);
    }

private:
    std::uint64_t above_lowest(std::int64_t id) const {
        return static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(lowest_);
    }

    /// A duplicate leaves some index `absent`.
    Buffer<std::uint32_t> of_consecutive() const {
        Buffer<std::uint32_t> order(ids_.size());
        for_each_item(order.size(), [&](std::size_t i) { order[i] = absent; });
        for_each_item(order.size(), [&](std::size_t i) {
            std::atomic_ref(order[above_lowest(ids_[i])]).store(i, std::memory_order_relaxed);
        });
        return order;
    }

    const SharedArray<std::int64_t>& ids_;
    std::int64_t lowest_;
    std::uint64_t span_ = 0;
};

Buffer<Bond> bonds_among(const ParticleSet& particles, std::span<const std::uint32_t> indices) {
    Buffer<std::uint32_t> new_indices(particles.points.size());
    for_each_item(new_indices.size(), [&](std::size_t i) { new_indices[i] = absent; });
    for_each_item(indices.size(),
                  [&](std::size_t i) { new_indices[indices[i]] = static_cast<std::uint32_t>(i); });
    return joined_lists<Buffer<Bond>>(map_blocks(particles.bonds->size(), [&](Block block) {
        std::vector<Bond> kept;
        for (const auto& [a, b] : std::span(*particles.bonds).subspan(block.begin, block.size())) {
            if (new_indices[a] != absent && new_indices[b] != absent)
                kept.push_back({new_indices[a], new_indices[b]});
        }
        return kept;
    }));
}

}  // namespace

ParticleSet only_particles(ParticleSet particles, std::span<const std::uint32_t> indices) {
    if (particles.bonds) particles.bonds = bonds_among(particles, indices);
    particles.molecules = {};
    keep(particles.points, indices);
    keep(particles.ids, indices);
    keep(particles.radii, indices);
    keep(particles.colors, indices);
    for (Field& field : particles.fields) {
        if (wide_values(field) != nullptr) {
            field.values = field.gathered(indices).values;
        } else {
            keep(field.values, indices, field.width());
        }
    }
    return particles;
}

ParticleSet sorted_by_id(ParticleSet particles, SharedArray<std::int64_t> ids) {
    particles.ids = std::move(ids);
    particles.tracking = Tracking::by_id;
    const auto ascend = [&] {
        return particles.ids.empty() || !any_item(particles.ids.size() - 1, [&](std::size_t i) {
                   return particles.ids[i] >= particles.ids[i + 1];
               });
    };
    if (ascend()) return particles;
    const Buffer<std::uint32_t> order = IdOrder(particles.ids).find();
    particles = only_particles(std::move(particles), order);
    if (ascend()) return particles;
    throw Error(
        fmt::format("two atoms of this step have the id {}", *std::ranges::adjacent_find(particles.ids)));
}

bool is_static_field(const FieldInfo& field) {
    constexpr std::array names{"id",     "resid",    "mol",      "mass",     "charge",
                               "radius", "diameter", "b_factor", "occupancy"};
    return !field.categories.empty() || std::find(names.begin(), names.end(), field.name) != names.end();
}

ParticleSet with_topology(ParticleSet particles, const ParticleSet& topology) {
    if (particles.points.empty()) return particles;
    if (particles.points.size() != topology.points.size()) {
        throw Error(fmt::format("this step has {}, but the topology has {}",
                                counted(particles.points.size(), "atom"), topology.points.size()))
            .hint("the topology must list just the atoms that the trajectory holds, in the same order");
    }
    if (particles.tracking != Tracking::by_id) particles.ids = topology.ids;
    if (topology.bonds) {
        particles.bonds = topology.bonds;
        particles.has_all_bonds = topology.has_all_bonds;
    }
    for (const Field& field : topology.fields) {
        if (is_static_field(field.info) && (field.info.name != "id" || particles.tracking != Tracking::by_id))
            particles.set_field(field);
    }
    return particles;
}

}  // namespace oscar::geometry
