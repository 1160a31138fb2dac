#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/archive.hpp"
#include "base/for_each_index.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/foam/foam_field_scan.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;
using FoamTimes = std::map<double, std::string>;

FoamTimes times_in(const FoamListing& folder) {
    FoamTimes times;
    for (const std::string& name : folder.folders) {
        const std::optional<double> time = parse_number(name);
        if (time && std::isfinite(*time)) times[*time] = name;
    }
    return times;
}

/// Gives each companion the length of its whole file. Steps share most of them.
void measure_companions(std::vector<Step>& steps) {
    std::map<std::string_view, std::vector<Companion*>> by_path;
    for (Step& step : steps) {
        for (Companion& file : step.parts[0].companions) by_path[file.path].push_back(&file);
    }
    std::vector<const std::vector<Companion*>*> files;
    files.reserve(by_path.size());
    for (const auto& [path, uses] : by_path) files.push_back(&uses);
    for_each_index(files.size(), [&](std::size_t i) {
        const std::uint64_t size = stored_size(files[i]->front()->path);
        for (Companion* use : *files[i]) use->length = size;
    });
}

class FoamScanner {
public:
    explicit FoamScanner(const std::string& path)
        : path_(path), root_(folder_of_foam_case(path)), listings_(root_) {}

    ScannerPtr scan() {
        find_folders();
        choose_times();
        choose_regions();
        std::vector<Step> steps = list_steps();
        remark_on_omissions();
        ScannerPtr scanner = make_list_scanner(
            is_decomposed_at_.rbegin()->second ? "OpenFOAM, decomposed" : "OpenFOAM", std::move(steps));
        scanner->time_unit.push_back('s');
        for (const std::string& folder : listings_.paths()) watched_.insert(folder);
        scanner->watched.assign(watched_.begin(), watched_.end());
        scanner->remarks = std::move(remarks_);
        return scanner;
    }

private:
    void find_folders() {
        // Collated results are in `processors4`, or in `processors4_0-1` and its kin.
        std::map<std::string, std::vector<std::string>> layouts;
        const FoamListing& root = listings_.at({});
        for (const std::string& name : root.folders) {
            if (name.starts_with("processors")) layouts[name.substr(0, name.find('_'))].push_back(name);
        }
        for (std::size_t i = 0; root.folders.contains(fmt::format("processor{}", i)); ++i)
            layouts["processor"].push_back(fmt::format("processor{}", i));
        times_[""] = times_in(root);
        const auto end_of = [&](const std::vector<std::string>& folders) {
            return folders.empty() || times_[folders[0]].empty() ? -infinity
                                                                 : times_[folders[0]].rbegin()->first;
        };
        for (const auto& [name, folders] : layouts) {
            for (const std::string& folder : folders) times_[folder] = times_in(listings_.at({folder}));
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
        const std::string& base = times_[folder][time];
        for (const auto& [name, path] : listings_.at({folder, base}).files) names.insert(name);
        for (const std::string& region : regions_in(folder)) {
            for (const auto& [name, path] : listings_.at({folder, base, region}).files)
                names.insert(fs::path(region) / name);
        }
        return names;
    }

    const std::vector<std::string>& regions_in(const std::string& folder) {
        const auto [regions, is_new] = regions_by_folder_.try_emplace(folder);
        if (!is_new) return regions->second;
        for (const std::string& name : listings_.at({folder, "constant"}).folders) {
            const std::string region = name == "polyMesh" ? "" : name;
            if (listings_.at({folder, "constant", region, "polyMesh"}).files.contains("faces"))
                regions->second.push_back(region);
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
            for (const auto& [time, name] : times_[folder]) {
                if (!times_[""].contains(time)) is_decomposed_at_.try_emplace(time, true);
            }
        }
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
                const FoamFiles& mesh = listings_.at({folder, "constant", region, "polyMesh"}).files;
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
        const FoamTimes& times = times_[role.folder];
        const auto [found, is_new] =
            meshes_.try_emplace({role.folder, role.region}, FoamFiles(), times.begin());
        auto& [mesh, next] = found->second;
        if (is_new) mesh = listings_.at({role.folder, "constant", role.region, "polyMesh"}).files;
        for (; next != times.end() && next->first <= time; ++next) {
            for (const auto& [name, path] :
                 listings_.at({role.folder, next->second, role.region, "polyMesh"}).files)
                mesh[name] = path;
        }
        return mesh;
    }

    void add_mesh(Extent& extent, FoamRole role, double time) {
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
            extent.companions.push_back(
                {.path = mesh.at(name), .role = to_bytes(role), .is_as_stored = true});
        }
    }

