#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "formats/particles/xtc_unpacking.hpp"

namespace oscar {
namespace {

constexpr std::int32_t magic = 1995;
constexpr std::int32_t magic_of_large = 2023;
constexpr std::uint64_t head_bytes = 56;
constexpr std::uint32_t most_unpacked = 9;

struct StepHead {
    bool has_long_length;
    std::uint32_t atoms;
    double number;
    double time;
    Mat3 edges{1};

    explicit StepHead(BinaryReader& reader) {
        const Error misplaced = reader.damage("an XTC step should begin here");
        const auto mark = reader.take<std::int32_t>();
        if (mark != magic && mark != magic_of_large) throw Error(misplaced).hint("the file may be damaged");
        has_long_length = mark == magic_of_large;
        const auto count = reader.take<std::int32_t>();
        try {
            atoms = checked_atom_count(count, {});
        } catch (const Error& error) {
            throw reader.damage(error.message);
        }
        number = reader.take<std::uint32_t>();
        time = as_written(reader.take<float>());
        for (int i = 0; i < 9; ++i) edges[i / 3][i % 3] = reader.take<float>() * angstroms_per_nm;
        if (reader.take<std::int32_t>() != count || !std::isfinite(time))
            throw reader.damage("the head of this step is damaged");
    }
};

class XtcScanner final : public Scanner {
public:
    explicit XtcScanner(const DataFile& file) : file_(file) {
        format = "XTC";
        time_unit = "ps";
    }

    std::optional<Step> next() override {
        if (!file_.reaches(offset_ + 1)) return std::nullopt;
        if (!file_.reaches(offset_ + head_bytes)) return cut_short();
        const std::string start = file_.read(offset_, head_bytes);
        BinaryReader reader(start, true, file_.path, offset_);
        const StepHead head(reader);
        std::uint64_t length = head_bytes + 12ULL * head.atoms;
        if (head.atoms > most_unpacked) {
            constexpr std::uint64_t bounds_bytes = 32;
            const std::uint64_t at = offset_ + head_bytes + bounds_bytes;
            const std::uint64_t width = head.has_long_length ? 8 : 4;
            if (!file_.reaches(at + width)) return cut_short();
            const std::string bytes = file_.read(at, width);
            BinaryReader count(bytes, true, file_.path, at);
            const std::uint64_t packed =
                head.has_long_length ? count.take<std::uint64_t>() : count.take<std::uint32_t>();
            // An atom takes from two bits to thirteen bytes.
            if (packed < head.atoms / 4 || packed > 13ULL * head.atoms)
                throw damage_at(
                    file_.path, at,
                    fmt::format("{} bytes cannot be the positions of {} atoms", packed, head.atoms));
            length = count.offset() - offset_ + (packed + 3) / 4 * 4;
        }
        if (!file_.reaches(offset_ + length)) return cut_short();
        Step step{head.time, head.number, {{.path = file_.path, .offset = offset_, .length = length}}};
        offset_ += length;
        return step;
    }

private:
    std::nullopt_t cut_short() {
        cut = cut_at(file_.path, offset_);
        return std::nullopt;
    }

    const DataFile& file_;
    std::uint64_t offset_ = 0;
};

ParticleSet read_xtc(const Extent& extent, const std::string& bytes, const WantedFields& /*wanted*/) {
    BinaryReader reader(bytes, true, extent.path, extent.offset);
    const StepHead head(reader);
    std::vector<Vec3> positions;
    if (head.atoms > most_unpacked)
        positions = unpack_xtc_positions(reader, head.atoms, head.has_long_length);
    while (positions.size() < head.atoms)
        positions.push_back({reader.take<float>(), reader.take<float>(), reader.take<float>()});
    for (Vec3& position : positions) position *= angstroms_per_nm;
    ParticleSet atoms = particles_in_rows(positions, extent);
    atoms.cell = cell_where_atoms_are(PeriodicCell::of_edges(head.edges), atoms);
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
    return mark == magic || mark == magic_of_large;
}

const Dialect xtc{'t', scan_xtc, read_xtc};

}  // namespace oscar
