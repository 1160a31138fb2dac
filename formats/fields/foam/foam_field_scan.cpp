#include "formats/fields/foam/foam_field_scan.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "base/text.hpp"
#include "formats/fields/foam/foam_tokenizer.hpp"
#include "geometry/meshes/join_meshes.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;

/// How many bytes of a file are searched for includes. Only hand-written files have any.
constexpr std::uint64_t include_search_length = 1 << 16;

/// The `class` in the header that `start` holds. Empty if it states none.
std::string class_at(std::string_view start) {
    constexpr std::size_t header_search_length = 4000;
    const std::size_t header = std::min(start.find("FoamFile"), start.size());
    for (const std::string& word : words_after(start.substr(header, header_search_length), {"class"})) {
        if (word != "decomposedBlockData") return word;
    }
    return "";
}

std::vector<std::string> includes_in(std::string_view text) {
    if (text.find("include") == std::string_view::npos) return {};
    return words_after(text, {"#include", "#includeIfPresent", "#sinclude"});
}

Companion companion_of_field(const std::string& path, const FoamRole& role, const std::string& name) {
    // The field of the parts' names has that name.
    const std::string field = name == geometry::part_field ? name + "_in_file" : as_utf8(name);
    return {.path = path,
            .length = stored_size(path),
            .role = to_bytes(role),
            .field = field,
            .is_as_stored = true};
}

/// Looks at the files of one folder.
class FieldFinder {
public:
    FieldFinder(const fs::path& root, bool is_initial) : root_(root), is_initial_(is_initial) {}

    /// A solver writes a field alike for all processors. So where `first` has seen it, its size will do.
    void add(const FoamResults& results, const FieldFinder* first) {
        FoamRole role = results.role;
        role.kind = FoamRole::Kind::field;
        for (const auto& [name, path] : *results.files) {
            role.name = name;
            const bool is_alike = first != nullptr && !is_initial_;
            if (is_alike && first->found.surface_fields.contains(as_utf8(name))) continue;
            if (is_alike && first->plain_.contains(name)) {
                found.companions.push_back(companion_of_field(path, role, name));
            } else {
                look_into(DataFile(path, true), role);
            }
        }
    }

    FoundFoamFields found;

private:
    void look_into(const DataFile& file, const FoamRole& role) {
        const std::string start = file.read(0, include_search_length);
        const std::string kind = class_at(start);
        // A truncated file is passed on for the reader to report. Time 0 is hand-written, and may hold
        // anything.
        const bool is_truncated = kind.empty() && !is_initial_ && start.size() < 2000 &&
                                  (std::string_view("/*").starts_with(start.substr(0, 2)) ||
                                   std::string_view("FoamFile").starts_with(start.substr(0, 8)));
        if (!is_truncated && foam_class_named(kind).width == 0) {
            if (kind.find("Field") != std::string::npos) found.surface_fields.insert(as_utf8(role.name));
            return;
        }
        found.companions.push_back(companion_of_field(file.path, role, role.name));
        const std::vector<std::string> includes = includes_in(start);
        if (!is_truncated && includes.empty()) plain_.insert(role.name);
        std::set<std::string> seen;
        add_includes(role.name, file.path, includes, seen);
    }

    void add_includes(const std::string& field, const std::string& including,
                      const std::vector<std::string>& names, std::set<std::string>& seen) {
        for (const std::string& name : names) {
            const std::string path = included_by_foam(root_, including, name);
            std::error_code unknown;
            if (fs::is_directory(fs::path(path).parent_path(), unknown))
                found.included_folders.insert(fs::path(path).parent_path());
            if (!fs::is_regular_file(path, unknown) || seen.size() > 100 || !seen.insert(path).second)
                continue;
            const DataFile file(path, true);
            found.companions.push_back(companion_of_field(path, {FoamRole::Kind::included}, field));
            add_includes(field, path, includes_in(file.read(0, include_search_length)), seen);
        }
    }

    const fs::path& root_;
    bool is_initial_;
    std::set<std::string> plain_;  ///< The fields that include nothing.
};

}  // namespace

std::uint64_t stored_size(const std::string& path) {
    std::error_code unknown;
    const std::uint64_t size = fs::file_size(path, unknown);
    return unknown ? 0 : size;
}

FoundFoamFields find_foam_fields(const fs::path& root, const std::vector<FoamResults>& results,
                                 bool is_initial) {
    FieldFinder first(root, is_initial);
    first.add(results.at(0), nullptr);
    std::vector<FieldFinder> others(results.size() - 1, FieldFinder(root, is_initial));
    for_each_index(others.size(), [&](std::size_t i) { others[i].add(results[i + 1], &first); });
    FoundFoamFields all = std::move(first.found);
    for (FieldFinder& other : others) {
        std::ranges::move(other.found.companions, std::back_inserter(all.companions));
        all.surface_fields.merge(other.found.surface_fields);
        all.included_folders.merge(other.found.included_folders);
    }
    return all;
}

std::vector<std::string> words_after(std::string_view text, std::initializer_list<std::string_view> keys) {
    std::vector<std::string> words;
    for (const std::string_view key : keys) {
        for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
            std::string_view rest = text.substr(at + key.size());
            if (rest.empty() || !(is_blank(rest[0]) || rest[0] == '"')) continue;
            const std::string_view word = take_word(rest);
            if (!rest.empty()) words.push_back(without_foam_quotes(word.substr(0, word.find(';'))));
        }
    }
    return words;
}

}  // namespace oscar::formats
