#include "geometry/blending/value_blend.hpp"

#include <algorithm>

#include "base/for_each_block.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

struct FieldOfStep {
    const Field* field;
    const MatchedStep* step;
};

/// Each step adds its weight times its difference from the base. `values_of` gives a field's numbers.
template <class T>
Buffer<T> mean_of(const Field& base, std::span<const FieldOfStep> others, const auto& values_of) {
    const std::size_t width = base.width();
    const auto from = values_of(base);
    Buffer<T> values(base.values.size());
    for_each_block(base.item_count(), [&](Block block) {
        for (std::size_t i = block.begin * width; i < block.end * width; ++i) values[i] = from[i];
        for (const auto& [field, step] : others) {
            const auto to = values_of(*field);
            const auto weight = static_cast<T>(step->weight);
            const std::vector<std::uint32_t>& matches =
                base.info.on_cells ? step->matches.cells : step->matches.points;
            for (std::size_t i = block.begin * width; matches.empty() && i < block.end * width; ++i)
                values[i] += (to[i] - from[i]) * weight;
            for (std::size_t item = block.begin; item < std::min(block.end, matches.size()); ++item) {
                for (std::size_t c = 0; c < width && matches[item] != unmatched; ++c)
                    values[item * width + c] +=
                        (to[matches[item] * width + c] - from[item * width + c]) * weight;
            }
        }
    });
    return values;
}

/// A direction keeps its length. One that reverses has no way to turn, and switches.
std::vector<float> mean_directions(const Field& base, std::span<const FieldOfStep> others) {
    const std::size_t width = base.width();
    const auto at = [&](const Field& field, std::size_t item) {
        glm::dvec4 direction(0);
        std::copy_n(&field.values[item * width], width, &direction.x);
        return direction;
    };
    std::vector<float> values(base.values.size());
    for (std::size_t item = 0; item < base.item_count(); ++item) {
        const glm::dvec4 own = at(base, item);
        glm::dvec4 sum = own;
        for (const auto& [field, step] : others) {
            const std::uint32_t match = step->matches.item(item, base.info.on_cells);
            glm::dvec4 other = match != unmatched ? at(*field, match) : own;
            // A quaternion and its negative are one rotation.
            if (width == 4 && glm::dot(own, other) < 0) other = -other;
            if (glm::dot(own, other) > -0.9) sum += (other - own) * step->weight;
        }
        const double length = glm::length(sum);
        if (length > 0) sum *= glm::length(own) / length;
        for (std::size_t c = 0; c < width; ++c)
            values[item * width + c] = static_cast<float>(sum[static_cast<int>(c)]);
    }
    return values;
}

}  // namespace

void blend_values(Field& field, std::span<const MatchedStep> others) {
    // Older takes store no kinds.
    if (!field.info.categories.empty() || field.info.name == shown_categories) return;
    std::vector<FieldOfStep> changed;
    for (const MatchedStep& step : others) {
        const Field* other = step.geometry->common().find_field(field.info.name, field.info.on_cells);
        if (other != nullptr && !other->values.is_same_array(field.values) &&
            other->info.categories.empty() && other->width() == field.width())
            changed.push_back({other, &step});
    }
    // One step's values may be whole, or of length 1, by chance, as where a run starts from rest.
    const auto in_all = [&](const auto& holds) {
        return holds(field) &&
               std::ranges::all_of(changed, [&](const FieldOfStep& one) { return holds(*one.field); });
    };
    if (changed.empty() || in_all([](const Field& one) { return one.info.is_discrete(); })) return;
    if (in_all([](const Field& one) { return one.info.kind == FieldKind::direction; })) {
        field.values = mean_directions(field, changed);
        return;
    }
    if (in_all([](const Field& one) { return wide_values(one) == nullptr; })) {
        field.values = mean_of<float>(field, changed, [](const Field& one) { return one.values.data(); });
    } else {
        const auto exact = [](const Field& one) { return FieldValues(one); };
        field.values = field_from("", mean_of<double>(field, changed, exact), field.width()).values;
    }
    field.info.kind = FieldKind::continuous;
    field.info.levels.clear();
}

}  // namespace oscar::geometry
