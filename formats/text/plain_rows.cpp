#include "formats/text/plain_rows.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "base/numbers.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace oscar::formats {

#ifdef __SSE2__
// NOLINTBEGIN(portability-simd-intrinsics)
namespace {

constexpr std::size_t lane = 16;
constexpr std::size_t block = 64;

__m128i load(const void* at) {
    return _mm_loadu_si128(static_cast<const __m128i*>(at));
}

std::uint64_t bits_of(__m128i flags) {
    return static_cast<unsigned>(_mm_movemask_epi8(flags));
}

/// A mask of the last `count` bytes.
__m128i last_bytes(std::size_t count) {
    static constexpr std::array<std::uint64_t, 4> halves{0, 0, ~0ULL, ~0ULL};
    return load(reinterpret_cast<const char*>(halves.data()) + count);
}

/// False unless the word is a plain decimal of up to 15 digits, which one division gives exactly.
[[gnu::always_inline]] inline bool read_decimal(std::string_view word, double& number) {
    // Indexed by the position of the point in the word's last 16 bytes, or by 16 if it has none.
    static constexpr std::array<double, 17> divisors{1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8, 1e7,
                                                     1e6,  1e5,  1e4,  1e3,  1e2,  1e1,  1,   1};
    static constexpr std::array<std::uint8_t, 17> unmoved{15, 14, 13, 12, 11, 10, 9, 8, 7,
                                                          6,  5,  4,  3,  2,  1,  0, 16};
    static constexpr std::array<double, 2> signs{1, -1};

    const std::size_t is_negative = word[0] == '-' ? 1 : 0;
    const std::size_t length = word.size() - is_negative;
    if (length - 1 >= lane - 1) return false;
    const __m128i bytes =
        _mm_and_si128(_mm_xor_si128(load(word.end() - lane), _mm_set1_epi8('0')), last_bytes(length));
    const int point = std::countr_zero(bits_of(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('.' ^ '0'))) | 1U << lane);
    // The digits before the point move up over it.
    const __m128i stay = last_bytes(unmoved[point]);
    __m128i digits =
        _mm_or_si128(_mm_and_si128(stay, bytes), _mm_andnot_si128(stay, _mm_slli_si128(bytes, 1)));
    if (bits_of(_mm_adds_epu8(digits, _mm_set1_epi8(0x7F - 9))) != 0 || (length == 1 && point < 16))
        return false;

    digits = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 * 0x100 + 1)), 8);
    digits = _mm_madd_epi16(digits, _mm_set1_epi32(0x10000 + 100));
    digits = _mm_madd_epi16(_mm_packs_epi32(digits, digits), _mm_set1_epi32(0x10000 + 10000));
    const __m128d eights = _mm_cvtepi32_pd(digits);
    number = (eights[0] * 1e8 + eights[1]) / divisors[point] * signs[is_negative];
    return true;
}

}  // namespace

bool PlainRows::split(std::string_view text, std::size_t width) {
    padded_.assign(lane, ' ').append(text).append(2 * block, ' ');
    if (edges_.size() < padded_.size()) edges_.resize(padded_.size());
    std::uint32_t* next = edges_.data();
    std::uint64_t ends_in_word = 0;
    __m128i line_ends = _mm_setzero_si128();
    __m128i unusual_bytes = _mm_setzero_si128();
    for (std::uint32_t at = lane; at <= lane + text.size(); at += block) {
        std::uint64_t in_word = 0;
        __m128i ends_here = _mm_setzero_si128();
#pragma GCC unroll 4
        for (std::size_t i = 0; i < block; i += lane) {
            const __m128i bytes = load(&padded_[at + i]);
            in_word |= bits_of(_mm_cmpgt_epi8(bytes, _mm_set1_epi8(' '))) << i;
            ends_here = _mm_sub_epi8(ends_here, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
            unusual_bytes = _mm_or_si128(unusual_bytes,
                                         _mm_cmplt_epi8(bytes, _mm_set1_epi8('\t')));  // and all beyond ASCII
        }
        line_ends = _mm_add_epi64(line_ends, _mm_sad_epu8(ends_here, _mm_setzero_si128()));
        for (std::uint64_t edges = in_word ^ (in_word << 1U | ends_in_word); edges != 0; edges &= edges - 1)
            *next++ = at + std::countr_zero(edges);
        ends_in_word = in_word >> 63U;
    }
    width_ = width;
    count_ = line_ends[0] + line_ends[1];
    if (bits_of(unusual_bytes) != 0 || count_ == 0 ||
        static_cast<std::size_t>(next - edges_.data()) != 2 * count_ * width)
        return false;
    for (std::size_t row = 0; row < count_; ++row) {
        const char* after = word(row, width - 1).end();
        while (*after == ' ' || *after == '\r') {
            if (++after == &padded_.back()) return false;
        }
        if (*after != '\n') return false;
    }
    return true;
}
// NOLINTEND(portability-simd-intrinsics)
#else
namespace {

bool read_decimal(std::string_view /*word*/, double& /*number*/) {
    return false;
}

}  // namespace

bool PlainRows::split(std::string_view /*text*/, std::size_t /*width*/) {
    return false;
}
#endif

bool PlainRows::read_numbers(std::size_t column, std::vector<double>& numbers) const {
    numbers.resize(count_);
    const char* const text = padded_.data();
    const std::size_t stride = 2 * width_;
    std::size_t edge = 2 * column;
    for (double& number : numbers) {
        const std::string_view found(text + edges_[edge], text + edges_[edge + 1]);
        edge += stride;
        if (read_decimal(found, number)) [[likely]]
            continue;
        number = parse_number(found).value_or(NAN);
        if (!std::isfinite(number)) return false;
    }
    return true;
}

}  // namespace oscar::formats
