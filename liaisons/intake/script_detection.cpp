#include "liaisons/intake/script_detection.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/input/unpacking.hpp"
#include "parser/parser.hpp"

namespace oscar {
namespace {

/// Other programs' settings, such as `nsteps = 500`, parse too. A script cannot start so, unless it is
/// included.
bool starts_with_assignment(const Source& source, const Node& tree) {
    if (tree.children.empty()) return false;
    std::string_view rest = std::string_view(source.text).substr(tree.children[0].span.begin);
    take_word(rest);
    return take_word(rest) == "=";
}

/// A script under another name may have rows of numbers in it.
bool parses_as_script(const std::string& path, const FileKind& kind, bool is_included) {
    constexpr std::uint64_t largest_tried = 1 << 20;
    if (stamp_of(path).value_or(FileStamp()).size > largest_tried) return false;
    try {
        const std::shared_ptr<const Source> source = load_script(path);
        const Node tree = parse_script(source);
        if (!is_included && starts_with_assignment(*source, tree)) return false;
        // Each line of XML passes for a `<` directive.
        return kind.what.empty() || std::ranges::any_of(tree.children, [](const Node& statement) {
                   return statement.kind != Syntax::directive;
               });
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

bool is_script_file(const std::string& path) {
    if (lower_case(path).ends_with(".osc")) return true;
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (!kind) return without_packing(path) == path || !stamp_of(path);
    return kind->reader == script_reader || parses_as_script(path, *kind, false);
}

void refuse_non_script(const std::string& path) {
    if (lower_case(path).ends_with(".osc")) return;
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (kind && kind->reader != script_reader && !parses_as_script(path, *kind, true))
        throw kind->refusal(path, script_reader);
}

}  // namespace oscar
