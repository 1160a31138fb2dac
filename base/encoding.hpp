#pragma once

// Text in other encodings than UTF-8, by iconv. `decode_text` and `as_utf8` in base/text.hpp rest on this.

#include <string>
#include <string_view>

namespace oscar::inline base {

inline constexpr std::string_view utf8_encoding = "UTF-8";
inline constexpr std::string_view windows_encoding = "CP1252";
inline constexpr std::string_view utf8_bom = "\uFEFF";

/// Detects the encoding and gives iconv's name for it: UTF-16 (LE or BE), UTF-8, or else Windows-1252.
std::string_view encoding_of(std::string_view text);
/// Whether a file's first bytes are UTF-16, or free of control bytes that text never has.
bool is_text(std::string_view start);

/// Converts and consumes whole characters from the front of `bytes`. Invalid bytes become U+FFFD.
std::string recode(std::string_view& bytes, std::string_view from, std::string_view to = utf8_encoding);

/// Encodes `text` with the encoding, byte-order mark and line ends of `original`. It stays UTF-8 if that
/// encoding cannot represent it.
std::string encoded_like(const std::string& text, std::string_view original);

}  // namespace oscar::inline base
