#include "classes/data/means.hpp"

#include "director/convert.hpp"

namespace oscar::classes {

namespace {

using Vec4 = glm::dvec4;

/// The weighted Karcher mean, by gradient descent. With `ignores_sign`, antipodal points are the same.
Vec4 mean_on_sphere(const std::vector<Vec4>& points, std::span<const Weighted> parts, bool ignores_sign) {
    constexpr int max_iterations = 50;
    constexpr double epsilon = 1e-14;
    Vec4 mean = points[std::ranges::max_element(parts, {}, &Weighted::weight) - parts.begin()];
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        Vec4 gradient(0);
        for (std::size_t i = 0; i < points.size(); ++i) {
            const Vec4 point = ignores_sign && glm::dot(points[i], mean) < 0 ? -points[i] : points[i];
            const double along = glm::dot(point, mean);
            const Vec4 tangent = point - mean * along;
            const double tangent_length = glm::length(tangent);
            const Vec4 direction = tangent_length > epsilon
                                       ? tangent / tangent_length
                                       : Vec4(along < 0 ? perpendicular(Vec3(mean)) : Vec3(0), 0);
            gradient += direction * (std::atan2(tangent_length, along) * parts[i].weight);
        }
        const double angle = glm::length(gradient);
        if (angle < epsilon) break;
        mean = glm::normalize(mean * std::cos(angle) + gradient * (std::sin(angle) / angle));
    }
    return mean;
}

}  // namespace

Value mean_of_numbers(Heap& heap, std::span<const Weighted> parts) {
    const auto* first = parts[0].value.as<List>();
    if (first == nullptr) {
        Range range;
        double sum = 0;
        for (const Weighted& part : parts) {
            range.add(part.value.number());
            sum += part.value.number() * part.weight;
        }
        return std::clamp(sum, range.low, range.high);
    }
    std::vector<Value> means(first->items.size());
    std::vector<Weighted> column(parts.begin(), parts.end());
    for (std::size_t i = 0; i < means.size(); ++i) {
        for (std::size_t part = 0; part < parts.size(); ++part) {
            const std::span<const Value> items = parts[part].value.as<List>()->items;
            if (items.size() != means.size())
                throw Error("cannot blend " + describe(parts[0].value) + " with " +
                            describe(parts[part].value) + ": they differ in length");
            column[part].value = items[i];
        }
        means[i] = mean_of_numbers(heap, column);
    }
    return heap.list(std::move(means));
}

Vec3 mean_direction(std::span<const Weighted> parts) {
    std::vector<Vec4> points;
    for (const Weighted& part : parts) points.emplace_back(from_value<Vec3>(part.value, ""), 0);
    return {mean_on_sphere(points, parts, false)};
}

Quat mean_rotation(std::span<const Weighted> parts) {
    std::vector<Vec4> points;
    for (const Weighted& part : parts) {
        const auto turn = from_value<Quat>(part.value, "");
        points.emplace_back(turn.x, turn.y, turn.z, turn.w);
    }
    const Vec4 mean = mean_on_sphere(points, parts, true);
    return {mean.w, mean.x, mean.y, mean.z};
}

Value most_voted(std::span<const Weighted> parts) {
    constexpr double tie = 1e-12;
    Weighted best{{}, 0};
    for (const Weighted& candidate : parts) {
        double votes = 0;
        for (const Weighted& voter : parts) votes += voter.value == candidate.value ? voter.weight : 0;
        if (votes >= best.weight - tie) best = {candidate.value, votes};
    }
    return best.value;
}

}  // namespace oscar::classes
