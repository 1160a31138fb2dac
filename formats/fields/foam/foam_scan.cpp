#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/foam/foam_case.hpp"
#include "formats/fields/foam/foam_tokenizer.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;
using FoamTimes = std::map<double, std::string>;
/// File paths by name, without any `.gz`.
using FoamFiles = std::map<std::string, std::string>;

FoamTimes times_in(const fs::path& folder) {
    FoamTimes times;
    for (const fs::path& path : sorted_entries_of(folder)) {
        const std::optional<double> time = parse_number(path.filename().string());
        if (time && std::isfinite(*time) && fs::is_directory(path)) times[*time] = path.filename();
    }
    return times;
}

/// The word that follows each occurrence of these keywords in the text.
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

/// The `class` in the header that `start` holds. Empty if it states none.
std::string class_at(std::string_view start) {
    constexpr std::size_t header_search_length = 4000;
    const std::size_t header = std::min(start.find("FoamFile"), start.size());
    for (const std::string& word : words_after(start.substr(header, header_search_length), {"class"})) {
        if (word != "decomposedBlockData") return word;
    }
    return "";
}

class FoamScanner {
public:
    explicit FoamScanner(const std::string& path) : path_(path), root_(folder_of_foam_case(path)) {}

    ScannerPtr scan() {
        find_folders();
        choose_times();
        choose_regions();
        std::vector<Step> steps;
        for (const auto& [time, is_decomposed] : is_decomposed_at_) {
            Extent extent{.path = path_,
                          .context = tagged_context(MeshFormatTag::foam, time == 0 ? "0" : "")};
            for (const std::string& region : regions_) {
                for (const std::string& folder : is_decomposed ? processors_ : std::vector<std::string>{""})
                    add_files(extent, {.region = region, .folder = folder}, time);
            }
            steps.push_back(
                {.time = time,
                 .parts = {std::move(extent)},
                 .trial_read = steps.empty() ? Step::TrialRead::initial : Step::TrialRead::unfinished});
        }
        remark_on_omissions();
        ScannerPtr scanner = make_list_scanner(
            is_decomposed_at_.rbegin()->second ? "OpenFOAM, decomposed" : "OpenFOAM", std::move(steps));
        scanner->time_unit.push_back('s');
        scanner->watched.assign(watched_.begin(), watched_.end());
        scanner->remarks = std::move(remarks_);
        return scanner;
    }

private:
    std::vector<fs::path> listed(const fs::path& folder) {
        if (!fs::is_directory(folder)) return {};
        watched_.insert(folder);
        return sorted_entries_of(folder);
    }

    /// Lists a folder's files, without the backup copies that editors and users leave.
    const FoamFiles& files_in(const fs::path& folder) {
        const auto [files, is_new] = listings_.try_emplace(folder);
        for (const fs::path& path : is_new ? listed(folder) : std::vector<fs::path>()) {
            const fs::path name = path.extension() == ".gz" ? path.stem() : path.filename();
            const std::string end = lower_case(name.extension().string());
            const bool is_copy =
                name.string().ends_with('~') || name.string().starts_with('.') ||
                ((end == ".orig" || end == ".org" || end == ".bak" || end == ".old" || end == ".save") &&
                 files->second.contains(name.stem()));
            if (!is_copy && fs::is_regular_file(path)) files->second.try_emplace(name, path);
        }
        return files->second;
    }

    void find_folders() {
        // Collated results are in `processors4`, or in `processors4_0-1` and its kin.
        std::map<std::string, std::vector<std::string>> layouts;
        for (const fs::path& path : listed(root_)) {
            const std::string name = path.filename();
            if (name.starts_with("processors") && fs::is_directory(path))
                layouts[name.substr(0, name.find('_'))].push_back(name);
        }
        for (std::size_t i = 0; fs::is_directory(root_ / fmt::format("processor{}", i)); ++i)
            layouts["processor"].push_back(fmt::format("processor{}", i));
        times_[""] = times_in(root_);
        const auto end_of = [&](const std::vector<std::string>& folders) {
            return folders.empty() || times_[folders[0]].empty() ? -infinity
                                                                 : times_[folders[0]].rbegin()->first;
        };
        for (const auto& [name, folders] : layouts) {
            for (const std::string& folder : folders) {
                watched_.insert(root_ / folder);
                times_[folder] = times_in(root_ / folder);
            }
            if (processors_.empty() || end_of(folders) > end_of(processors_)) processors_ = folders;
        }
        if (layouts.size() > 1)
            remarks_.push_back({fmt::format("this case is decomposed in several ways, and only `{}` and its "
                                            "kin are read",
                                            processors_[0]),
                                path_});
    }

