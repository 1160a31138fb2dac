#include <algorithm>
#include <filesystem>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"

namespace oscar {
namespace {

namespace fs = std::filesystem;

/// Sorted, and none where the folder is missing.
std::vector<fs::path> entries_of(const fs::path& folder) {
    std::error_code missing;
    std::vector<fs::path> paths(fs::directory_iterator(folder.empty() ? "." : folder, missing), {});
    for (fs::path& path : paths) path = folder / path.filename();
    std::sort(paths.begin(), paths.end());
    return paths;
}

std::map<double, std::string> times_in(const fs::path& folder) {
    std::map<double, std::string> times;
    for (const fs::path& path : entries_of(folder)) {
        const std::optional<double> time = parse_number(path.filename().string());
        if (time && std::isfinite(*time) && fs::is_directory(path)) times[*time] = path.filename();
    }
    return times;
}

void add_files(const fs::path& folder, const std::string& role, std::map<std::string, Companion>& files,
               std::vector<std::string>& watched) {
    if (fs::is_directory(folder)) watched.push_back(folder);
    for (const fs::path& path : entries_of(folder)) {
        const std::string name = role + path.filename().string();
        if (fs::is_regular_file(path)) files[name] = Companion::whole(DataFile(path, true), name);
    }
}

/// Its neighbours' boundaries name a processor whose folder is gone.
void check_last_processor(const fs::path& root, std::size_t count, const std::string& control_dict) {
    for (std::size_t i = 0; i < count; ++i) {
        std::string path = root / ("processor" + std::to_string(i)) / "constant/polyMesh/boundary";
        if (!fs::exists(path)) path += ".gz";
        const std::string text = fs::exists(path) ? DataFile(path, true).read_all() : "";
        for (std::string_view rest = text; !rest.empty();) {
            if (take_word(rest) != "neighbProcNo") continue;
            const std::string_view word = take_word(rest);
            if (parse_number(word.substr(0, word.find(';'))).value_or(0) >= static_cast<double>(count))
                throw Error("this case is decomposed, and its `processor" + std::to_string(count) +
                            "` is missing")
                    .in_file(control_dict);
        }
    }
}

}  // namespace

ScannerPtr scan_foam(const DataFile& control_dict) {
    const fs::path root = (fs::path(control_dict.path).parent_path() / "..").lexically_normal();
    std::vector<std::string> watched{root};
    // The processors' results count if they go further than any that have been put together.
    std::vector<std::string> pieces{""};
    if (times_in(root / "processor0").size() > times_in(root).size() ||
        (fs::exists(root / "processor0") && !fs::exists(root / "constant/polyMesh"))) {
        pieces.clear();
        while (fs::is_directory(root / ("processor" + std::to_string(pieces.size()))))
            pieces.push_back("processor" + std::to_string(pieces.size()) + "/");
    }
    std::vector<Remark> remarks;
    for (const fs::path& path : entries_of(root)) {
        if (path.filename().string().starts_with("processors") &&
            times_in(path).size() > times_in(root).size())
            remarks.push_back(
                {"collated results are not read; run reconstructPar to see them", control_dict.path});
    }

    std::map<double, std::string> times = times_in(root / pieces[0]);
    if (!pieces[0].empty()) check_last_processor(root, pieces.size(), control_dict.path);
    for (const std::string& piece : pieces) {
        const std::map<double, std::string> own = times_in(root / piece);
        const std::size_t lacking =
            std::erase_if(times, [&](const auto& time) { return !own.contains(time.first); });
        if (lacking > 0)
            remarks.push_back({"`" + piece + "` lacks " + counted(lacking, "step") +
                                   " that others have, which cannot be shown",
                               control_dict.path});
    }
    if (times.empty()) times[0] = "constant";
    std::vector<Step> steps;
    steps.reserve(times.size());
    for (const auto& [time, name] : times)
        steps.push_back(
            {.time = time, .doubt = steps.empty() ? Step::Doubt::initial : Step::Doubt::unfinished});
    for (const std::string& piece : pieces) {
        watched.push_back(root / piece);
        std::map<std::string, Companion> mesh;
        add_files(root / piece / "constant/polyMesh", "polyMesh/", mesh, watched);
        auto step = steps.begin();
        for (const auto& [time, name] : times) {
            add_files(root / piece / name / "polyMesh", "polyMesh/", mesh, watched);
            if (mesh.empty())
                throw Error("this case has no mesh in `constant/polyMesh`")
                    .in_file(control_dict.path)
                    .hint("run blockMesh, or whatever makes it");
            std::map<std::string, Companion> files = mesh;
            add_files(root / piece / name, "", files, watched);
            Extent part{.path = control_dict.path, .context = marked(MeshMark::foam, piece + name)};
            for (auto& [role, file] : files) part.companions.push_back(std::move(file));
            (step++)->parts.push_back(std::move(part));
        }
    }
    ScannerPtr scanner =
        scanner_of(pieces[0].empty() ? "OpenFOAM" : "OpenFOAM, decomposed", std::move(steps));
    scanner->time_unit.push_back('s');
    scanner->watched = std::move(watched);
    scanner->remarks = std::move(remarks);
    return scanner;
}

}  // namespace oscar
