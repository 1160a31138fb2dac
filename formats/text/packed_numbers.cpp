#include "formats/text/packed_numbers.hpp"

#include "base/text.hpp"

namespace oscar::formats {

std::string_view take_packed_number(std::string_view& text) {
    const std::string_view word = take_word(text);
    const std::size_t mark = word.find_first_of("Ee");
    if (mark == std::string_view::npos || mark + 2 >= word.size()) return word;
    std::size_t end = word.find_first_not_of("0123456789", mark + 2);
    if (end == std::string_view::npos) return word;
    if (word[end] == '.') --end;  // that digit starts the next number
    text = {word.begin() + end, text.end()};
    return word.substr(0, end);
}

}  // namespace oscar::formats