    /// The names of a folder's result files at a time, including those of its regions.
    std::set<std::string> results_at(const std::string& folder, double time) {
        std::set<std::string> names;
        if (!times_[folder].contains(time)) return names;
        const fs::path base = root_ / folder / times_[folder][time];
        for (const auto& [name, path] : files_in(base)) names.insert(name);
        for (const std::string& region : regions_in(folder)) {
            for (const auto& [name, path] : region.empty() ? FoamFiles() : files_in(base / region))
                names.insert(fs::path(region) / name);
        }
        return names;
    }

    const std::vector<std::string>& regions_in(const std::string& folder) {
        const auto [regions, is_new] = regions_by_folder_.try_emplace(folder);
        for (const fs::path& path : is_new ? listed(root_ / folder / "constant") : std::vector<fs::path>()) {
            const bool is_default_region = path.filename() == "polyMesh";
            if (files_in(is_default_region ? path : path / "polyMesh").contains("faces"))
                regions->second.push_back(is_default_region ? "" : path.filename().string());
        }
        return regions->second;
    }

    /// Uses the reconstructed case if it is complete. Otherwise each time comes from where it has most
    /// fields.
    void choose_times() {
        const FoamTimes& own = times_[""];
        const bool has_mesh = processors_.empty() || !regions_in("").empty();
        bool holds_all = has_mesh;
        for (const auto& [time, name] : processors_.empty() ? FoamTimes() : times_[processors_[0]]) {
            const std::set<std::string> whole = results_at("", time);
            const std::set<std::string> decomposed = results_at(processors_[0], time);
            const bool is_whole = has_mesh && own.contains(time) && std::ranges::includes(whole, decomposed);
            holds_all = holds_all && is_whole;
            is_decomposed_at_[time] = !is_whole || whole.size() == decomposed.size() || time == 0;
        }
        if (holds_all) is_decomposed_at_.clear();
        if (!holds_all) check_processors();
        // A lone time 0 may be for the mesh that the processors then refined.
        const bool is_a_run = holds_all || (has_mesh && !own.empty() && own.rbegin()->first != 0);
        for (const auto& [time, name] : is_a_run ? own : FoamTimes())
            is_decomposed_at_.try_emplace(time, false);
        if (is_decomposed_at_.empty()) is_decomposed_at_[0] = !holds_all;
    }

    void check_processors() {
        for (const std::string& folder : processors_) {
            const std::size_t lacking = std::erase_if(is_decomposed_at_, [&](const auto& time) {
                return time.second && !times_[folder].contains(time.first);
            });
            if (lacking > 0)
                remarks_.push_back({fmt::format("`{}/` lacks {} that others have, which cannot be shown",
                                                folder, counted(lacking, "step")),
                                    path_});
            if (folder.starts_with("processors")) continue;
            // Its neighbours' boundaries name a processor whose folder is gone.
            for (const std::string& region : regions_in(folder)) {
                const FoamFiles& mesh = files_in(root_ / folder / "constant" / region / "polyMesh");
                const std::string text =
                    mesh.contains("boundary") ? DataFile(mesh.at("boundary"), true).read_all() : "";
                for (const std::string& word : words_after(text, {"neighbProcNo"})) {
                    if (parse_number(word).value_or(0) >= static_cast<double>(processors_.size()))
                        throw Error(fmt::format("this case is decomposed, and its `processor{}` is missing",
                                                processors_.size()))
                            .in_file(path_);
                }
            }
        }
    }

    /// Chooses the regions that have results. The mesh from before a split has only initial conditions.
    void choose_regions() {
        const auto folder_for = [&](bool is_decomposed) { return is_decomposed ? processors_[0] : ""; };
        const std::vector<std::string> all = regions_in(folder_for(is_decomposed_at_.rbegin()->second));
        std::set<std::string> used;
        for (const auto& [time, is_decomposed] :
             all.size() > 1 ? is_decomposed_at_ : std::map<double, bool>()) {
            for (const fs::path name : results_at(folder_for(is_decomposed), time)) {
                if (name.has_parent_path() || (time != 0 && name != "cellToRegion"))
                    used.insert(name.parent_path());
            }
        }
        const bool has_default_region = std::ranges::count(all, "") > 0;
        for (const std::string& region : all) {
            if (used.empty() ? region.empty() || !has_default_region : used.contains(region)) {
                regions_.push_back(region);
            } else if (!region.empty()) {
                remarks_.push_back(
                    {fmt::format("the region `{}` has no results, and is not read", as_utf8(region)), path_,
                     0, false});
            }
        }
        if (regions_.empty()) regions_.emplace_back();
    }

    /// The latest version of each mesh file at `time`. Calls must come in ascending order of time.
    const FoamFiles& mesh_at(const FoamRole& role, double time) {
        const fs::path base = root_ / role.folder;
        const FoamTimes& times = times_[role.folder];
        const auto [found, is_new] =
            meshes_.try_emplace({role.folder, role.region}, FoamFiles(), times.begin());
        auto& [mesh, next] = found->second;
        if (is_new) mesh = files_in(base / "constant" / role.region / "polyMesh");
        for (; next != times.end() && next->first <= time; ++next) {
            for (const auto& [name, path] : files_in(base / next->second / role.region / "polyMesh"))
                mesh[name] = path;
        }
        return mesh;
    }

