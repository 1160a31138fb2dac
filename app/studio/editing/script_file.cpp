#include "app/studio/editing/script_file.hpp"

#include <algorithm>
#include <utility>

#include "app/script_files.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"

namespace oscar {

namespace {

constexpr std::size_t most_undone = 500;

std::string as_utf16(std::string_view text, bool is_big_endian) {
    std::string bytes;
    const auto add = [&](char32_t unit) {
        const auto high = static_cast<char>(unit >> 8U);
        const auto low = static_cast<char>(unit);
        bytes += {is_big_endian ? high : low, is_big_endian ? low : high};
    };
    while (!text.empty()) {
        const std::string_view character = take_character(text);
        char32_t code = static_cast<unsigned char>(character[0]) &
                        (0xFFU >> (character.size() > 1 ? character.size() + 1 : 0));
        for (const char byte : character.substr(1))
            code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
        if (code >= 0x10000) add(0xD800 + ((code - 0x10000) >> 10U));
        add(code >= 0x10000 ? 0xDC00 + (code & 0x3FFU) : code);
    }
    return bytes;
}

/// Undoes what `decode_text` has done to `model`.
std::string encoded_like(std::string text, const std::string& model) {
    if (model.find('\n') == std::string::npos && model.find('\r') != std::string::npos)
        std::ranges::replace(text, '\n', '\r');
    if (model.starts_with("\uFEFF") || model.starts_with("\xFF\xFE") || model.starts_with("\xFE\xFF"))
        text.insert(0, "\uFEFF");
    return is_utf16(model) ? as_utf16(text, model[0] == '\xFE' || model[0] == '\0') : text;
}

/// Nothing while it is gone, as it is for a moment when some editors save.
std::optional<std::string> bytes_of(const std::string& path) {
    try {
        return File::open(path).read(
            0, std::min<std::uint64_t>(stamp_of(path).value_or(FileStamp()).size, largest_script + 1));
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

ScriptFile::ScriptFile(std::string path) : path_(std::move(path)) {
    read_script(path_);  // for its errors
    refresh();
}

bool ScriptFile::refresh() {
    std::optional<std::string> bytes = bytes_of(path_);
    if (!bytes || *bytes == bytes_) return false;
    bytes_ = std::move(*bytes);
    text_ = decode_text(bytes_);
    earlier_.clear();
    later_.clear();
    return true;
}

void ScriptFile::replace(const std::string& text) {
    std::string bytes = encoded_like(text, bytes_);
    if (!rewrite_file(path_, bytes, [&] { return bytes_of(path_) == bytes_; }))
        throw Error("the script has been changed elsewhere meanwhile, so this change was not written")
            .in_file(path_);
    bytes_ = std::move(bytes);
    text_ = text;
}

void ScriptFile::write(const std::string& text) {
    std::string before = text_;
    replace(text);
    earlier_.push_back(std::move(before));
    if (earlier_.size() > most_undone) earlier_.erase(earlier_.begin());
    later_.clear();
}

void ScriptFile::step(std::vector<std::string>& from, std::vector<std::string>& to) {
    if (from.empty()) return;
    std::string before = text_;
    replace(from.back());
    from.pop_back();
    to.push_back(std::move(before));
}

void ScriptFile::undo() {
    step(earlier_, later_);
}

void ScriptFile::redo() {
    step(later_, earlier_);
}

}  // namespace oscar
