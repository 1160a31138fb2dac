#include "geometry/shapes/level_of_detail.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/archive.hpp"
#include "geometry/modelling/sweeps.hpp"
#include "geometry/recipes/operation.hpp"
#include "geometry/recipes/shape_source.hpp"

namespace oscar::geometry {
namespace {

/// Nothing unless the recipe is of a round shape that would look the same with fewer segments.
std::optional<Roundness> adjustable_roundness(const Recipe& recipe) {
    const ShapeSource* shape = recipe.shape();
    const auto allows_it = [](const Operation& one) { return one.type().traits.allows_less_detail; };
    if (shape == nullptr || shape->type().roundness == nullptr ||
        !std::ranges::all_of(recipe.operations, allows_it))
        return std::nullopt;
    const Roundness roundness = shape->type().roundness(shape->get());
    return roundness.bounds.empty() ? std::nullopt : std::optional(roundness);
}

/// The count is a power of two, so that a shape keeps its mesh while the camera moves.
int segments_needed(const Shot& shot, const Mat4& transform, const Roundness& shape) {
    constexpr double max_error = 0.125;  // pixels
    const Camera& camera = shot.camera;
    const double scale =
        std::max({glm::length(transform[0]), glm::length(transform[1]), glm::length(transform[2])});
    const double nearest = glm::distance(camera.position, transform_point(transform, shape.bounds.centre())) -
                           scale * shape.bounds.radius();
    const double half_height =
        camera.half_height() * (camera.is_orthographic ? 1 : nearest / camera.distance());
    if (!(half_height > 0)) return circle_segments;
    const double pixels = scale * shape.radius / half_height * shot.settings.size.height / 2;
    const double wanted = std::numbers::pi * std::sqrt(pixels / (2 * max_error));
    int segments = min_segments;
    while (segments < circle_segments && segments < wanted) segments *= 2;
    return segments;
}

/// The most segments that keep all shapes together within a few million triangles.
int segments_afforded(const std::map<Digest, int>& needs) {
    constexpr double max_triangles = 2e6;
    const auto triangles = [&](int limit) {
        double sum = 0;
        for (const auto& [shape, segments] : needs) sum += std::pow(std::min(segments, limit), 2);
        return sum;
    };
    int limit = circle_segments;
    while (limit > 2 * min_segments && triangles(limit) > max_triangles) limit /= 2;
    return limit;
}

}  // namespace

std::optional<Shot> with_less_detail(const Shot& shot) {
    constexpr std::size_t max_at_full_detail = 24;
    if (shot.instances.size() <= max_at_full_detail) return std::nullopt;
    // The instances of one shape still share one mesh.
    std::map<Digest, int> needs;
    std::map<std::size_t, Digest> shapes;
    for (std::size_t i = 0; i < shot.instances.size(); ++i) {
        const Instance& instance = shot.instances[i];
        const std::optional<Roundness> round = adjustable_roundness(instance.geometry);
        if (!round) continue;
        int& need = needs[shapes[i] = hash_of(*instance.geometry.shape())];
        need = std::max(need, segments_needed(shot, instance.transform, *round));
    }
    if (needs.size() <= max_at_full_detail) return std::nullopt;

    const int limit = segments_afforded(needs);
    const auto coarsen = [&](std::size_t index, Recipe& recipe) {
        ShapeSource* shape = recipe.shape();
        if (!shapes.contains(index) || shape == nullptr) return;
        const ShapeType& type = shot.instances[index].geometry.shape()->type();
        if (&shape->type() == &type)
            *shape = type.with_segments(shape->get(), std::min(needs.at(shapes.at(index)), limit));
    };
    Shot coarse = shot;
    for (std::size_t i = 0; i < coarse.instances.size(); ++i) coarsen(i, coarse.instances[i].geometry);
    for (ShutterSample& sample : coarse.shutter_samples) {
        for (auto& [index, instance] : sample.changed) coarsen(index, instance.geometry);
    }
    return coarse;
}

}  // namespace oscar::geometry