    FoamResults list_results(const FoamRole& role, double time) {
        static const FoamFiles none;
        if (!times_[role.folder].contains(time)) return {role, &none};
        const auto listing = [&](const char* name) -> const FoamListing& {
            return listings_.at({role.folder, times_[role.folder][time], role.region, name});
        };
        for (const std::string& cloud : listing("lagrangian").folders) clouds_.insert(as_utf8(cloud));
        for (const auto& [name, path] : listing("finite-area").files) surface_fields_.insert(as_utf8(name));
        return {role, &listing("").files};
    }

    std::vector<std::string> folders_for(bool is_decomposed) const {
        return is_decomposed ? processors_ : std::vector<std::string>{""};
    }

    void list_times_ahead() {
        std::vector<FoamListings::Route> routes;
        for (const auto& [time, is_decomposed] : is_decomposed_at_) {
            for (const std::string& folder : folders_for(is_decomposed)) {
                if (times_[folder].contains(time)) routes.push_back({folder, times_[folder][time]});
            }
        }
        listings_.read_ahead(routes);
    }

    std::vector<Step> list_steps() {
        list_times_ahead();
        std::vector<Step> steps;
        std::vector<std::vector<FoamResults>> results;  // of each region of each step
        for (const auto& [time, is_decomposed] : is_decomposed_at_) {
            const auto trial_read = steps.empty() ? Step::TrialRead::initial : Step::TrialRead::unfinished;
            Extent& extent =
                steps.emplace_back(Step{.time = time, .trial_read = trial_read}).parts.emplace_back();
            extent = {.path = path_, .context = tagged_context(MeshFormatTag::foam, time == 0 ? "0" : "")};
            for (const std::string& region : regions_) {
                results.emplace_back();
                for (const std::string& folder : folders_for(is_decomposed)) {
                    add_mesh(extent, {.region = region, .folder = folder}, time);
                    results.back().push_back(list_results({.region = region, .folder = folder}, time));
                }
            }
        }
        measure_companions(steps);
        add_fields(steps, results);
        return steps;
    }

    void add_fields(std::vector<Step>& steps, const std::vector<std::vector<FoamResults>>& results) {
        std::vector<FoundFoamFields> found(results.size());
        for_each_index(found.size(), [&](std::size_t i) {
            found[i] = find_foam_fields(root_, results[i], steps[i / regions_.size()].time == 0);
        });
        for (std::size_t i = 0; i < found.size(); ++i) {
            const std::vector<Companion> fields = std::move(found[i].companions);
            std::vector<Companion>& all = steps[i / regions_.size()].parts[0].companions;
            all.insert(all.end(), fields.begin(), fields.end());
            surface_fields_.merge(found[i].surface_fields);
            watched_.merge(found[i].included_folders);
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

    std::string path_;
    fs::path root_;
    FoamListings listings_;
    std::vector<std::string> processors_;
    std::map<std::string, FoamTimes> times_;   ///< By folder, with "" for the case's own.
    std::map<double, bool> is_decomposed_at_;  ///< Whether each time comes from the processors.
    std::vector<std::string> regions_;
    std::map<std::string, std::vector<std::string>> regions_by_folder_;  ///< The regions of each folder.
    std::map<std::pair<std::string, std::string>, std::pair<FoamFiles, FoamTimes::const_iterator>> meshes_;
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
