#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "formats/particles/xtc_unpacking.hpp"

namespace oscar::formats {
namespace {

constexpr std::int32_t magic = 1995;
constexpr std::int32_t large_magic = 2023;
constexpr std::uint64_t header_bytes = 56;
constexpr std::uint32_t max_uncompressed_atoms = 9;

struct XtcHeader {
    bool has_long_length;
    std::uint32_t atoms;
    double number;
    double time;
    Mat3 edges{1};

    explicit XtcHeader(BinaryReader& reader) {
        const Error misplaced = reader.corruption_error("an XTC step should begin here");
        const auto mark = reader.take<std::int32_t>();
        if (mark != magic && mark != large_magic) throw Error(misplaced).hint("the file may be damaged");
        has_long_length = mark == large_magic;
        const auto count = reader.take<std::int32_t>();
        try {
            atoms = checked_atom_count(count, {});
        } catch (const Error& error) {
            throw reader.corruption_error(error.message);
        }
        number = reader.take<std::uint32_t>();
        time = shortest_decimal(reader.take<float>());
        for (int i = 0; i < 9; ++i) edges[i / 3][i % 3] = reader.take<float>() * angstroms_per_nm;
        if (reader.take<std::int32_t>() != count || !std::isfinite(time))
            throw reader.corruption_error("the head of this step is damaged");
    }
};

class XtcScanner final : public Scanner {
public:
    explicit XtcScanner(const DataFile& file) : file_(file) {
        format = "XTC";
        time_unit = "ps";
    }

    std::optional<Step> next() override {
        if (!file_.has_at_least(offset_ + 1)) return std::nullopt;
        if (!file_.has_at_least(offset_ + header_bytes)) return mark_truncated();
        const std::string start = file_.read(offset_, header_bytes);
        BinaryReader reader(start, true, file_.path, offset_);
        const XtcHeader header(reader);
        std::uint64_t length = header_bytes + 12ULL * header.atoms;
        if (header.atoms > max_uncompressed_atoms) {
            constexpr std::uint64_t bounds_bytes = 32;
            const std::uint64_t at = offset_ + header_bytes + bounds_bytes;
            const std::uint64_t width = header.has_long_length ? 8 : 4;
            if (!file_.has_at_least(at + width)) return mark_truncated();
            const std::string bytes = file_.read(at, width);
            BinaryReader count(bytes, true, file_.path, at);
            const std::uint64_t packed =
                header.has_long_length ? count.take<std::uint64_t>() : count.take<std::uint32_t>();
            // An atom takes from two bits to thirteen bytes.
            if (packed < header.atoms / 4 || packed > 13ULL * header.atoms)
                throw corruption_error_at(
                    file_.path, at,
                    fmt::format("{} bytes cannot be the positions of {} atoms", packed, header.atoms));
            length = count.offset() - offset_ + (packed + 3) / 4 * 4;
        }
        if (!file_.has_at_least(offset_ + length)) return mark_truncated();
        Step step{header.time, header.number, {{.path = file_.path, .offset = offset_, .length = length}}};
        offset_ += length;
        return step;
    }

private:
    std::nullopt_t mark_truncated() {
        truncated_at = truncation_location(file_.path, offset_);
        return std::nullopt;
    }

    const DataFile& file_;
    std::uint64_t offset_ = 0;
};

ParticleSet read_xtc(const Extent& extent, std::string_view bytes, const geometry::WantedFields& /*wanted*/) {
    BinaryReader reader(bytes, true, extent.path, extent.offset);
    const XtcHeader header(reader);
    if (header.atoms > max_uncompressed_atoms) {
        UnpackedPositions unpacked = unpack_xtc_positions(reader, header.atoms, header.has_long_length);
        ParticleSet atoms = particles_in_rows(std::move(unpacked.points), extent);
        atoms.cell = cell_fitted_to_atoms(PeriodicCell::of_edges(header.edges), unpacked.bounds);
        return atoms;
    }
    std::vector<Vec3> positions(header.atoms);
    for (Vec3& position : positions)
        position = Vec3{reader.take<float>(), reader.take<float>(), reader.take<float>()} * angstroms_per_nm;
    ParticleSet atoms = particles_in_rows(positions, extent);
    atoms.cell = cell_fitted_to_atoms(PeriodicCell::of_edges(header.edges), atoms.bounds());
    return atoms;
}

ScannerPtr scan_xtc(const DataFile& file) {
    return std::make_unique<XtcScanner>(file);
}

}  // namespace

bool is_xtc(const DataFile& file) {
    const std::string start = file.read(0, 4);
    if (start.size() < 4) return false;
    const auto mark = BinaryReader(start, true, file.path, 0).take<std::int32_t>();
    return mark == magic || mark == large_magic;
}

const Dialect xtc{'t', scan_xtc, read_xtc};

}  // namespace oscar::formats
