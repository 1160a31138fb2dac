#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/text/xml_file.hpp"

namespace oscar::formats {
namespace {

constexpr std::uint64_t start_length = 1 << 12;
constexpr std::string_view closing_tag = "</VTKFile>";

bool is_closed(const DataFile& file) {
    constexpr std::uint64_t tail = 256;
    return file.read(file.size() - std::min(file.size(), tail), tail).find(closing_tag) != std::string::npos;
}

/// Follows multi-block and partitioned files down to those that hold the meshes.
class StepBuilder {
public:
    void add(const DataFile& file, const std::string& name, int depth = 0) {
        constexpr int max_depth = 8;
        constexpr std::size_t max_files = 1'000'000;
        if (depth > max_depth) throw Error("these files name each other in a circle").in_file(file.path);
        if (depth > 0 && ++files_named_ > max_files)
            throw Error("a step may be in a million files at most").in_file(file.path);
        const std::string start = file.read(0, 1 << 16);
        const std::string type = vtk_file_type(start);
        const bool is_pieces = type.size() > 1 && type[0] == 'P' && type[1] < 'a';
        if (start.starts_with("\x89HDF")) {
            step.parts.push_back({.path = file.path,
                                  .context = tagged_context(MeshFormatTag::vtkhdf, "0 " + name),
                                  .companions = {Companion::whole(file)}});
        } else if ((is_pieces || type.starts_with("vtk")) && is_closed(file)) {
            watched.push_back(file.path);
            const XmlFile xml(file, closing_tag);
            const pugi::xml_node list = xml.document.child("VTKFile").child(type.c_str());
            if (type == "PImageData" || type == "PRectilinearGrid" || type == "PStructuredGrid")
                return add_grid(xml, list, file, name);
            add_children(xml, list, file.path, name, is_pieces, depth);
        } else {
            const bool is_legacy = is_vtk_legacy(start) || (type.empty() && file.extension() == ".vtk");
            step.parts.push_back(Extent::whole(file));
            if (is_legacy && file.size() > INT32_MAX)
                throw Error("a legacy VTK file may have 2 GB at most")
                    .in_file(file.path)
                    .hint("save it as .vtu or VTKHDF");
            step.parts.back().context =
                tagged_context(is_legacy ? MeshFormatTag::vtk_legacy : MeshFormatTag::vtk_xml,
                               fmt::format("{} {}", step.parts.size() - 1, name));
            if (is_legacy || !is_closed(file)) step.trial_read = Step::TrialRead::unfinished;
        }
    }

    Step step;
    std::vector<std::string> watched;

private:
    /// The pieces of a grid are read together, since they make one grid again.
    void add_grid(const XmlFile& xml, const pugi::xml_node& list, const DataFile& file,
                  const std::string& name) {
        Extent whole = Extent::whole(file);
        whole.context = tagged_context(MeshFormatTag::vtk_xml, fmt::format("{} {}", step.parts.size(), name));
        for (const pugi::xml_node& piece : list.children("Piece")) {
            const std::string source = piece.attribute("Source").value();
            if (source.empty()) continue;
            try {
                const DataFile own(resolve_relative_path(file.path, source), true);
                whole.companions.push_back(Companion::whole(own, piece.attribute("Extent").value()));
                if (!is_closed(own)) step.trial_read = Step::TrialRead::unfinished;
            } catch (Error& error) {
                error.locate_if_unknown(xml.locate(piece));
                throw;
            }
        }
        if (!whole.companions.empty()) step.parts.push_back(std::move(whole));
    }

    void add_children(const XmlFile& xml, const pugi::xml_node& parent, const std::string& path,
                      const std::string& name, bool is_pieces, int depth) {
        constexpr int max_depth = 100;
        for (const pugi::xml_node& child : parent.children()) {
            const std::string_view tag = child.name();
            std::string own = is_pieces ? name : child.attribute("name").value();
            if (own.empty() && !is_pieces) own = fmt::format("block {}", step.parts.size());
            const std::string source = child.attribute(is_pieces ? "Source" : "file").value();
            if (source.empty() && depth < max_depth) add_children(xml, child, path, own, false, depth + 1);
            if (source.empty()) continue;
            const bool is_piece =
                std::string_view(parent.name()) == "Piece" || std::string_view(parent.name()) == "Partitions";
            try {
                add(DataFile(resolve_relative_path(path, source), true),
                    is_piece && tag == "DataSet" ? name : own, depth + 1);
            } catch (Error& error) {
                error.locate_if_unknown(xml.locate(child));
                throw;
            }
        }
    }

