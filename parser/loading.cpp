#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"

namespace oscar::parser {

std::shared_ptr<Source> load_script(const std::string& path) {
    const File file = File::open(path);
    if (file.size() > max_script_bytes) throw Error("a script may be 64 MB at most").in_file(path);
    return std::make_shared<Source>(Source{.name = path, .text = decode_text(file.read(0, file.size()))});
}

std::shared_ptr<Source> load_included(const std::string& path, const SourceSpan& directive,
                                      const IncludeCheck& check) {
    constexpr int max_include_depth = 32;
    if (path.empty()) throw Error("`<` needs the name of a file to include");
    int depth = 0;
    for (SourceSpan from = directive; from.source; from = SourceSpan(from.source->included_from)) {
        std::error_code missing;
        if (std::filesystem::equivalent(from.source->name, path, missing))
            throw Error(fmt::format("`{}` includes itself", path));
        if (++depth > max_include_depth)
            throw Error(fmt::format("includes are more than {} deep", max_include_depth));
    }
    if (check) check(path);
    std::shared_ptr<Source> source = load_script(path);
    source->included_from = directive;
    return source;
}

}  // namespace oscar::parser