    void add_files(Extent& extent, FoamRole role, double time) {
        const FoamFiles& mesh = mesh_at(role, time);
        role.kind = FoamRole::Kind::mesh;
        for (const char* name : {"points", "faces", "owner", "neighbour", "boundary"}) {
            role.name = name;
            if (!mesh.contains(name))
                throw Error(
                    fmt::format("this case has no {} in `{}`", mesh.empty() ? "mesh" : '`' + role.name + '`',
                                (fs::path(role.folder) / "constant" / role.region / "polyMesh").string()))
                    .in_file(path_)
                    .hint("run blockMesh, or whatever makes it");
            const auto [size, is_new] = mesh_sizes_.try_emplace(mesh.at(name));
            if (is_new) size->second = DataFile(size->first, true).size();
            extent.companions.push_back({size->first, 0, size->second, to_bytes(role)});
        }
        if (!times_[role.folder].contains(time)) return;
        const fs::path folder = root_ / role.folder / times_[role.folder][time] / role.region;
        role.kind = FoamRole::Kind::field;
        for (const auto& [name, path] : files_in(folder)) {
            role.name = name;
            add_field(extent, role, DataFile(path, true), time);
        }
        for (const fs::path& cloud : listed(folder / "lagrangian"))
            clouds_.insert(as_utf8(cloud.filename().string()));
        for (const auto& [name, path] : files_in(folder / "finite-area"))
            surface_fields_.insert(as_utf8(name));
    }

    void add_field(Extent& extent, const FoamRole& role, const DataFile& file, double time) {
        const std::string start = file.read(0, include_search_length);
        const std::string kind = class_at(start);
        // A truncated file is passed on for the reader to report. Time 0 is hand-written, and may hold
        // anything.
        const bool is_truncated = kind.empty() && time != 0 && start.size() < 2000 &&
                                  (std::string_view("/*").starts_with(start.substr(0, 2)) ||
                                   std::string_view("FoamFile").starts_with(start.substr(0, 8)));
        if (is_truncated || foam_class_named(kind).width > 0) {
            extent.companions.push_back(Companion::whole(file, to_bytes(role)));
            std::set<std::string> seen;
            add_includes(extent, file.path, start, seen);
        } else if (kind.find("Field") != std::string::npos) {
            surface_fields_.insert(as_utf8(role.name));
        }
    }

    void add_includes(Extent& extent, const std::string& including, const std::string& text,
                      std::set<std::string>& seen) {
        for (const std::string& name : words_after(text, {"#include", "#includeIfPresent", "#sinclude"})) {
            const std::string path = included_by_foam(root_, including, name);
            std::error_code unknown;
            if (fs::is_directory(fs::path(path).parent_path(), unknown))
                watched_.insert(fs::path(path).parent_path());
            if (!fs::is_regular_file(path, unknown) || seen.size() > 100 || !seen.insert(path).second)
                continue;
            const DataFile file(path, true);
            extent.companions.push_back(Companion::whole(file, to_bytes(FoamRole{FoamRole::Kind::included})));
            add_includes(extent, path, file.read(0, include_search_length), seen);
        }
    }

    void remark_on_omissions() {
        if (!clouds_.empty())
            remarks_.push_back({"Lagrangian clouds are not read, so these are left out: " +
                                    joined({clouds_.begin(), clouds_.end()}),
                                path_});
        if (!surface_fields_.empty())
            remarks_.push_back({"surface and area fields are not read, so these are left out: " +
                                    joined({surface_fields_.begin(), surface_fields_.end()}),
                                path_, 0, false});
    }

    /// How many bytes of a file are searched for includes. Only hand-written files have any.
    static constexpr std::uint64_t include_search_length = 1 << 16;

    std::string path_;
    fs::path root_;
    std::vector<std::string> processors_;
    std::map<std::string, FoamTimes> times_;   ///< By folder, with "" for the case's own.
    std::map<double, bool> is_decomposed_at_;  ///< Whether each time comes from the processors.
    std::vector<std::string> regions_;
    std::map<std::string, std::vector<std::string>> regions_by_folder_;  ///< The regions of each folder.
    std::map<std::string, FoamFiles> listings_;
    std::map<std::pair<std::string, std::string>, std::pair<FoamFiles, FoamTimes::const_iterator>> meshes_;
    std::map<std::string, std::uint64_t> mesh_sizes_;
    std::set<std::string> watched_;
    std::set<std::string> clouds_;
    std::set<std::string> surface_fields_;
    std::vector<Remark> remarks_;
};

}  // namespace

ScannerPtr scan_foam(const DataFile& file) {
    return FoamScanner(file.path).scan();
}

}  // namespace oscar::formats
