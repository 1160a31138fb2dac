#include "formats/text/plain_rows.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <span>

#include "base/numbers.hpp"

#define HWY_TARGET_INCLUDE "formats/text/plain_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oscar::formats::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A number is read from the bytes that end with it, and words are found a block at a time.
constexpr std::size_t window = 16;
constexpr std::size_t block = 64;

#if HWY_TARGET == HWY_SCALAR
// Without vectors, reading line by line is quicker.
bool read_decimal(std::string_view /*word*/, double& /*number*/) {
    return false;
}

std::size_t find_words(std::string_view /*padded*/, std::size_t /*width*/, std::uint32_t* /*edges*/) {
    return 0;
}
#else
using ByteTag = hn::Full128<std::uint8_t>;
using ShortTag = hn::Full128<std::int16_t>;
using IntTag = hn::Full128<std::int32_t>;

template <class Tag>
HWY_INLINE hn::Vec<Tag> bytes_at(Tag tag, const void* first) {
    return hn::LoadU(tag, static_cast<const hn::TFromD<Tag>*>(first));
}

template <class Tag>
HWY_INLINE std::uint64_t bits_of(Tag tag, hn::Mask<Tag> mask) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(tag, mask, bytes.data());
    // To read more than was written would stall the processor.
    hwy::UnsignedFromSize<hn::MaxLanes(Tag()) / 8> bits = 0;
    std::memcpy(&bits, bytes.data(), sizeof bits);
    return bits;
}

/// All bits of the last `count` bytes.
HWY_INLINE hn::Vec<ByteTag> last_bytes(std::size_t count) {
    static constexpr std::array<std::uint64_t, 4> halves{0, 0, ~0ULL, ~0ULL};
    return bytes_at(ByteTag(), reinterpret_cast<const char*>(halves.data()) + count);
}

/// Makes one number of each two, which are its digits in some base.
HWY_INLINE hn::Vec<IntTag> joined_digits(hn::Vec<ShortTag> digits, int base) {
    const auto weights = hn::BitCast(ShortTag(), hn::Set(IntTag(), 0x10000 + base));
    auto rest = hn::Zero(IntTag());
    const auto sums = hn::ReorderWidenMulAccumulate(IntTag(), digits, weights, hn::Zero(IntTag()), rest);
    return hn::RearrangeToOddPlusEven(sums, rest);
}

/// False unless the word is a plain decimal of up to 15 digits, which one division gives exactly.
HWY_INLINE bool read_decimal(std::string_view word, double& number) {
    // Indexed by the position of the point in the word's last 16 bytes, or by 16 if it has none.
    static constexpr std::array<double, 17> divisors{1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7,
                                                     1e6,  1e5,  1e4,  1e3,  1e2,  1e1,  1,   1};
    static constexpr std::array<std::uint8_t, 17> unmoved{15, 14, 13, 12, 11, 10, 9, 8, 7,
                                                          6,  5,  4,  3,  2,  1,  0, 16};
    static constexpr std::array<double, 2> signs{1, -1};

    const std::size_t is_negative = word[0] == '-' ? 1 : 0;
    const std::size_t length = word.size() - is_negative;
    if (length - 1 >= window - 1) return false;
    const ByteTag tag;
    const auto bytes =
        hn::And(hn::Xor(bytes_at(tag, word.end() - window), hn::Set(tag, '0')), last_bytes(length));
    const int point = std::countr_zero(bits_of(tag, hn::Eq(bytes, hn::Set(tag, '.' ^ '0'))) | 1U << window);
    // The digits before the point move up over it.
    const auto digits =
        hn::IfVecThenElse(last_bytes(unmoved[point]), bytes, hn::ShiftLeftBytes<1>(tag, bytes));
    // `find_words` has turned away all beyond ASCII, so no byte is negative.
    const hn::RebindToSigned<ByteTag> compared;
    if (!hn::AllFalse(compared, hn::Gt(hn::BitCast(compared, digits), hn::Set(compared, 9))) ||
        (length == 1 && point < 16))
        return false;

    const hn::RebindToUnsigned<ShortTag> pairs;
    const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(pairs, digits), hn::Set(pairs, 10 * 0x100 + 1)));
    const auto fours = hn::DemoteTo(hn::Half<ShortTag>(), joined_digits(hn::BitCast(ShortTag(), twos), 100));
    const auto eights = joined_digits(hn::Combine(ShortTag(), fours, fours), 10000);
    const std::int64_t whole = hn::GetLane(eights) * std::int64_t{100'000'000} + hn::ExtractLane(eights, 1);
    number = static_cast<double>(whole) / divisors[point] * signs[is_negative];
    return true;
}

/// Notes where each word starts and ends, and counts the lines. Gives 0 unless the text is plain ASCII, with
/// `width` words for each line.
std::size_t find_words(std::string_view padded, std::size_t width, std::uint32_t* edges) {
    const hn::CappedTag<std::int8_t, block> tag;
    std::uint32_t* next = edges;
    std::uint64_t ends_in_word = 0;
    std::size_t lines = 0;
    auto least = hn::Set(tag, ' ');  // bytes beyond ASCII are negative
    for (std::uint32_t at = window; at + 2 * block <= padded.size(); at += block) {
        std::uint64_t in_word = 0;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < block; i += hn::Lanes(tag)) {
            const auto bytes = bytes_at(tag, &padded[at + i]);
            in_word |= bits_of(tag, hn::Gt(bytes, hn::Set(tag, ' '))) << i;
            lines += hn::CountTrue(tag, hn::Eq(bytes, hn::Set(tag, '\n')));
            least = hn::Min(least, bytes);
        }
        for (std::uint64_t own = in_word ^ (in_word << 1U | ends_in_word); own != 0; own &= own - 1)
            *next++ = at + std::countr_zero(own);
        ends_in_word = in_word >> 63U;
    }
    const bool is_plain = hn::AllFalse(tag, hn::Lt(least, hn::Set(tag, '\t')));
    return is_plain && static_cast<std::size_t>(next - edges) == 2 * lines * width ? lines : 0;
}
#endif

bool read_column(const char* text, const std::uint32_t* edges, std::size_t stride,
                 std::span<double> numbers) {
    std::size_t edge = 0;
    for (double& number : numbers) {
        const std::string_view found(text + edges[edge], text + edges[edge + 1]);
        edge += stride;
        if (read_decimal(found, number)) [[likely]]
            continue;
        number = parse_number(found).value_or(NAN);
        if (!std::isfinite(number)) return false;
    }
    return true;
}

}  // namespace
}  // namespace oscar::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::formats {

HWY_EXPORT(find_words);
HWY_EXPORT(read_column);

bool PlainRows::split(std::string_view text, std::size_t width) {
    padded_.assign(HWY_NAMESPACE::window, ' ').append(text).append(2 * HWY_NAMESPACE::block, ' ');
    if (edges_.size() < padded_.size()) edges_.resize(padded_.size());
    width_ = width;
    count_ = HWY_DYNAMIC_DISPATCH(find_words)(padded_, width, edges_.data());
    if (count_ == 0) return false;
    for (std::size_t row = 0; row < count_; ++row) {
        const char* after = word(row, width - 1).end();
        while (*after == ' ' || *after == '\r') {
            if (++after == &padded_.back()) return false;
        }
        if (*after != '\n') return false;
    }
    return true;
}

bool PlainRows::read_numbers(std::size_t column, std::vector<double>& numbers) const {
    numbers.resize(count_);
    return HWY_DYNAMIC_DISPATCH(read_column)(padded_.data(), edges_.data() + 2 * column, 2 * width_, numbers);
}

}  // namespace oscar::formats
#endif
