// Low-discrepancy numbers in [0, 1) for a packet of paths: Sobol's first three dimensions, shuffled and
// scrambled anew for each use, as Burley (2020) describes.
//
// A pixel's first 16, 32, 64... paths are stratified. So are those of a block of pixels taken together, since
// the pixels of a tile share out one sequence. Neighbours thus err in opposite ways, and the denoiser's mean
// of them is nearer the truth than that of independent pixels.

#if defined(OSCAR_SAMPLER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SAMPLER
#undef OSCAR_SAMPLER
#else
#define OSCAR_SAMPLER
#endif

#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A point of the unit square in each lane.
struct SquarePoints {
    Floats x;
    Floats y;
};

/// Returns whether `random` is below `fraction`, and rescales it to [0, 1) so that it can be used again.
inline LaneMask choose_and_rescale(Floats& random, const Floats& fraction) {
    const LaneMask is_within = random < fraction;
    random = clamped(choose(is_within, random, random - fraction) / choose(is_within, fraction, 1 - fraction),
                     0, 0.999999F);
    return is_within;
}

class Sampler {
public:
    /// The numbers for one use. Its three coordinates are stratified together.
    class Points {
    public:
        Points(const Ints& index, const Ints& seed) : index_(index), seed_(seed) {}

        Floats x() const { return fraction(index_, seed_ * 0x2C1B3C6D + 1); }
        Floats y() const {
            // The second dimension's matrix is Pascal's triangle, modulo 2.
            Ints digits = index_ ^ (index_ >> 1 & 0x55555555);
            digits = digits ^ (digits >> 2 & 0x33333333);
            digits = digits ^ (digits >> 4 & 0x0F0F0F0F);
            digits = digits ^ (digits >> 8 & 0x00FF00FF);
            return fraction(digits ^ upper_half(digits), seed_ * 0x297A2D39 + 2);
        }
        Floats z() const { return fraction(product(third_matrix, index_), seed_ * 0x1B873593 + 3); }
        SquarePoints xy() const { return {x(), y()}; }

    private:
        static Floats fraction(const Ints& digits, const Ints& seed) {
            return to_floats(reversed(scrambled(digits, seed)) >> 8 & 0xFFFFFF) * 0x1p-24F;
        }

        Ints index_;
        Ints seed_;
    };

    Sampler() = default;
    /// For the pixel in column `x` and row `y`, its path of that number, which is below 2^24.
    Sampler(const Ints& x, const Ints& y, const Ints& path)
        : seed_(hash((x >> 4) * 0x0DA6B343 + (y >> 4) * 0x58163841)),
          reversed_index_(reversed((spread(x & 15) | spread(y & 15) << 1) << 24 | path)) {
        // The bits below the highest, which tell apart the paths that double a pixel's count.
        const Ints highest = truncated(from_bits(to_bits(to_floats(path)) & 0x7F800000));
        round_size_ = max(highest, 16);
    }

    /// The same `dimension` gives the same numbers.
    HWY_INLINE Points sample(const Ints& dimension) const {
        const Ints seed = hash(seed_ + dimension * 0x1E3779B9);
        const Ints shuffled = reversed(scrambled(reversed_index_, seed));
        const Ints in_round = shuffled & (round_size_ - 1);
        const Ints round_start = reversed(reversed_index_) & (0x1000000 - round_size_);
        return {(round_start | in_round) ^ product(pixel_offsets, shuffled >> 24), seed};
    }

    void fields(auto& visit) { visit(seed_, reversed_index_, round_size_); }

private:
    /// What each bit of a pixel's place on its tile's Z-curve adds to the index. Each is the best of a random
    /// search, given those before it, at stratifying 16, 32, 64 and 128 paths a pixel over the bit's block.
    static constexpr std::array<int, 8> pixel_offsets{0x151F0, 0xB5AD0, 0x92240, 0x5C7E0,
                                                      0x6DA90, 0xAB5C0, 0x835A0, 0x12BF0};
    /// The columns of Sobol's third dimension, with the first digit lowest.
    static constexpr auto third_matrix = [] {
        std::array<int, 20> columns{1, 3};
        for (std::size_t i = 2; i < columns.size(); ++i)
            columns[i] = columns[i - 1] ^ columns[i - 2] ^ columns[i - 2] << 2;
        return columns;
    }();

    /// A matrix times a vector of bits, modulo 2.
    template <std::size_t count>
    static HWY_INLINE Ints product(const std::array<int, count>& columns, const Ints& bits) {
        Ints sum = 0;
        for (std::size_t i = 0; i < count; ++i) sum = choose((bits & 1 << i) == 0, sum, sum ^ columns[i]);
        return sum;
    }
    static Ints upper_half(const Ints& bits) { return bits >> 16 & 0xFFFF; }
    /// Moves four bits to the even places.
    static Ints spread(const Ints& bits) {
        const Ints pairs = (bits | bits << 2) & 0x33;
        return (pairs | pairs << 1) & 0x55;
    }
    static Ints hash(Ints bits) {
        bits = (bits ^ upper_half(bits)) * 0x7FEB352D;
        bits = (bits ^ (bits >> 15 & 0x1FFFF)) * static_cast<int>(0x846CA68BU);
        return bits ^ upper_half(bits);
    }
    static HWY_INLINE Ints reversed(Ints bits) {
        const auto swap = [&](int places, int mask) {
            bits = (bits & mask) << places | (bits >> places & mask);
        };
        swap(16, 0xFFFF);
        swap(8, 0x00FF00FF);
        swap(4, 0x0F0F0F0F);
        swap(2, 0x33333333);
        swap(1, 0x55555555);
        return bits;
    }
    /// Owen scrambling of reversed bits: each bit is flipped by a hash of the bits below it.
    static HWY_INLINE Ints scrambled(Ints bits, const Ints& seed) {
        bits = bits ^ bits * 0x3D20ADEA;
        bits = (bits + seed) * (upper_half(seed) | 1);
        bits = bits ^ bits * 0x05526C56;
        return bits ^ bits * 0x53A22864;
    }

    Ints seed_;
    Ints reversed_index_;  ///< The pixel's place in its tile, above the path's number.
    Ints round_size_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
