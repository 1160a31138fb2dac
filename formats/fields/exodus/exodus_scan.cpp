#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/binary_reader.hpp"
#include "base/late_library.hpp"
#include "formats/fields/common/mesh_formats.hpp"

namespace oscar::formats {
namespace {

/// The byte layout of a classic NetCDF file. The library reads the missing part of a truncated file as zeros,
/// so only the layout can reveal truncation.
class NetcdfLayout {
public:
    explicit NetcdfLayout(const DataFile& file)
        : header_(file.read(0, 1 << 24)), reader_(header_, true, file.path, 0) {
        version_ = reader_.take_bytes(4)[3];
        records = take_count();
        fixed_begin = reader_.offset();
        std::vector<std::uint64_t> dimensions;
        for (std::uint64_t left = take_list(); left > 0; --left) {
            skip_padded(take_count());
            dimensions.push_back(take_count());
        }
        skip_attributes();
        for (std::uint64_t left = take_list(); left > 0; --left) take_variable(dimensions);
        if (record_size == 0) records_begin = fixed_end;
    }

    std::uint64_t records = 0;
    std::uint64_t fixed_begin = 0;  ///< After the number of records, which changes as the file grows.
    std::uint64_t fixed_end = 0;
    std::uint64_t records_begin = ByteSource::all;
    std::uint64_t record_size = 0;

private:
    std::uint64_t take_count() {
        return version_ == 5 ? reader_.take<std::uint64_t>() : reader_.take<std::uint32_t>();
    }
    std::uint64_t take_list() {
        reader_.take<std::uint32_t>();
        return take_count();
    }
    void skip_padded(std::uint64_t length) {
        reader_.take_bytes(length);
        reader_.take_bytes((4 - length % 4) % 4);
    }
    /// Throws above 2^44: no file is so large, and sums of smaller sizes cannot overflow.
    std::uint64_t product(std::uint64_t a, std::uint64_t b) const {
        if (static_cast<double>(a) * static_cast<double>(b) > 0x1p44)
            throw reader_.corruption_error("a count in the header is damaged");
        return a * b;
    }
    std::uint64_t take_type_size() {
        constexpr std::array<std::uint64_t, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
        const auto type = reader_.take<std::uint32_t>();
        if (type == 0 || type >= sizes.size()) throw reader_.corruption_error("the header is damaged");
        return sizes[type];
    }

    void skip_attributes() {
        for (std::uint64_t left = take_list(); left > 0; --left) {
            skip_padded(take_count());
            const std::uint64_t size = take_type_size();
            skip_padded(product(size, take_count()));
        }
    }

    void take_variable(const std::vector<std::uint64_t>& dimensions) {
        skip_padded(take_count());
        std::uint64_t size = 1;
        bool is_in_records = false;
        for (std::uint64_t left = take_count(); left > 0; --left) {
            const std::uint64_t dimension_id = take_count();
            if (dimension_id >= dimensions.size()) throw reader_.corruption_error("the header is damaged");
            is_in_records = is_in_records || dimensions[dimension_id] == 0;
            size = product(size, std::max<std::uint64_t>(dimensions[dimension_id], 1));
        }
        skip_attributes();
        size *= take_type_size();
        take_count();
        const std::uint64_t begin =
            product(1, version_ == 1 ? reader_.take<std::uint32_t>() : reader_.take<std::uint64_t>());
        if (is_in_records) {
            records_begin = std::min(records_begin, begin);
            record_size += (size + 3) / 4 * 4;
        } else {
            fixed_end = std::max(fixed_end, begin + size);
        }
    }

    std::string header_;
    BinaryReader reader_;
    char version_ = 1;
};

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
        std::optional<NetcdfLayout> layout;
        if (piece.read(0, 3) == "CDF") layout.emplace(piece);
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
        for (std::size_t i = 0; i < steps.size(); ++i) {
            Extent part{.path = path,
                        .context = tagged_context(MeshFormatTag::exodus, std::to_string(i)),
                        .companions = {Companion::whole(piece)}};
            if (has_records)
                part.companions = {
                    {path, layout->fixed_begin, layout->records_begin - layout->fixed_begin},
                    {path, layout->records_begin + i * layout->record_size, layout->record_size}};
            steps[i].parts.push_back(std::move(part));
        }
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
