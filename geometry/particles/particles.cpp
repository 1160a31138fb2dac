#include "geometry/particles/particles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

constexpr std::uint32_t absent = ~0U;

template <class T>
void keep(SharedArray<T>& items, const std::vector<std::uint32_t>& indices, std::size_t width = 1) {
    if (items.empty()) return;
    std::vector<T> kept(indices.size() * width);
    const T* const all = items.data();
    for (std::size_t c = 0; c < width; ++c) {
        for (std::size_t i = 0; i < indices.size(); ++i) kept[i * width + c] = all[indices[i] * width + c];
    }
    items = std::move(kept);
}

/// The indices that sort the ids. The result is shorter than `ids` if they have duplicates.
std::vector<std::uint32_t> order_of(const std::vector<std::int64_t>& ids) {
    const auto [lowest, highest] = std::minmax_element(ids.begin(), ids.end());
    const auto span = static_cast<std::uint64_t>(*highest) - static_cast<std::uint64_t>(*lowest);
    if (span < 4 * ids.size()) {
        std::vector<std::uint32_t> by_id(span + 1, absent);
        for (std::uint32_t i = 0; i < ids.size(); ++i) by_id[ids[i] - *lowest] = i;
        std::erase(by_id, absent);
        return by_id;
    }
    std::vector<std::uint32_t> order(ids.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return ids[a] < ids[b]; });
    order.erase(std::unique(order.begin(), order.end(),
                            [&](std::uint32_t a, std::uint32_t b) { return ids[a] == ids[b]; }),
                order.end());
    return order;
}

}  // namespace

ParticleSet only_particles(ParticleSet particles, const std::vector<std::uint32_t>& indices) {
    if (particles.bonds) {
        std::vector<std::uint32_t> new_indices(particles.points.size(), absent);
        for (std::uint32_t i = 0; i < indices.size(); ++i) new_indices[indices[i]] = i;
        std::vector<Bond> bonds;
        for (const auto& [a, b] : *particles.bonds) {
            if (new_indices[a] != absent && new_indices[b] != absent)
                bonds.push_back({new_indices[a], new_indices[b]});
        }
        particles.bonds = std::move(bonds);
    }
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

ParticleSet sorted_by_id(ParticleSet particles, std::vector<std::int64_t> ids) {
    const bool ascend = std::adjacent_find(ids.begin(), ids.end(), std::greater_equal<>()) == ids.end();
    const std::vector<std::uint32_t> order = ascend ? std::vector<std::uint32_t>() : order_of(ids);
    if (!ascend && order.size() < ids.size()) {
        std::sort(ids.begin(), ids.end());
        throw Error(fmt::format("two atoms of this step have the id {}",
                                *std::adjacent_find(ids.begin(), ids.end())));
    }
    particles.ids = std::move(ids);
    particles.tracking = Tracking::by_id;
    return ascend ? std::move(particles) : only_particles(std::move(particles), order);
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
