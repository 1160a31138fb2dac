#include "formats/fields/vtk/encoded_bytes.hpp"

#include <array>
#include <cstring>
#include <numeric>
#include <optional>
#include <span>

#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t letters_in_block = 1 << 18;
constexpr std::uint32_t no_letter = 0xFF000000;

/// What each letter adds to three bytes in memory, for each of its four places.
constexpr auto letter_bits = [] {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::array<std::uint32_t, 256>, 4> tables{};
    for (unsigned place = 0; place < 4; ++place) {
        tables[place].fill(no_letter);
        for (std::uint32_t value = 0; value < alphabet.size(); ++value)
            tables[place][static_cast<unsigned char>(alphabet[value])] =
                __builtin_bswap32(value << (26 - 6 * place));
    }
    return tables;
}();

Error damaged_base64() {
    return Error("its base64 is damaged");
}

/// Returns the end of the bytes. It writes up to four more.
char* decode_letters(std::string_view letters, char* bytes) {
    const auto bits_of = [&](std::size_t at, std::size_t place) {
        return letter_bits[place][static_cast<unsigned char>(letters[at + place])];
    };
    std::uint32_t all = 0;
    std::size_t at = 0;
    for (; at + 4 <= letters.size(); at += 4, bytes += 3) {
        const std::uint32_t bits = bits_of(at, 0) | bits_of(at, 1) | bits_of(at, 2) | bits_of(at, 3);
        std::memcpy(bytes, &bits, sizeof(bits));
        all |= bits;
    }
    std::uint32_t last = 0;
    for (std::size_t place = 0; at + place < letters.size(); ++place) last |= bits_of(at, place);
    std::memcpy(bytes, &last, sizeof(last));
    if (((all | last) & no_letter) != 0) throw damaged_base64();
    return bytes + (letters.size() - at) * 3 / 4;
}

}  // namespace

EncodedBytes::EncodedBytes(std::string_view text, bool is_base64)
    : text_(is_base64 ? trimmed(text) : text), is_base64_(is_base64), size_(is_base64 ? 0 : text.size()) {
    if (!is_base64 || find_runs()) return;
    remove_blanks();
    find_runs();
}

bool EncodedBytes::find_runs() {
    const auto find_padding = [&](Block block) -> std::optional<std::vector<std::size_t>> {
        const std::string_view own = text_.substr(block.begin, block.size());
        for (const char blank : std::string_view(" \t\n\v\f\r")) {
            if (own.find(blank) != std::string_view::npos) return std::nullopt;
        }
        std::vector<std::size_t> found;
        for (std::size_t at = own.find('='); at != std::string_view::npos; at = own.find('=', at / 4 * 4 + 4))
            found.push_back(block.begin + at);
        return found;
    };
    auto paddings = map_blocks(text_.size(), find_padding, letters_in_block);
    if (std::ranges::any_of(paddings, [](const auto& found) { return !found; })) return false;
    std::size_t begin = 0;
    const auto end_run = [&](std::size_t end) {
        if (end % 4 == 1) throw damaged_base64();
        runs_.push_back({size_, text_.substr(begin, end - begin)});
        size_ += (end - begin) * 3 / 4;
        begin = (end + 3) / 4 * 4;
    };
    for (const auto& found : paddings) {
        for (const std::size_t at : *found) {
            if (at % 4 == 0 || text_.substr(at, 4 - at % 4).back() != '=') throw damaged_base64();
            end_run(at);
        }
    }
    if (begin < text_.size()) end_run(text_.size());
    return true;
}

void EncodedBytes::remove_blanks() {
    const auto count_letters = [&](Block block) {
        return block.size() - std::ranges::count_if(text_.substr(block.begin, block.size()), is_blank);
    };
    std::vector<std::size_t> ends = map_blocks(text_.size(), count_letters, letters_in_block);
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    without_blanks_.resize(ends.back());
    const auto copy_letters = [&](Block block) {
        const std::string_view own = text_.substr(block.begin, block.size());
        const std::span room(without_blanks_.data() + (block.number > 0 ? ends[block.number - 1] : 0),
                             without_blanks_.data() + ends[block.number]);
        // A mapped file may have changed since it was counted.
        auto next = room.begin();
        for (const char letter : own) {
            if (!is_blank(letter) && next != room.end()) *next++ = letter;
        }
        std::fill(next, room.end(), '?');
        release_mapped(own);
    };
    for_each_block(text_.size(), copy_letters, letters_in_block);
    text_ = {without_blanks_.data(), without_blanks_.size()};
}

std::string_view EncodedBytes::read(std::size_t offset, std::size_t length, Buffer<char>& scratch) const {
    if (!is_base64_) return text_.substr(offset, length);
    if (length == 0) return {};
    constexpr std::size_t slack = 12;
    scratch.resize(length + slack);
    auto run = std::ranges::upper_bound(runs_, offset, {}, &Run::offset) - 1;
    const std::size_t lead = (offset - run->offset) % 3;
    const char* const end = scratch.data() + lead + length;
    std::size_t first_letter = (offset - run->offset) / 3 * 4;
    for (char* next = scratch.data(); next < end; ++run, first_letter = 0) {
        const std::string_view letters = run->letters.substr(first_letter, (end - next + 2) / 3 * 4);
        next = decode_letters(letters, next);
        release_mapped(letters);
    }
    return {scratch.data() + lead, length};
}

}  // namespace oscar::formats
