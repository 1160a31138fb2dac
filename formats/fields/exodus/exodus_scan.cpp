#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/binary_reader.hpp"
#include "base/late_library.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/netcdf_layout.hpp"

namespace oscar::formats {
namespace {

/// Divides the first record, so that its large variables need not be hashed unless their fields are used.
std::vector<Companion> stretches_of_record(const std::string& path, const NetcdfLayout& layout) {
    constexpr std::uint64_t min_size = 1 << 18;
    std::map<std::uint64_t, Companion> of_fields;
    if (layout.record_size >= min_size) {
        for (const auto& [name, field] : OSCAR_LATE("fields", fields_of_exodus_variables)(path)) {
            const auto found = layout.variables.find(name);
            if (found == layout.variables.end()) continue;
            const auto [begin, size, is_in_records] = found->second;
            if (is_in_records && size >= min_size) of_fields[begin] = {path, begin, size, "", {}, field};
        }
    }
    std::vector<Companion> stretches;
    std::uint64_t done = layout.records_begin;
    const std::uint64_t end = done + layout.record_size;
    for (const auto& [begin, own] : of_fields) {
        if (begin < done || begin + own.length > end) continue;
        if (begin > done) stretches.push_back({path, done, begin - done});
        if (!stretches.empty() && stretches.back().field == own.field) {
            stretches.back().length += own.length;
        } else {
            stretches.push_back(own);
        }
        done = begin + own.length;
    }
    if (end > done) stretches.push_back({path, done, end - done});
    return stretches;
}

/// The first companion of a step holds its mesh.
std::vector<Companion> companions_of_record(const NetcdfLayout& layout, std::vector<Companion> stretches,
                                            std::size_t record) {
    for (Companion& stretch : stretches) stretch.offset += record * layout.record_size;
    stretches.insert(stretches.begin(),
                     {stretches[0].path, layout.fixed_begin, layout.records_begin - layout.fixed_begin});
    return stretches;
}

}  // namespace

std::vector<std::string> pieces_of_exodus(const std::string& path) {
    constexpr int max_pieces = 100'000;
    const std::size_t last = path.rfind('.');
    const std::size_t before =
        last == std::string::npos || last == 0 ? std::string::npos : path.rfind('.', last - 1);
    if (before == std::string::npos || path.find_first_not_of("0123456789.", before) != std::string::npos ||
        last - before > 7)
        return {path};
    const std::string extension = std::filesystem::path(path.substr(0, before)).extension();
    const int count = std::atoi(&path[before + 1]);  // NOLINT(cert-err34-c): it is digits
    if (!extension.starts_with(".e") || count < 1 || count > max_pieces) return {path};
    std::vector<std::string> pieces(count);
    for (int i = 0; i < count; ++i)
        pieces[i] = fmt::format("{}.{:0{}}", path.substr(0, last), i, path.size() - last - 1);
    return pieces;
}

ScannerPtr scan_exodus(const DataFile& file) {
    std::vector<Step> steps;
    std::optional<Location> truncated_at;
    std::vector<Remark> remarks;
    const std::vector<std::string> pieces = pieces_of_exodus(file.path);
    for (const std::string& path : pieces) {
        const DataFile piece(path, false);
        const std::optional<NetcdfLayout> layout = NetcdfLayout::of(piece);
        if (!layout) OSCAR_LATE("fields", try_out_exodus)(path);
        if (layout && piece.size() < layout->fixed_end)
            throw corruption_error_at(path, piece.size(),
                                      "this file is cut short inside its mesh, or a count is damaged");
        if (path == pieces[0]) {
            const ExodusContents contents = OSCAR_LATE("fields", contents_of_exodus)(path);
            for (const double time : contents.times) steps.push_back({time});
            for (const std::string& note : contents.notes) remarks.push_back({note, file.path, 0, false});
            if (steps.empty()) steps.emplace_back();
        }
        const bool has_records = layout && layout->record_size > 0 && layout->records > 0;
        if (has_records) {
            const std::uint64_t whole =
                std::min(layout->records, (piece.size() - std::min(piece.size(), layout->records_begin)) /
                                              layout->record_size);
            if (whole < std::max<std::uint64_t>(layout->records, steps.size()))
                truncated_at = truncation_location(path, layout->records_begin + whole * layout->record_size);
            steps.resize(std::min<std::uint64_t>(steps.size(), whole));
        }
        const std::vector<Companion> stretches =
            has_records ? stretches_of_record(path, *layout) : std::vector<Companion>();
        for (std::size_t i = 0; i < steps.size(); ++i)
            steps[i].parts.push_back(
                {.path = path,
                 .context =
                     tagged_context(MeshFormatTag::exodus, fmt::format("{} {}", i, &path - pieces.data())),
                 .companions = has_records ? companions_of_record(*layout, stretches, i)
                                           : std::vector{Companion::whole(piece)}});
    }
    ScannerPtr scanner = make_list_scanner("Exodus II", std::move(steps));
    scanner->truncated_at = truncated_at;
    scanner->remarks = std::move(remarks);
    // Solvers start a new file whenever they change the mesh.
    for (const char* suffix : {"-s002", "-s0002"}) {
        if (std::filesystem::exists(file.path + suffix))
            scanner->remarks.push_back(
                {fmt::format("the run goes on in `{0}{1}`; \"{0}*\" opens all of it", file.path, suffix),
                 file.path, 0, false});
    }
    return scanner;
}

}  // namespace oscar::formats