    std::size_t files_named_ = 0;
};

/// A `TimeValue` or `TIME` that is named near the file's start or its end.
std::optional<double> time_stated_in(const DataFile& file) {
    constexpr std::uint64_t search_length = 1 << 16;
    const std::string start = file.read(0, search_length);
    const bool is_legacy = is_vtk_legacy(start);
    const auto names_time = [&](const std::string& text) {
        return text.find("TimeValue") != std::string::npos ||
               text.find(is_legacy ? "\nTIME " : "TIME") != std::string::npos;
    };
    if (!names_time(start) &&
        !names_time(file.read(file.size() - std::min(file.size(), search_length), search_length)))
        return std::nullopt;
    const auto time_in = [&](std::string_view bytes) -> std::optional<double> {
        try {
            const std::optional<double> time = is_legacy ? time_in_vtk_legacy(bytes) : time_in_vtk_xml(bytes);
            return time && std::isfinite(*time) ? time : std::nullopt;
        } catch (const Error&) {
            return std::nullopt;  // damage is reported when the step is read
        }
    };
    const std::optional<double> time = time_in(start);
    return time || start.size() < search_length ? time : time_in(file.map_all().view);
}

struct Entry {
    std::optional<double> time;
    std::string file;
    std::string part;  ///< Distinguishes it from other entries with the same time.
    std::string name;
};

std::vector<Entry> entries_of_pvd(const XmlFile& xml) {
    std::vector<Entry> entries;
    for (const pugi::xml_node& node : xml.document.child("VTKFile").child("Collection").children("DataSet")) {
        const std::string_view word = trimmed(node.attribute("timestep").as_string("0"));
        const double time = word.empty() ? 0 : parse_number(word).value_or(NAN);
        if (!std::isfinite(time)) throw not_a_number(word).at(xml.locate(node));
        const std::string name = node.attribute("name").value();
        const std::string part = node.attribute("part").as_string("0");

        entries.push_back({time, node.attribute("file").value(),
                           fmt::format("{}/{}/{}", node.attribute("group").value(), part, name),
                           name.empty() ? "part " + part : name});
    }
    return entries;
}

std::vector<Entry> entries_of_series(const DataFile& file) {
    std::vector<Entry> entries;
    try {
        const auto series = nlohmann::json::parse(file.read_all(), nullptr, true, true);
        for (const nlohmann::json& entry : series.at("files"))
            entries.push_back(
                {entry.contains("time") ? std::optional(entry["time"].get<double>()) : std::nullopt,
                 entry.at("name").get<std::string>()});
    } catch (const nlohmann::json::exception& failure) {
        const std::string_view what = failure.what();
        throw Error("this series is damaged: " + std::string(what.substr(what.find(' ') + 1)))
            .in_file(file.path);
    }
    return entries;
}

}  // namespace

std::string vtk_file_type(std::string_view start) {
    constexpr std::size_t max_preamble_length = 1 << 16;
    start = start.substr(0, max_preamble_length);
    start.remove_prefix(std::min(start.find("<VTKFile"), start.size()));
    start = start.substr(0, start.find('>'));
    for (std::size_t at = start.find("type"); at != std::string_view::npos; at = start.find("type", at + 1)) {
        const std::size_t quote = start.find_first_of("\"'", at);
        if (!is_blank(start[at - 1]) || quote == std::string_view::npos) continue;  // as in header_type
        return std::string(start.substr(quote + 1, start.find(start[quote], quote + 1) - quote - 1));
    }
    return "";
}

bool is_vtk_legacy(std::string_view start) {
    return lower_case(start.substr(0, 30)).find("# vtk datafile") != std::string::npos;
}

ScannerPtr scan_vtk_file(const DataFile& file) {
    StepBuilder builder;
    builder.add(file, "");
    builder.step.time = time_stated_in(file);
    if (builder.step.parts.empty()) throw Error("this file names no mesh").in_file(file.path);
    const Extent& first = builder.step.parts[0];
    if (const std::string& piece = first.companions.empty() ? first.path : first.companions[0].path;
        !builder.step.time && piece != file.path)
        builder.step.time = time_stated_in(DataFile(piece, true));
    ScannerPtr scanner = make_list_scanner(
        is_vtk_legacy(file.read(0, start_length)) ? "legacy VTK" : "VTK XML", {std::move(builder.step)});
    scanner->watched = std::move(builder.watched);
    return scanner;
}

ScannerPtr scan_vtk_series(const DataFile& file) {
    std::optional<XmlFile> xml;
    if (file.read(0, start_length).find('{') > file.read(0, start_length).find('<'))
        xml.emplace(file, closing_tag);
    const std::vector<Entry> entries = xml ? entries_of_pvd(*xml) : entries_of_series(file);

    // Entries of one time are parts of one step, until a part comes again.
    struct OpenStep {
        std::size_t index;
        std::set<std::string> parts;
    };
    std::map<std::optional<double>, OpenStep> by_time;
    std::vector<StepBuilder> builders;
    for (const Entry& entry : entries) {
        const auto open = by_time.find(entry.time);
        if (open == by_time.end() || !open->second.parts.insert(entry.part).second) {
            by_time[entry.time] = {builders.size(), {entry.part}};
            builders.emplace_back().step.time = entry.time;
        }
        try {
            if (entry.file.empty()) throw Error("this entry names no file");
            const DataFile own(resolve_relative_path(file.path, entry.file), true);
            StepBuilder& builder = builders[by_time[entry.time].index];
            builder.add(own, entry.name);
            if (!entry.time) builder.step.time = time_stated_in(own);
        } catch (Error& error) {
            if (error.location.known()) throw;
            error.location =
                xml ? xml->locate(*std::next(
                          xml->document.child("VTKFile").child("Collection").children("DataSet").begin(),
                          &entry - entries.data()))
                    : Location{.file = file.path};
            throw;
        }
    }
    std::vector<Step> steps;
    std::vector<std::string> watched;
    for (StepBuilder& builder : builders) {
        if (!builder.step.parts.empty()) steps.push_back(std::move(builder.step));
        watched.insert(watched.end(), builder.watched.begin(), builder.watched.end());
    }
    // A solver that is still running has not closed its list, and may not have listed every part of its last
    // step.
    const bool is_truncated = xml && xml->is_truncated;
    if (is_truncated && !steps.empty() &&
        (steps.size() == 1 || steps.back().parts.size() < steps[steps.size() - 2].parts.size()))
        steps.pop_back();
    // With no time repeated there was no restart, and the entries are merely out of order.
    if (by_time.size() == builders.size())
        std::sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) { return a.time < b.time; });
    ScannerPtr scanner = make_list_scanner(xml ? "VTK collection" : "VTK series", std::move(steps));
    scanner->watched = std::move(watched);
    if (is_truncated) scanner->truncated_at = xml->end();
    return scanner;
}

}  // namespace oscar::formats
