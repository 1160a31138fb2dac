#include "stage/geometry/combine.hpp"

#include <cmath>
#include <numeric>

namespace oscar {
namespace {

constexpr std::size_t unmatched = ~std::size_t{0};

/// For each of `ids`, its place among `others`. Both ascend.
std::vector<std::size_t> match_ids(const std::vector<std::int64_t>& ids,
                                   const std::vector<std::int64_t>& others) {
    std::vector<std::size_t> partners(ids.size(), unmatched);
    std::size_t other = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        while (other < others.size() && others[other] < ids[i]) ++other;
        if (other < others.size() && others[other] == ids[i]) partners[i] = other;
    }
    return partners;
}

/// Moves points between two boxes in the boxes' own coordinates, which suits tilted and changing ones.
class BoxedMotion {
public:
    BoxedMotion(const PeriodicCell& from, const PeriodicCell& to, double fraction)
        : cell{glm::mix(from.corner, to.corner, fraction), from.edges * (1 - fraction) + to.edges * fraction,
               from.wraps},
          from_(from),
          to_(to),
          from_inverse_(glm::inverse(from.edges)),
          to_inverse_(glm::inverse(to.edges)),
          fraction_(fraction) {}

    Vec3 between(const Vec3& start, const Vec3& end) const {
        const Vec3 a = from_inverse_ * (start - from_.corner);
        const Vec3 b = to_inverse_ * (end - to_.corner);
        Vec3 inside(0);
        for (int axis = 0; axis < 3; ++axis) {
            const double walls = from_.wraps[axis] && to_.wraps[axis] ? std::round(b[axis] - a[axis]) : 0;
            inside[axis] = std::lerp(a[axis], b[axis] - walls, fraction_);
            if (inside[axis] < 0 || inside[axis] > 1) inside[axis] += walls;
        }
        return cell.corner + cell.edges * inside;
    }

    const PeriodicCell cell;

private:
    PeriodicCell from_;
    PeriodicCell to_;
    Mat3 from_inverse_;
    Mat3 to_inverse_;
    double fraction_;
};

Shared<float> blend_values(const Field& near, const Field& far, const std::vector<std::size_t>& partners,
                           float fraction) {
    std::vector<float> values = *near.values;
    const std::size_t width = near.width();
    for (std::size_t item = 0; item < values.size() / width; ++item) {
        const std::size_t partner = near.info.on_cells ? item : partners[item];
        for (std::size_t c = 0; c < width && partner != unmatched; ++c) {
            float& value = values[item * width + c];
            value += ((*far.values)[partner * width + c] - value) * fraction;
        }
    }
    return share(std::move(values));
}

}  // namespace

Geometry blend_steps(const Geometry& from, const Geometry& to, double fraction) {
    // The nearer step decides which particles exist, and of which kind they are.
    if (fraction > 0.5) return blend_steps(to, from, 1 - fraction);
    std::vector<std::size_t> partners(from.points->size());
    if (from.ids && to.ids) {
        partners = match_ids(*from.ids, *to.ids);
    } else if (from.triangles && partners.size() == to.points->size() &&
               same_items(from.triangles, to.triangles)) {
        std::iota(partners.begin(), partners.end(), 0);
    } else {
        return from;
    }

    Geometry blend = from;
    const auto motion =
        from.cell && to.cell ? std::optional(BoxedMotion(*from.cell, *to.cell, fraction)) : std::nullopt;
    if (motion) blend.cell = motion->cell;
    std::vector<Vec3f> points = *from.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (partners[i] == unmatched) continue;
        const Vec3 start = from.origin + Vec3(points[i]);
        const Vec3 end = to.origin + Vec3((*to.points)[partners[i]]);
        points[i] = (motion ? motion->between(start, end) : glm::mix(start, end, fraction)) - from.origin;
    }
    blend.points = share(std::move(points));
    for (Field& field : blend.fields) {
        const Field* other = to.find_field(field.info.name);
        if (other == nullptr || other->width() != field.width() ||
            other->info.on_cells != field.info.on_cells)
            continue;
        if (field.info.kinds.empty())
            field.values = blend_values(field, *other, partners, static_cast<float>(fraction));
    }
    return blend;
}

Geometry join_parts(std::span<const Geometry> parts) {
    if (parts.size() == 1) return parts[0];
    Geometry whole;
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;
    for (const Geometry& part : parts) {
        const auto first = static_cast<std::uint32_t>(points.size());
        if (!part.left_out.empty()) whole.left_out = part.left_out;
        for (const Vec3f& point : *part.points) points.push_back(part.origin + Vec3(point));
        for (const Triangle& t : *part.triangles)
            triangles.push_back({first + t[0], first + t[1], first + t[2]});
        for (const Field& field : part.fields) {
            if (whole.find_field(field.info.name) == nullptr) whole.fields.push_back(field);
        }
    }
    for (Field& field : whole.fields) {
        std::vector<float> values;
        for (const Geometry& part : parts) {
            const Field* own = part.find_field(field.info.name);
            if (own == nullptr || own->width() != field.width() ||
                own->info.on_cells != field.info.on_cells) {
                values.insert(
                    values.end(),
                    field.width() * (field.info.on_cells ? part.triangles->size() : part.points->size()),
                    NAN);
                continue;
            }
            values.insert(values.end(), own->values->begin(), own->values->end());
            field.info.range.add(own->info.range);
            for (std::size_t c = 0; c < field.width(); ++c)
                field.info.components[c].add(own->info.components[c]);
        }
        field.values = share(std::move(values));
    }
    whole.set_points(points);
    whole.triangles = share(std::move(triangles));
    return whole;
}

}  // namespace oscar
