#include "formats/fields/ensight/ensight_stream.hpp"

#include <algorithm>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/text/packed_numbers.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t line_bytes = 80;

/// Where only a number can stand, three digits after a sign are its exponent, as in `3.3+000`.
std::optional<double> ensight_number(std::string_view word) {
    const std::optional<double> number = parse_number(word);
    if (number || word.size() < 6 || word.find_last_of("+-") != word.size() - 4) return number;
    return parse_number(std::string(word).insert(word.size() - 4, "e"));
}

}  // namespace

EnsightStream::EnsightStream(const Companion& source, bool is_binary)
    : source_(source),
      bytes_(DataFile(source.path, true).map(source.offset, source.length)),
      rest_(bytes_.view),
      is_binary_(is_binary) {}

bool EnsightStream::at_end() const {
    return is_binary_ ? rest_.empty() : rest_.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

Error EnsightStream::parse_error(const std::string& what) const {
    const std::size_t done = bytes_.view.size() - rest_.size();
    if (is_binary_ || source_.offset > 0)
        return corruption_error_at(source_.path, source_.offset + done, what);
    return Error(what).at(Location{
        .file = source_.path,
        .line = 1 + static_cast<std::uint64_t>(std::ranges::count(bytes_.view.substr(0, done), '\n'))});
}

std::string EnsightStream::line(bool is_name) {
    if (rest_.size() < (is_binary_ ? line_bytes : 1)) throw parse_error("this file is cut short");
    std::string_view text = is_binary_ ? rest_.substr(0, line_bytes) : take_line(rest_);
    while (!is_binary_ && !is_name && trimmed(text).empty() && !rest_.empty()) text = take_line(rest_);
    if (is_binary_) rest_.remove_prefix(line_bytes);
    text = trimmed(text.substr(0, text.find('\0')));
    return is_name ? as_utf8(text) : lower_case(text);
}

std::string EnsightStream::peek() const {
    return at_end() ? "" : EnsightStream(*this).line();
}

void EnsightStream::skip_preamble() {
    for (const char* mark : {"c binary", "begin time step"}) {
        if (peek().starts_with(mark)) line();
    }
    line(true);
}

void EnsightStream::require_remaining(std::size_t count) const {
    if (count > rest_.size() / (is_binary_ ? sizeof(float) : 1)) throw parse_error("this file is cut short");
}

std::int32_t EnsightStream::part_number() {
    // Read the wrong way round, a number below 65536 is huge or negative.
    if (is_binary_ && rest_.size() >= 4) is_big_endian_ = rest_[0] == '\0' && rest_[1] == '\0';
    return integers(1).all<std::int32_t>()[0];
}

std::size_t EnsightStream::count() {
    const std::int32_t number = integers(1).all<std::int32_t>()[0];
    if (number < 0 || static_cast<std::size_t>(number) > rest_.size())
        throw parse_error("this file is cut short, or the count " + std::to_string(number) + " is damaged");
    return number;
}

template <class T>
T EnsightStream::take_any_number(std::size_t& last_length) {
    const std::string_view before = rest_;
    const std::string_view word = take_packed_number(rest_);
    // The last number of a file with no final line end may have lost digits. An integer is intact if it
    // fills its ten columns.
    const bool may_be_truncated =
        rest_.empty() && (std::is_integral_v<T> ? before.size() - (before.rfind('\n') + 1) != 10
                                                : word.size() + 1 < last_length);
    if (word.empty() || may_be_truncated) throw parse_error("this file is cut short");
    const std::optional<double> value = ensight_number(word);
    if (!value || (std::is_integral_v<T> && !(std::abs(*value) < 0x1p31)))
        throw parse_error(not_a_number(word).message);
    last_length = word.size();
    return static_cast<T>(*value);
}

template <class T>
StoredArray EnsightStream::numbers(std::size_t count) {
    require_remaining(count);
    if (is_binary_) {
        const StoredArray all{{rest_, bytes_.owner}, NumberType::of<T>(), count, is_big_endian_};
        rest_.remove_prefix(count * sizeof(T));
        return all.slice(0, count);
    }
    Buffer<T> found(count);
    std::size_t last_length = 0;
    for (std::size_t done = 0; done < count; ++done) {
        // The last two show whether the file ends inside a number. Before them, any end is too early.
        if (done + 2 < count) {
            done += take_plain_numbers(rest_, std::span(found).subspan(done, count - 2 - done));
            last_length = SIZE_MAX;
        }
        found[done] = take_any_number<T>(last_length);
    }
    if (std::string_view after = rest_; count > 0 && trimmed(take_line(after)).empty()) rest_ = after;
    return StoredArray::of(std::move(found));
}

StoredArray EnsightStream::integers(std::size_t count) {
    return numbers<std::int32_t>(count);
}

StoredArray EnsightStream::floats(std::size_t count) {
    return numbers<float>(count);
}

}  // namespace oscar::formats
