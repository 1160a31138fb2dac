#include <algorithm>
#include <cmath>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/hdf/vtkhdf_step.hpp"
#include "formats/fields/vtk/file_arrays.hpp"

namespace oscar::formats {
namespace {

const std::string vtkhdf_root = "/VTKHDF/";

/// The groups that hold meshes, each with its name: the top one, or those of a file of several blocks.
std::vector<std::pair<std::string, std::string>> blocks_of(const Hdf5File& file) {
    if (!file.has(vtkhdf_root + "Assembly")) return {{vtkhdf_root, ""}};
    std::vector<std::pair<std::string, std::string>> blocks;
    const bool is_collection = file.text(vtkhdf_root, "Type") != "MultiBlockDataSet";
    const std::string listing = is_collection ? vtkhdf_root : vtkhdf_root + "Assembly/";
    std::vector<std::string> groups{listing};
    constexpr std::size_t max_groups = 10'000;  // links may go in a circle
    for (std::size_t i = 0; i < std::min(groups.size(), max_groups); ++i) {
        for (const std::string& name : file.members(groups[i])) {
            const std::string group = groups[i] + name + '/';
            if (!file.text(group, "Type").empty())
                blocks.emplace_back(group, name);
            else if (!is_collection)
                groups.push_back(group);
        }
    }
    if (blocks.empty()) throw file.parse_error("this file has no blocks");
    return blocks;
}

}  // namespace

std::vector<double> times_in_vtkhdf(const std::string& path) {
    const Hdf5File file(path);
    if (!file.has(vtkhdf_root))
        throw file.parse_error("this HDF5 file has no group /VTKHDF")
            .hint("if an .xdmf file lies beside it, open that");
    for (const auto& [group, name] : blocks_of(file)) {
        if (!file.has(group + "Steps/Values")) continue;
        // A solver may have made room for steps that it has not written yet.
        const Buffer<double> stored = file.read<double>(group + "Steps/Values");
        std::vector<double> times(stored.begin(), stored.end());
        const std::vector<double> count = file.numbers(group + "Steps", "NSteps");
        if (count.size() == 1 && count[0] >= 1 && count[0] < static_cast<double>(times.size()))
            times.resize(static_cast<std::size_t>(count[0]));
        if (!std::ranges::all_of(times, [](double time) { return std::isfinite(time); }))
            throw file.parse_error("the time of a step is not a finite number");
        return times;
    }
    return {};
}
OSCAR_LATE_EXPORT(times_in_vtkhdf);

CellMesh read_vtkhdf(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    const Hdf5File file(extent.path);
    std::vector<CellMesh> parts;
    const auto [number, default_name] = split_context(extent.context);
    const FieldRequest request = request_for_arrays(extent, wanted);
    for (const auto& [group, name] : blocks_of(file)) {
        const std::uint64_t step = file.has(group + "Steps") ? std::stoull(number) : 0;
        CellMesh& part =
            parts.emplace_back(read_vtkhdf_step(file, extent.companions.at(0).hash, group, step, request,
                                                PartMemo(extent, default_name + group)));
        part.part = name.empty() ? default_name : as_utf8(name);
        for (const std::string& array : file.members(group + "FieldData"))
            leave_out_field_data(part, as_utf8(array));
    }
    return parts.size() == 1 ? parts[0] : PartMemo(extent, default_name).joined(parts);
}
OSCAR_LATE_EXPORT(read_vtkhdf);

}  // namespace oscar::formats
