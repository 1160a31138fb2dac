#include "base/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::inline base {
namespace {

bool is_control_byte(char byte) {
    // DOS ends a file with Ctrl-Z, and a solver's log may be coloured by escapes.
    return static_cast<unsigned char>(byte) < ' ' && !is_blank(byte) && byte != '\x1A' && byte != '\x1B';
}

/// The UTF-16 variant, judged by a byte-order mark or two leading ASCII characters; otherwise empty.
std::string_view utf16_order_of(std::string_view start) {
    const auto has_letters_at = [&](std::size_t at) {
        return start.size() >= 4 && start[1 - at] == '\0' && start[3 - at] == '\0' &&
               !is_control_byte(start[at]) && !is_control_byte(start[at + 2]);
    };
    if (start.starts_with("\xFF\xFE") || has_letters_at(0)) return "UTF-16LE";
    return start.starts_with("\xFE\xFF") || has_letters_at(1) ? "UTF-16BE" : "";
}

/// Drops the long runs of ASCII, which are nearly all of a data file and are slow to pass through iconv.
std::string without_ascii_runs(std::string_view text) {
    std::string kept;
    std::uint64_t word = 0;
    for (bool was_kept = false; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        const bool is_kept = (word & 0x8080808080808080U) != 0;
        if (is_kept || was_kept) kept += text.substr(0, sizeof word);
        was_kept = is_kept;
    }
    return kept.append(text);
}

bool is_valid_utf8(std::string_view text) {
    const std::string non_ascii = without_ascii_runs(text);
    std::string_view rest = non_ascii;
    return std::ranges::all_of(rest, [](unsigned char byte) { return byte < 0x80; }) ||
           recode(rest, utf8_encoding) == non_ascii;
}

}  // namespace

std::string_view encoding_of(std::string_view text) {
    if (const std::string_view order = utf16_order_of(text); !order.empty()) return order;
    return text.starts_with(utf8_bom) || is_valid_utf8(text) ? utf8_encoding : windows_encoding;
}

bool is_text(std::string_view start) {
    return !utf16_order_of(start).empty() || std::ranges::none_of(start, is_control_byte);
}

std::string recode(std::string_view& bytes, std::string_view from, std::string_view to) {
    iconv_t opened = iconv_open(std::string(to).c_str(), std::string(from).c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1)
        throw system_error("cannot convert text from " + std::string(from));
    const std::unique_ptr<void, decltype(&iconv_close)> closer(opened, iconv_close);
    std::string text;
    std::array<char, 1 << 12> buffer{};
    for (int problem = 0; !bytes.empty() && problem != EINVAL;) {
        char* in = const_cast<char*>(bytes.data());  // NOLINT(*-const-cast): iconv only reads it
        char* out = buffer.data();
        std::size_t in_left = bytes.size();
        std::size_t out_left = buffer.size();
        problem = iconv(opened, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) ? errno : 0;
        text.append(buffer.data(), out);
        bytes = {in, in_left};
        if (problem != EILSEQ) continue;
        text += "\uFFFD";
        bytes.remove_prefix(from.starts_with("UTF-16") ? 2 : 1);
    }
    return text;
}

std::string decode_text(std::string bytes) {
    std::string_view rest = bytes;
    if (const std::string_view encoding = encoding_of(bytes); encoding != utf8_encoding)
        bytes = recode(rest, encoding);
    if (bytes.starts_with(utf8_bom)) bytes.erase(0, utf8_bom.size());
    if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
    return bytes;
}

std::string as_utf8(std::string_view text) {
    return is_valid_utf8(text) ? std::string(text) : recode(text, windows_encoding);
}

std::string encoded_like(const std::string& text, std::string_view original) {
    const std::string_view encoding = encoding_of(original);
    const std::string original_utf8 = recode(original, encoding);
    std::string plain = std::string(original_utf8.starts_with(utf8_bom) ? utf8_bom : "") + text;
    if (original_utf8.find('\n') == std::string::npos && original_utf8.find('\r') != std::string::npos)
        std::ranges::replace(plain, '\n', '\r');
    std::string_view rest = plain;
    const std::string bytes = recode(rest, utf8_encoding, encoding);
    return decode_text(bytes) == decode_text(plain) ? bytes : plain;
}

}  // namespace oscar::inline base
