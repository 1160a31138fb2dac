#include "formats/particles/particle_files.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "formats/input/file_series.hpp"
#include "formats/particles/dialects.hpp"
#include "geometry/particles/particles.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

const Dialect* text_dialect(const DataFile& file) {
    constexpr std::uint64_t max_lines = 300;
    std::uint64_t lines = 0;
    std::uint64_t since_count = max_lines;
    bool has_count = false;
    for (LineStream stream(file); lines < max_lines && stream.next();) {
        const std::string_view line = trimmed(stream.line().text);
        if (line.empty()) continue;
        const std::string start = lower_case(line.substr(0, 6));
        if (start.starts_with("item:") || line.ends_with("ITEM: TIMESTEP")) return &lammps_dump;
        if (start.starts_with("data_") && split_words(line).size() == 1 &&
            line.find(',') == std::string_view::npos && !has_count)
            return &mmcif;
        if (lines == 0 && (start == "psf" || start.starts_with("psf "))) return &psf;
        const std::size_t point = line.find('.');
        if (is_pdb_atom(stream.line().text) && line.size() > 50 && line.find(',') == std::string_view::npos &&
            point < line.size() - 1 && is_digit(line[point + 1]))
            return &pdb;
        if (since_count == 0 && is_gro_row(stream.line().text)) return &gro;
        if (since_count < 2 && is_xyz_row(line)) return &xyz;
        has_count = has_count || lone_number(line);
        since_count = lone_number(line) ? 0 : since_count + 1;
        // A PDB's remarks, and what LAMMPS prints before its first dump, can be long.
        const bool is_record = line.size() > 6 && std::all_of(line.begin(), line.begin() + 4,
                                                              [](char c) { return c >= 'A' && c <= 'Z'; });
        if (!is_record || lines == 0) ++lines;
        // A stream of rows of numbers is a table, and its later rows may be long in coming.
        if (file.is_stream && !has_count && lines > 1 && is_digit(line[0]) &&
            line.find_first_of(",;\t") != std::string_view::npos)
            break;
    }
    return nullptr;
}

const Dialect* dialect_by_content(const DataFile& file) {
    const std::string first = file.read(0, 1);
    if (first == "T" || first == std::string(1, '\0')) {
        if (is_xtc(file)) return &xtc;
        if (is_dcd(file)) return &dcd;
    }
    return file.read_some(0, 512).find('\0') == std::string::npos ? text_dialect(file) : nullptr;
}

const Dialect& dialect_of(const DataFile& file) {
    static const std::map<std::string, const Dialect*> by_name{{".lammpstrj", &lammps_dump},
                                                               {".dump", &lammps_dump},
                                                               {".xyz", &xyz},
                                                               {".extxyz", &xyz},
                                                               {".gro", &gro},
                                                               {".pdb", &pdb},
                                                               {".ent", &pdb},
                                                               {".cif", &mmcif},
                                                               {".mmcif", &mmcif},
                                                               {".psf", &psf},
                                                               {".dcd", &dcd},
                                                               {".xtc", &xtc},
                                                               {".csv", &csv},
                                                               {".tsv", &csv}};
    if (const Dialect* found = dialect_by_content(file)) return *found;
    if (is_particle_table(file)) return csv;
    if (const auto named = by_name.find(file.extension()); named != by_name.end()) return *named->second;
    throw Error("this is in none of the formats of particles")
        .at(Location{.file = file.path, .line = 1})
        .hint(
            "those are LAMMPS text dumps, XYZ, PDB, mmCIF, GRO, DCD, XTC, and tables with columns x, y and "
            "z");
}

/// Wraps a dialect's scanner, and prefixes each step's context with the dialect's tag.
class TaggingScanner final : public Scanner {
public:
    TaggingScanner(const Dialect& dialect, const DataFile& file)
        : tag_(dialect.tag), inner_(dialect.scan(file)) {}

    std::optional<Step> next() override {
        std::optional<Step> step = inner_->next();
        if (step) step->parts[0].context.insert(0, 1, tag_);
        Scanner::operator=(*inner_);
        return step;
    }

private:
    char tag_;
    ScannerPtr inner_;
};

ScannerPtr scan_particles(const DataFile& file) {
    return std::make_unique<TaggingScanner>(dialect_of(file), file);
}

/// Gives a step the very ids and labels of the one read before, where they are the same.
void share_lasting_arrays(ParticleSet& atoms, const Extent& extent) {
    const auto share = [&](const std::string& name, auto& items) {
        items = *extent.remembered(name, hash_items(items), [&] { return items; });
    };
    if (atoms.tracking == Tracking::by_id) share("ids", atoms.ids);
    for (Field& field : atoms.fields) {
        if (geometry::is_static_field(field.info) && wide_values(field) == nullptr)
            share("field " + field.info.name, field.values);
    }
}

const Dialect& tagged_dialect(const Extent& extent) {
    for (const Dialect* dialect : {&lammps_dump, &xyz, &gro, &pdb, &mmcif, &psf, &dcd, &xtc}) {
        if (dialect->tag == extent.context.at(0)) return *dialect;
    }
    return csv;
}

Geometry only_wanted(const Extent& extent, Geometry whole, const geometry::WantedFields& wanted) {
    const Dialect& dialect = tagged_dialect(extent);
    std::erase_if(whole.common().fields, [&](const Field& field) {
        return dialect.is_optional != nullptr && dialect.is_optional(field.info.name) &&
               !is_wanted(wanted, field.info.name);
    });
    return whole;
}

Geometry read_particles(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    Extent untagged = extent;
    untagged.context.erase(0, 1);
    // A reader may have needed other columns too.
    Geometry atoms = only_wanted(extent, tagged_dialect(extent).read(untagged, bytes, wanted), wanted);
    if (!extent.is_for_summary) share_lasting_arrays(atoms.as<ParticleSet>(), extent);
    return atoms;
}

}  // namespace

const Format particle_format{"particles",       true,       scan_particles, read_particles,
                             sort_rows_by_time, only_wanted};

bool is_particle_file(const DataFile& file) {
    return dialect_by_content(file) != nullptr || is_particle_table(file);
}

ParticleFiles classify_particle_files(const std::vector<std::string>& paths) {
    if (paths.size() < 2) return {paths};
    std::vector<std::string> binary;
    std::vector<std::string> text;
    std::string topology;
    for (const std::string& path : paths) {
        const Dialect* dialect = dialect_by_content(DataFile(expand_patterns({path}).front(), true));
        if (dialect == &psf) {
            topology = path;
        } else {
            (dialect == &dcd || dialect == &xtc ? binary : text).push_back(path);
        }
    }
    if (binary.empty()) return {text.empty() ? paths : text, text.empty() ? "" : topology};
    if (topology.empty() && text.size() > 1) {
        throw Error("both `" + text[0] + "` and `" + text[1] + "` could be the topology")
            .hint("give just one with a trajectory");
    }
    return {binary, topology.empty() && !text.empty() ? text[0] : topology};
}

}  // namespace oscar::formats
