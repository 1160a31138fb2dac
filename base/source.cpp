#include "base/source.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace oscar::inline base {
namespace {

/// Where byte `offset` of a string's value stands in the literal, whose escapes are two bytes long.
std::uint32_t offset_in_literal(const SourceSpan& literal, std::uint32_t offset) {
    const std::string& text = literal.source->text;
    const bool has_escapes = text[literal.bytes.begin] == '"';
    std::uint32_t at = literal.bytes.begin + 1;
    for (; offset > 0 && at + 1 < literal.bytes.end; --offset) {
        const bool escape = has_escapes && text[at] == '\\' && unescaped(text[at + 1]) != 0;
        at += escape || (text[at] == '\r' && text[at + 1] == '\n') ? 2 : 1;
    }
    return at;
}

}  // namespace

std::string Location::label() const {
    std::string text = file;
    if (line > 0) text += ":" + std::to_string(line);
    if (line > 0 && column > 0) text += ":" + std::to_string(column);
    return text;
}

Location SourceSpan::locate() const {
    if (!source) return {};
    if (const SourceSpan& literal = source->literal; literal.source) {
        const Span outer{offset_in_literal(literal, bytes.begin), offset_in_literal(literal, bytes.end)};
        return SourceSpan{literal.source, outer}.locate();
    }
    const std::string_view text = source->text;
    const std::string_view before = text.substr(0, bytes.begin);
    const std::size_t line_begin = before.rfind('\n') + 1;  // npos + 1 is 0
    const std::size_t line_end = std::min(text.find_first_of("\r\n", before.size()), text.size());
    const std::size_t marked = std::clamp<std::size_t>(bytes.end, before.size(), line_end) - before.size();
    return {.file = source->name,
            .line = static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')) +
                    source->first_line,
            .column = count_characters(before.substr(line_begin)) + 1,
            .width = count_characters(text.substr(before.size(), marked)),
            .excerpt = std::string(text.substr(line_begin, line_end - line_begin))};
}

std::uint64_t SourceSpan::client() const {
    if (!source || source->client != 0) return source ? source->client : 0;
    return (source->literal.source ? source->literal : source->included_from).client();
}

std::string SourceSpan::spelling() const {
    return source ? source->text.substr(bytes.begin, bytes.end - bytes.begin) : "";
}

std::string SourceSpan::resolve(const std::string& path) const {
    if (!source) return path;
    if (source->literal.source) return source->literal.resolve(path);
    if (source->is_computed) return source->included_from.resolve(path);
    return std::filesystem::path(source->name).parent_path() / path;
}

}  // namespace oscar::inline base
