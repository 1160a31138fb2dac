#include "liaisons/fields/pvd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/vtk_xml.hpp"

namespace oscar {
namespace {

Location locate(const std::shared_ptr<const Source>& source, std::ptrdiff_t offset) {
    const auto at =
        static_cast<std::uint32_t>(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(source->text)));
    return Place{source, {at, at}}.locate();
}

Extent extent_of(const pugi::xml_node& entry, const std::string& collection) {
    std::string name = entry.attribute("file").value();
    if (name.empty()) throw Error("this entry names no file");
    std::replace(name.begin(), name.end(), '\\', '/');  // as written on Windows
    return Extent::whole(DataFile(std::filesystem::path(collection).parent_path() / name, true));
}

double time_of(const pugi::xml_node& entry) {
    const std::string_view word = trimmed(entry.attribute("timestep").as_string("0"));
    const double time = word.empty() ? 0 : parse_number(word).value_or(NAN);
    if (!std::isfinite(time)) throw not_a_number(word);
    return time;
}

/// A solver that is still running, or was killed, leaves its last file cut short.
std::optional<Remark> drop_unfinished_step(std::vector<Step>& steps) {
    constexpr std::uint64_t tail = 256;
    for (const Extent& part : steps.back().parts) {
        const std::string end =
            DataFile(part.path, true).read(part.length - std::min(part.length, tail), tail);
        if (end.find("</VTKFile>") != std::string::npos) continue;
        Remark remark{"this file is cut short, so the last step is left out", part.path};
        steps.pop_back();
        return remark;
    }
    return std::nullopt;
}

Geometry read_part(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    return OSCAR_LATE("vtk_files", read_vtk_xml)(extent, bytes, wanted);
}

ScannerPtr scan(const DataFile& file) {
    constexpr std::uint64_t start_length = 1 << 16;
    if (vtk_file_type(file.read(0, start_length)) != "Collection")
        return scanner_of("VTK XML", {{.parts = {Extent::whole(file)}}});

    const auto source = std::make_shared<const Source>(Source{file.path, decode_text(file.read_all())});
    pugi::xml_document document;
    const auto result = document.load_buffer(source->text.data(), source->text.size(), pugi::parse_default,
                                             pugi::encoding_utf8);
    if (!result)
        throw Error(fmt::format("this XML is damaged: {}", lower_case(result.description())))
            .at(locate(source, result.offset));

    // Entries of one time are parts of one step, until a part comes again.
    struct OpenStep {
        std::size_t index;
        std::set<std::string> parts;
    };
    std::map<double, OpenStep> by_time;
    std::vector<Step> steps;
    for (const pugi::xml_node& entry : document.child("VTKFile").child("Collection").children("DataSet")) {
        try {
            const double time = time_of(entry);
            const std::string part =
                fmt::format("{}/{}/{}", entry.attribute("group").value(), entry.attribute("part").value(),
                            entry.attribute("name").value());
            const auto open = by_time.find(time);
            if (open == by_time.end() || !open->second.parts.insert(part).second) {
                by_time[time] = {steps.size(), {part}};
                steps.push_back({time});
            }
            steps[by_time[time].index].parts.push_back(extent_of(entry, file.path));
        } catch (Error& error) {
            error.location = locate(source, entry.offset_debug());
            throw;
        }
    }
    // With no time repeated there was no restart, and the entries are merely out of order.
    if (by_time.size() == steps.size()) {
        std::sort(steps.begin(), steps.end(), [](const Step& a, const Step& b) { return a.time < b.time; });
    }
    const std::optional<Remark> remark = steps.size() > 1 ? drop_unfinished_step(steps) : std::nullopt;
    ScannerPtr scanner = scanner_of("VTK collection", std::move(steps));
    if (remark) scanner->remarks.push_back(*remark);
    return scanner;
}

}  // namespace

std::string vtk_file_type(std::string_view start) {
    constexpr std::size_t longest_preamble = 1 << 16;
    start = start.substr(0, longest_preamble);
    start.remove_prefix(std::min(start.find("<VTKFile"), start.size()));
    start = start.substr(0, start.find('>'));
    for (std::size_t at = start.find("type"); at != std::string_view::npos; at = start.find("type", at + 1)) {
        const std::size_t quote = start.find_first_of("\"'", at);
        if (!is_blank(start[at - 1]) || quote == std::string_view::npos) continue;  // as in header_type
        return std::string(start.substr(quote + 1, start.find(start[quote], quote + 1) - quote - 1));
    }
    return "";
}

const Format pvd_format{"pvd", true, scan, read_part};

}  // namespace oscar
