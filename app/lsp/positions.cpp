#include "app/lsp/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/text.hpp"

namespace oscar::app {

namespace {

int units_in(std::string_view character) {
    return character.size() == 4 ? 2 : 1;
}

Json position_of(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    int column = 0;
    for (std::string_view line = before.substr(before.rfind('\n') + 1); !line.empty();)
        column += units_in(take_character(line));
    return {{"line", std::ranges::count(before, '\n')}, {"character", column}};
}

std::string_view line_of(std::string_view text, std::uint64_t number) {
    for (; number > 0 && !text.empty(); --number) take_line(text);
    return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace

Json range_of(std::string_view text, Span span) {
    return {{"start", position_of(text, span.begin)}, {"end", position_of(text, span.end)}};
}

std::uint32_t offset_of(std::string_view text, const Json& position) {
    std::string_view line = line_of(text, position.at("line"));
    for (int left = position.at("character"); left > 0 && !line.empty();)
        left -= units_in(take_character(line));
    return line.data() - text.data();
}

Span span_of(std::string_view text, const Location& location) {
    std::string_view line = line_of(text, std::max<std::uint64_t>(location.line, 1) - 1);
    const auto skip = [&](int characters) {
        for (; characters > 0 && !line.empty(); --characters) take_character(line);
        return static_cast<std::uint32_t>(line.data() - text.data());
    };
    return {skip(location.column - 1), skip(location.column > 0 ? std::max(location.width, 1) : INT_MAX)};
}

std::string path_of_uri(const std::string& uri) {
    if (!uri.starts_with("file://")) return "untitled.osc";
    return percent_decoded(uri.substr(std::min(uri.find('/', 7), uri.size())));
}

std::string uri_of_path(const std::string& path) {
    std::string uri = "file://";
    for (const unsigned char byte : std::filesystem::absolute(path).lexically_normal().string()) {
        const bool is_plain =
            (byte < 128 && std::isalnum(byte) != 0) ||
            std::string_view("/-._~").find(static_cast<char>(byte)) != std::string_view::npos;
        uri += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
    }
    return uri;
}

}  // namespace oscar::app
