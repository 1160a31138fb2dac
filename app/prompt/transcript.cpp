#include "app/prompt/transcript.hpp"

#include <filesystem>

#include "base/text.hpp"

namespace oscar::app {

namespace fs = std::filesystem;

void Transcript::note_file(const SourceSpan& literal, const std::string& path) {
    if (literal.source) files_[{literal.source.get(), literal.bytes.begin}] = {literal, path};
    has_computed_file_name_ = has_computed_file_name_ || !literal.source || literal.source->literal.source;
}

std::string Transcript::text_of(const Entry& entry, const std::string& folder) const {
    const Source* source = entry.source.get();
    std::string text = entry.before;
    std::uint32_t at = entry.span.begin;
    const bool has_moved =
        fs::weakly_canonical(fs::absolute(source->name).parent_path()) != fs::weakly_canonical(folder);
    for (auto file = files_.lower_bound({source, at});
         has_moved && file != files_.lower_bound({source, entry.span.end}); ++file) {
        const auto& [literal, path] = file->second;
        if (fs::path(path).is_absolute() && literal.spelling().find(path) != std::string::npos) continue;
        text += source->text.substr(at, literal.bytes.begin - at);
        text += (is_blank(text.back()) || text.back() == '(' ? "" : " ") +
                quote(fs::proximate(path, folder).string());
        at = literal.bytes.end;
    }
    text += source->text.substr(at, entry.span.end - at) + entry.after;
    return text.ends_with('\n') ? text : text + "\n";
}

std::string Transcript::as_script(const std::string& path) const {
    std::string script;
    for (const Entry& entry : entries) {
        if (entry.superseded_by != 0) continue;
        std::string text;
        for (const std::string& name : entry.replaced) text += name + " retire!;\n";
        text += text_of(entry, fs::absolute(path).parent_path());
        for (std::string_view rest = text; !rest.empty();)
            script += (entry.has_failed ? "-- " : "") + std::string(take_line(rest)) + "\n";
    }
    return script;
}

}  // namespace oscar::app
