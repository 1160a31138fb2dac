#pragma once

// Turns gradients, as they are worked out, into those of the fields `gradient`, `vorticity`, `Q` and
// `divergence` that are wanted. So nine numbers for each item are stored only if they are asked for.

#include <array>
#include <atomic>

#include "base/for_each_block.hpp"
#include "stage/data/field.hpp"

namespace oscar::geometry {

inline constexpr std::array derivative_names{"gradient", "vorticity", "Q", "divergence"};

/// Column `c` of a gradient has the derivatives of component `c` by x, y and z.
class DerivativeWriter {
public:
    /// `source` has one or three components. Nothing is kept of the slopes along `normal`, unless that is 0.
    DerivativeWriter(const Field& source, const std::vector<std::string>& wanted, const Vec3& normal,
                     bool keeps_doubles);

    /// Threads may write different items at once. An item may be written again later.
    void write(std::size_t first, std::span<Mat3> gradients);
    void write(std::size_t item, Mat3 gradient) { write(item, {&gradient, 1}); }
    /// Writes what `gradient_of` gives for each item of the block.
    void write_block(Block block, const auto& gradient_of) {
        std::array<Mat3, 128> batch;
        for (std::size_t first = block.begin; first < block.end; first += batch.size()) {
            const std::size_t count = std::min(batch.size(), block.end - first);
            for (std::size_t i = 0; i < count; ++i) batch[i] = gradient_of(first + i);
            write(first, std::span(batch).first(count));
        }
    }

    /// Whether floats can hold the gradients so far, and their squares.
    bool fits_floats() const;
    std::vector<Field> take_fields();

private:
    struct Output {
        std::size_t kind;  ///< Its index in `derivative_names`.
        std::size_t width;
        Buffer<float> floats;
        Buffer<double> doubles;
    };

    bool on_cells_;
    Vec3 normal_;
    bool keeps_doubles_;
    std::vector<Output> outputs_;
    std::atomic<double> largest_ = 0;
};

}  // namespace oscar::geometry
