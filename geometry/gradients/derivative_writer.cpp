#include "geometry/gradients/derivative_writer.hpp"

#include <algorithm>

#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

enum DerivativeKind : std::uint8_t { whole_gradient, vorticity, second_invariant, divergence };

template <class T>
void store_derivatives(std::size_t kind, std::size_t width, std::span<const Mat3> gradients, T* to) {
    const auto put = [&](const Vec3& vector) {
        for (const double number : {vector.x, vector.y, vector.z}) *to++ = static_cast<T>(number);
    };
    for (const Mat3& g : gradients) {
        if (kind == second_invariant) {
            *to++ = static_cast<T>((g[1].y * g[2].z - g[1].z * g[2].y) + (g[2].z * g[0].x - g[2].x * g[0].z) +
                                   (g[0].x * g[1].y - g[0].y * g[1].x));
        } else if (kind == vorticity) {
            put({g[2].y - g[1].z, g[0].z - g[2].x, g[1].x - g[0].y});
        } else if (kind == divergence) {
            *to++ = static_cast<T>(g[0].x + g[1].y + g[2].z);
        } else {
            for (std::size_t c = 0; c < width / 3; ++c) put(g[static_cast<int>(c)]);
        }
    }
}

/// It passes over NaN.
double largest_slope(std::span<const Mat3> gradients) {
    Vec3 largest(0);
    for (const Mat3& g : gradients)
        largest = glm::max(largest, glm::abs(g[0]) + glm::abs(g[1]) + glm::abs(g[2]));
    return std::max({largest.x, largest.y, largest.z});
}

}  // namespace

DerivativeWriter::DerivativeWriter(const Field& source, const std::vector<std::string>& wanted,
                                   const Vec3& normal, bool keeps_doubles)
    : on_cells_(source.info.on_cells), normal_(unit_or_zero(normal)), keeps_doubles_(keeps_doubles) {
    const std::array<std::size_t, 4> widths{3 * source.width(), 3, 1, 1};
    for (std::size_t kind = 0; kind < (source.width() == 3 ? widths.size() : 1); ++kind) {
        if (std::ranges::count(wanted, derivative_names[kind]) == 0) continue;
        const std::size_t size = widths[kind] * source.item_count();
        outputs_.push_back({kind, widths[kind], Buffer<float>(keeps_doubles ? 0 : size),
                            Buffer<double>(keeps_doubles ? size : 0)});
    }
}

void DerivativeWriter::write(std::size_t first, std::span<Mat3> gradients) {
    for (Mat3& gradient : gradients.first(normal_ != Vec3(0) ? gradients.size() : 0))
        gradient -= glm::outerProduct(normal_, normal_ * gradient);
    for (Output& output : outputs_) {
        if (keeps_doubles_) {
            store_derivatives(output.kind, output.width, gradients, &output.doubles[first * output.width]);
        } else {
            store_derivatives(output.kind, output.width, gradients, &output.floats[first * output.width]);
        }
    }
    const double own = largest_slope(gradients);
    double known = largest_.load(std::memory_order_relaxed);
    while (own > known && !largest_.compare_exchange_weak(known, own, std::memory_order_relaxed)) {
    }
}

bool DerivativeWriter::fits_floats() const {
    return largest_ == 0 || (largest_ > 1e-18 && largest_ < 1e18);
}

std::vector<Field> DerivativeWriter::take_fields() {
    std::vector<Field> made;
    made.reserve(outputs_.size());
    for (auto& [kind, width, floats, doubles] : outputs_) {
        const char* name = derivative_names[kind];
        made.push_back(keeps_doubles_ ? field_from_rounded(name, std::move(doubles), width, on_cells_)
                                      : Field::of(name, std::move(floats), width, on_cells_));
    }
    return made;
}

}  // namespace oscar::geometry
