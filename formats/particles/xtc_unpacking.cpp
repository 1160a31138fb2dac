#include "formats/particles/xtc_unpacking.hpp"

#include <cmath>
#include <cstring>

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

/// Divides by a multiplication, which is several times as quick.
class Divisor {
public:
    explicit Divisor(std::int64_t base) : base_(base), inverse_(UINT64_MAX / base_) {}

    /// Divides the number, and returns the remainder.
    std::int64_t take_digit(std::uint64_t& number) const {
        const auto quotient = static_cast<std::uint64_t>(Wide{number} * inverse_ >> 64U);
        const std::uint64_t rest = number - quotient * base_;
        const std::uint64_t shortfall = rest >= base_ ? 1 : 0;
        number = quotient + shortfall;
        return static_cast<std::int64_t>(rest - (base_ & -shortfall));
    }
    std::int64_t take_digit(Wide& number) const {
        const auto rest = static_cast<std::int64_t>(number % base_);
        number /= base_;
        return rest;
    }

private:
    std::uint64_t base_;
    std::uint64_t inverse_;
};

class BitReader {
public:
    BitReader(std::string_view bytes, const BinaryReader& source) : bytes_(bytes), source_(source) {}

    /// Reads from 1 to 56 bits, most significant first.
    [[gnu::always_inline]] std::uint64_t take(unsigned count) { return take_on_top(count) >> (64 - count); }

    /// Reads three integers packed as one mixed-base number of `count` bits.
    [[gnu::always_inline]] Triple take_triple(unsigned count, const Divisor& y, const Divisor& z) {
        const auto digits_of = [&](auto number) {
            const std::int64_t last = z.take_digit(number);
            const std::int64_t middle = y.take_digit(number);
            return Triple(static_cast<std::uint32_t>(number), middle, last);
        };
        if (count <= max_bits) [[likely]]
            return digits_of(take_bytes(count));
        const std::uint64_t low = take_bytes(max_bits);
        const Wide number = Wide{take_bytes(count - max_bits)} << max_bits | low;
        return count <= 64 ? digits_of(static_cast<std::uint64_t>(number)) : digits_of(number);
    }

private:
    static constexpr unsigned max_bits = 56;

    /// The bits are the highest of the result, and anything may follow them.
    [[gnu::always_inline]] std::uint64_t take_on_top(unsigned count) {
        const std::uint64_t first = std::exchange(next_bit_, next_bit_ + count);
        std::uint64_t word = 0;
        if (first / 8 + sizeof word <= bytes_.size()) [[likely]] {
            std::memcpy(&word, bytes_.data() + first / 8, sizeof word);
        } else {
            word = last_word(bytes_, first, next_bit_, source_);
        }
        return __builtin_bswap64(word) << first % 8;
    }

    static std::uint64_t last_word(std::string_view bytes, std::uint64_t first_bit, std::uint64_t end_bit,
                                   const BinaryReader& source) {
        if (end_bit > 8 * bytes.size())
            throw source.corruption_error("the packed positions before here end too early");
        std::uint64_t word = 0;
        bytes.copy(reinterpret_cast<char*>(&word), sizeof word, first_bit / 8);
        return word;
    }

    /// Reads a number that has its least significant byte first, and ends with the bits that are left over.
    [[gnu::always_inline]] std::uint64_t take_bytes(unsigned count) {
        const std::uint64_t bytes = __builtin_bswap64(take_on_top(count));
        const unsigned whole = count / 8 * 8;
        const std::uint64_t last = (bytes >> whole & 0xFFU) >> (8 - count % 8);
        return (bytes & ((std::uint64_t{1} << whole) - 1)) | last << whole;
    }

    std::string_view bytes_;
    const BinaryReader& source_;
    std::uint64_t next_bit_ = 0;
};

Error damaged_positions(const BinaryReader& source) {
    return source.corruption_error("the packed positions before here are damaged");
}

/// Calls `put` with each atom's index and its place within the box.
void unpack_places(std::string_view bytes, const BinaryReader& source, const Triple bases, int small_bits,
                   const std::uint32_t atoms, const auto& put) {
    static const std::vector<Divisor> small_divisors(small_bases.begin() + min_small_bits, small_bases.end());
    const bool has_separate_axes = std::max({bases.x, bases.y, bases.z}) > 0xFFFFFF;
    const int full_bits =
        bit_count(static_cast<Wide>(bases.x) * static_cast<Wide>(bases.y) * static_cast<Wide>(bases.z));
    const Divisor full_y(bases.y);
    const Divisor full_z(bases.z);
    BitReader bits(bytes, source);
    std::uint32_t next = 0;
    const auto add = [&](const Triple& place) __attribute__((always_inline)) {
        const glm::u64vec3 own(place);
        const glm::u64vec3 limits(bases);
        if (next == atoms || own.x >= limits.x || own.y >= limits.y || own.z >= limits.z) [[unlikely]]
            throw damaged_positions(source);
        put(next++, place);
    };
    const auto take_axis = [&](std::int64_t base) { return bits.take(std::min(bit_count(base), 32)); };
    unsigned run = 0;
    while (next < atoms) {
        const Triple full = has_separate_axes
                                ? Triple{take_axis(bases.x), take_axis(bases.y), take_axis(bases.z)}
                                : bits.take_triple(full_bits, full_y, full_z);
        int change = 0;
        if (bits.take(1) != 0) {
            const auto code = static_cast<unsigned>(bits.take(5));
            run = code / 3;
            change = static_cast<int>(code % 3) - 1;
        }
        if (run > 0 && (small_bits < min_small_bits || small_bits >= std::ssize(small_bases)))
            throw damaged_positions(source);
        Triple last = full;
        for (unsigned i = 0; i < run; ++i) {
            const Divisor& base = small_divisors[small_bits - min_small_bits];
            last += bits.take_triple(small_bits, base, base) - small_bases[small_bits] / 2;
            add(last);
            // The first two are stored the other way round, which packs water better.
            if (i == 0) add(full);
        }
        if (run == 0) add(full);
        small_bits = std::clamp(small_bits, -1000, 1000) + change;
    }
}

}  // namespace

UnpackedPositions unpack_xtc_positions(BinaryReader& reader, std::uint32_t atoms, bool has_long_length) {
    const double precision = reader.take<float>();
    Triple lowest;
    Triple bases;
    for (int axis = 0; axis < 3; ++axis) lowest[axis] = reader.take<std::int32_t>();
    for (int axis = 0; axis < 3; ++axis) bases[axis] = reader.take<std::int32_t>() - lowest[axis] + 1;
    const int small_bits = reader.take<std::int32_t>();
    if (!(precision > 0) || std::min({bases.x, bases.y, bases.z}) < 1)
        throw reader.corruption_error("the bounds of this step are damaged");
    const std::string_view bytes =
        reader.take_bytes(has_long_length ? reader.take<std::uint64_t>() : reader.take<std::uint32_t>());

    const double scale = angstroms_per_nm / precision;
    const Bounds bounds{Vec3(lowest) * scale, Vec3(lowest + bases - Triple(1)) * scale};
    const Vec3 origin = origin_for(bounds);
    Buffer<Vec3f> points(atoms);
    const auto put = [first = points.data(), lowest, scale, origin](std::uint32_t atom, const Triple& place) {
        first[atom] = Vec3(place + lowest) * scale - origin;
    };
    unpack_places(bytes, reader, bases, small_bits, atoms, put);
    return {{origin, std::move(points)}, bounds};
}

}  // namespace oscar::formats
