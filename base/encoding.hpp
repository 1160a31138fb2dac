#pragma once

#include <string>
#include <string_view>

// Text in other encodings than UTF-8, by iconv. `decode_text` and `as_utf8` in base/text.hpp rest on this.

namespace oscar {

inline constexpr std::string_view utf8_encoding = "UTF-8";
inline constexpr std::string_view windows_encoding = "CP1252";
inline constexpr std::string_view utf8_mark = "\uFEFF";

/// As iconv names it: UTF-16 of either order, UTF-8, or Windows-1252 for what is neither.
std::string_view encoding_of(std::string_view text);
/// Whether a file that starts so is UTF-16, or else has no bytes that text never has.
bool is_text(std::string_view start);

/// Takes whole characters from the front of `bytes`. What is no character becomes U+FFFD.
std::string recode(std::string_view& bytes, std::string_view from, std::string_view to = utf8_encoding);

/// Undoes what `decode_text` does to `model`. The text stays UTF-8 if that encoding cannot spell it.
std::string encoded_like(const std::string& text, std::string_view model);

}  // namespace oscar
