#pragma once

// The points and numeric fields of a step, which its blocks of text fill from any thread. Numbers go straight
// into floats. A block also keeps its doubles only where the whole step may turn out to need them.

#include <atomic>

#include "formats/particles/text_blocks.hpp"
#include "formats/steps/format.hpp"

namespace oscar::formats {

class PointArray {
public:
    explicit PointArray(const TextBlocks& blocks)
        : blocks_(blocks), points_(blocks.capacity()), parts_(blocks.all().size()) {}

    void put(const Block& rows, std::vector<Vec3> positions);
    /// Throws if a position is not finite.
    PointSet finish(const Extent& extent);

private:
    struct Part {
        Bounds bounds;
        bool is_finite = true;
        std::vector<Vec3> exact;
    };

    const TextBlocks& blocks_;
    Buffer<Vec3f> points_;
    std::vector<Part> parts_;
    std::atomic<bool> is_near_zero_ =
        false;  ///< Then the step needs no origin, whatever its other blocks hold.
};

class NumberArray {
public:
    NumberArray(const TextBlocks& blocks, std::size_t width)
        : blocks_(blocks), width_(width), floats_(blocks.capacity() * width), exact_(blocks.all().size()) {}

    /// Takes a column for each component.
    void put(const Block& rows, std::span<const std::span<const double>> columns);
    Field finish(std::string name);

private:
    const TextBlocks& blocks_;
    std::size_t width_;
    Buffer<float> floats_;
    std::vector<std::vector<double>> exact_;
};

}  // namespace oscar::formats
