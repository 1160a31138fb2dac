#include "formats/particles/xtc_unpacking.hpp"

#include <cmath>

// Positions are whole multiples of a precision. Each group starts with one that is given in full, within the
// step's bounds, and may go on with a run of small steps from it. Three numbers share their bits, as the
// digits of one number with mixed bases.

namespace oscar::formats {
namespace {

__extension__ using Wide = unsigned __int128;
using Triple = glm::i64vec3;

/// The base of a small step, indexed by its number of bits: roughly the cube root of 2 to that power.
constexpr std::array<std::int64_t, 73> small_bases{
    0,       0,       0,       0,       0,        0,        0,       0,       0,       8,       10,
    12,      16,      20,      25,      32,       40,       50,      64,      80,      101,     128,
    161,     203,     256,     322,     406,      512,      645,     812,     1024,    1290,    1625,
    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,   16384,   20642,
    26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,  208063,  262144,
    330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152, 2642245, 3329021,
    4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};
constexpr int min_small_bits = 9;

int bit_count(Wide number) {
    const auto high = static_cast<std::uint64_t>(number >> 64U);
    return static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                      : std::bit_width(static_cast<std::uint64_t>(number)));
}

class BitReader {
public:
    BitReader(std::string_view bytes, const BinaryReader& source) : bytes_(bytes), source_(source) {}

    /// Reads up to 40 bits, most significant first.
    std::uint64_t take(int count) {
        while (buffered_bits_ < count) {
            if (next_ == bytes_.size())
                throw source_.corruption_error("the packed positions before here end too early");
            buffer_ = buffer_ << 8U | static_cast<unsigned char>(bytes_[next_++]);
            buffered_bits_ += 8;
        }
        buffered_bits_ -= count;
        return buffer_ >> static_cast<unsigned>(buffered_bits_) &
               ((std::uint64_t{1} << static_cast<unsigned>(count)) - 1);
    }

    /// Reads three integers packed as one mixed-base number of `count` bits, least significant byte first.
    Triple take_triple(int count, const Triple& bases) {
        Wide number = 0;
        for (int done = 0; done < count; done += 8)
            number |= Wide{take(std::min(count - done, 8))} << static_cast<unsigned>(done);
        return count < 64 ? digits_of(static_cast<std::uint64_t>(number), bases) : digits_of(number, bases);
    }

private:
    template <class Number>
    static Triple digits_of(Number number, const Triple& bases) {
        const Number rest = number / static_cast<Number>(bases.z);
        return {static_cast<std::uint32_t>(rest / static_cast<Number>(bases.y)),
                static_cast<std::int64_t>(rest % static_cast<Number>(bases.y)),
                static_cast<std::int64_t>(number % static_cast<Number>(bases.z))};
    }

    std::string_view bytes_;
    const BinaryReader& source_;
    std::size_t next_ = 0;
    std::uint64_t buffer_ = 0;
    int buffered_bits_ = 0;
};

}  // namespace

std::vector<Vec3> unpack_xtc_positions(BinaryReader& reader, std::uint32_t atoms, bool has_long_length) {
    const double precision = reader.take<float>();
    Triple lowest;
    Triple bases;
    for (int axis = 0; axis < 3; ++axis) lowest[axis] = reader.take<std::int32_t>();
    for (int axis = 0; axis < 3; ++axis) bases[axis] = reader.take<std::int32_t>() - lowest[axis] + 1;
    int small_bits = reader.take<std::int32_t>();
    if (!(precision > 0) || std::min({bases.x, bases.y, bases.z}) < 1)
        throw reader.corruption_error("the bounds of this step are damaged");
    BitReader bits(
        reader.take_bytes(has_long_length ? reader.take<std::uint64_t>() : reader.take<std::uint32_t>()),
        reader);
    const bool has_separate_axes = std::max({bases.x, bases.y, bases.z}) > 0xFFFFFF;
    const int full_bits =
        bit_count(static_cast<Wide>(bases.x) * static_cast<Wide>(bases.y) * static_cast<Wide>(bases.z));

    std::vector<Vec3> positions;
    positions.reserve(atoms);
    const auto add = [&](const Triple& position) {
        const Triple inside = position - lowest;
        if (positions.size() == atoms || std::min({inside.x, inside.y, inside.z}) < 0 ||
            glm::any(glm::greaterThanEqual(inside, bases)))
            throw reader.corruption_error("the packed positions before here are damaged");
        positions.push_back(Vec3(position) / precision);
    };
    for (std::uint64_t run = 0; positions.size() < atoms;) {
        Triple full = has_separate_axes ? Triple() : bits.take_triple(full_bits, bases);
        for (int axis = 0; has_separate_axes && axis < 3; ++axis)
            full[axis] = static_cast<std::int64_t>(bits.take(std::min(bit_count(bases[axis]), 32)));
        full += lowest;
        int change = 0;
        if (bits.take(1) != 0) {
            const std::uint64_t code = bits.take(5);
            run = code / 3;
            change = static_cast<int>(code % 3) - 1;
        }
        if (run > 0 && (small_bits < min_small_bits || small_bits >= std::ssize(small_bases)))
            throw reader.corruption_error("the packed positions before here are damaged");
        Triple last = full;
        for (std::uint64_t i = 0; i < run; ++i) {
            const std::int64_t base = small_bases[small_bits];
            last += bits.take_triple(small_bits, Triple(base)) - base / 2;
            add(last);
            // The first two are stored the other way round, which packs water better.
            if (i == 0) add(full);
        }
        if (run == 0) add(full);
        small_bits = std::clamp(small_bits, -1000, 1000) + change;
    }
    return positions;
}

}  // namespace oscar::formats
