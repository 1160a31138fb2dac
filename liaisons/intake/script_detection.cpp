#include "liaisons/intake/script_detection.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/input/decompression.hpp"
#include "parser/parser.hpp"

namespace oscar::liaisons {
namespace {

/// Other programs' settings, such as `nsteps = 500`, parse too. A script cannot start so, unless it is
/// included.
bool starts_with_assignment(const Source& source, const parser::Node& tree) {
    if (tree.children.empty()) return false;
    std::string_view rest = std::string_view(source.text).substr(tree.children[0].span.begin);
    take_word(rest);
    return take_word(rest) == "=";
}

/// A script under another name may have rows of numbers in it.
bool parses_as_script(const std::string& path, const formats::FileKind& kind, bool is_included) {
    constexpr std::uint64_t max_parsed_bytes = 1 << 20;
    if (stamp_of(path).value_or(FileStamp()).size > max_parsed_bytes) return false;
    try {
        const std::shared_ptr<const Source> source = parser::load_script(path);
        const parser::Node tree = parser::parse_script(source);
        if (!is_included && starts_with_assignment(*source, tree)) return false;
        // Each line of XML passes for a `<` directive.
        return kind.what.empty() || std::ranges::any_of(tree.children, [](const parser::Node& statement) {
                   return statement.kind != parser::Syntax::directive;
               });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

bool is_script_file(const std::string& path) {
    if (lower_case(path).ends_with(".osc")) return true;
    const std::optional<formats::FileKind> kind = formats::FileKind::if_readable(path);
    if (!kind) return formats::without_compression_suffix(path) == path || !stamp_of(path);
    return kind->reader == formats::script_reader || parses_as_script(path, *kind, false);
}

void refuse_non_script(const std::string& path) {
    if (lower_case(path).ends_with(".osc")) return;
    const std::optional<formats::FileKind> kind = formats::FileKind::if_readable(path);
    if (kind && kind->reader != formats::script_reader && !parses_as_script(path, *kind, true))
        throw kind->refusal(path, formats::script_reader);
}

}  // namespace oscar::liaisons
