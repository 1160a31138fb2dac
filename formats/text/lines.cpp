#include "formats/text/lines.hpp"

#include <algorithm>
#include <cmath>

#include "base/interrupt.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

Location Line::locate(std::string_view word) const {
    constexpr std::size_t max_excerpt_length = 4000;
    Location at{.file = *path, .line = number, .excerpt = std::string(text.substr(0, max_excerpt_length))};
    const std::less_equal<> is_not_after;
    if (!word.empty() && is_not_after(text.data(), word.data()) &&
        is_not_after(word.data(), text.data() + at.excerpt.size())) {
        at.column = count_characters(text.substr(0, word.data() - text.data())) + 1;
        at.width = count_characters(word);
    }
    return at;
}

double Line::number_in(std::string_view word) const {
    const double value = parse_number(word).value_or(NAN);
    if (!std::isfinite(value)) throw not_a_number(word).at(locate(word));
    return value;
}

Lines::Lines(std::string_view text, const std::string& path, std::uint64_t first_number)
    : rest_(text), line_{.number = first_number - 1, .path = &path} {
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
}

bool Lines::next() {
    while (!rest_.empty()) {
        line_.text = take_line(rest_);
        ++line_.number;
        if (!trimmed(line_.text).empty()) return true;
    }
    return false;
}

bool LineStream::next() {
    constexpr std::uint64_t max_chunk_size = 1 << 17;
    constexpr std::uint64_t max_line_length = 1 << 22;
    begin_ = end();
    std::size_t length = rest_.find('\n');
    while (length == std::string_view::npos) {
        check_interrupt();
        if (rest_.size() > max_line_length)
            throw Error("this is not a text file of lines").in_file(file_.path);
        const std::string more = file_.read_some(read_up_to_, chunk_size_);
        if (more.empty()) break;
        chunk_size_ = std::min(2 * chunk_size_, max_chunk_size);
        read_up_to_ += more.size();
        buffer_.erase(0, buffer_.size() - rest_.size()).append(more);
        rest_ = buffer_;
        length = rest_.find('\n');
    }
    if (rest_.empty()) return false;
    terminated_ = length != std::string_view::npos;
    line_.text = rest_.substr(0, length);
    rest_.remove_prefix(line_.text.size() + (terminated_ ? 1 : 0));
    if (line_.text.ends_with('\r')) line_.text.remove_suffix(1);
    ++line_.number;
    // Concatenated files have byte order marks in the middle too.
    if (line_.text.starts_with(byte_order_mark)) line_.text.remove_prefix(byte_order_mark.size());
    return true;
}

bool LineStream::next_with_content() {
    while (next()) {
        const auto* first = std::find_if_not(line_.text.begin(), line_.text.end(), is_blank);
        if (first != line_.text.end() && *first != '#') return true;
    }
    return false;
}

}  // namespace oscar::formats
