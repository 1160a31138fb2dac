#include "geometry/store/join.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/meshes/join_meshes.hpp"
#include "geometry/particles/particles.hpp"

namespace oscar::geometry {
namespace {

void append_values(const Field& own, FieldInfo& whole, std::vector<float>& values) {
    std::vector<float> category_indices;
    for (const std::string& category : own.info.categories) {
        const auto found = std::find(whole.categories.begin(), whole.categories.end(), category);
        category_indices.push_back(static_cast<float>(found - whole.categories.begin()));
        if (found == whole.categories.end()) whole.categories.push_back(category);
    }
    for (const float value : own.values)
        values.push_back(category_indices.empty() ? value
                                                  : category_indices[static_cast<std::size_t>(value)]);
    whole.range.add(own.info.range);
    for (std::size_t c = 0; c < own.width(); ++c) whole.components[c].add(own.info.components[c]);
}

void join_values(Field& field, std::span<const ParticleSet> parts) {
    std::vector<float> values;
    for (const ParticleSet& part : parts) {
        const Field* own = part.find_field(field.info.name);
        const std::size_t items = part.points.size();
        if (own != nullptr && own->width() == field.width() &&
            own->info.categories.empty() == field.info.categories.empty()) {
            append_values(*own, field.info, values);
        } else if (field.info.categories.empty()) {
            values.insert(values.end(), field.width() * items, NAN);
        } else if (items > 0) {
            values.insert(values.end(), items, static_cast<float>(field.info.categories.size()));
            field.info.categories.emplace_back("?");
        }
    }
    field.values = std::move(values);
}

ParticleSet join_particles(std::span<const ParticleSet> parts) {
    ParticleSet whole;
    whole.tracking = parts[0].tracking;
    whole.cell = parts[0].cell;
    std::vector<Vec3> points;
    std::vector<std::int64_t> ids;
    for (const ParticleSet& part : parts) {
        for (const Vec3f& point : part.points) points.push_back(part.origin + Vec3(point));
        ids.insert(ids.end(), part.ids.begin(), part.ids.end());
        for (const Field& field : part.fields) {
            if (!part.points.empty() && whole.find_field(field.info.name) == nullptr)
                whole.fields.push_back(field);
        }
    }
    for (Field& field : whole.fields) join_values(field, parts);
    whole.set_points(points);
    return sorted_by_id(std::move(whole), std::move(ids));
}

template <class Kind>
std::vector<Kind> all_as(std::span<const Geometry> parts) {
    std::vector<Kind> typed;
    typed.reserve(parts.size());
    for (const Geometry& part : parts) typed.push_back(part.as<Kind>());
    return typed;
}

}  // namespace

Geometry join_parts(std::span<const Geometry> parts, Cache* kept) {
    if (parts.size() == 1) return parts[0];
    if (parts[0].is<CellMesh>()) return join_meshes(all_as<CellMesh>(parts), kept);
    return join_particles(all_as<ParticleSet>(parts));
}

}  // namespace oscar::geometry
