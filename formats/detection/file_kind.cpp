#include "formats/detection/file_kind.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/file.hpp"
#include "base/file_check.hpp"
#include "base/shell_words.hpp"
#include "base/text.hpp"
#include "formats/detection/foreign_formats.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/input/file_series.hpp"
#include "formats/input/unpacking.hpp"
#include "formats/mechanisms/bvh.hpp"
#include "formats/mechanisms/mechanism.hpp"
#include "formats/mechanisms/pose_log.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/takes/record_log.hpp"
#include "formats/text/table_head.hpp"

namespace oscar {
namespace {

struct Family {
    const char* what;
    std::string_view reader;
    bool (*holds)(const DataFile& file);
    /// Each followed by a space. A damaged file with such an extension gets this family's error.
    std::string_view extensions;

    FileKind kind(bool is_sure) const { return {.what = what, .reader = reader, .is_sure = is_sure}; }
};

bool holds_take(const DataFile& file) {
    return file.read_some(0, take_magic.size()) == take_magic;
}

/// The families whose files identify themselves by their content.
constexpr std::array plain_families{
    Family{"a take", "TAKE", holds_take, ".take "},
    Family{"a mesh", "FIELD", holds_field, field_extensions},
    Family{"a robot's description", "ROBOT", holds_robot, ".urdf .xacro "},
    Family{"a motion capture", "MOCAP", holds_capture, ".bvh "},
    Family{"a model", "MODEL", holds_model, model_extensions},
};
constexpr Family array_family{"a table", "TABLE", is_numpy_file, ".npy .npz .xvg "};
constexpr Family particle_family{"a file of particles", "PARTICLES", holds_particles,
                                 ".lammpstrj .dump .xyz .extxyz .gro .pdb .ent .cif .mmcif .psf .dcd .xtc "};
constexpr Family pose_family{"a pose log", "POSES", holds_poses, ".tum "};
constexpr std::string_view table_extensions = ".csv .tsv .lammps ";

bool passes(bool (*holds)(const DataFile&), const DataFile& file) {
    try {
        return holds(file);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;
    }
}

bool is_row_of(const TableHead& head, std::string_view line) {
    Cells cells = split_cells(line.substr(0, line.find(" #")), head.separator);
    while (cells.size() > head.columns.size() && cells.back().empty()) cells.pop_back();
    while (cells.size() < head.columns.size() &&
           head.columns[cells.size()].content == TableHead::Content::text)
        cells.emplace_back();
    return std::ranges::equal(
        cells, head.columns, [&](std::string_view cell, const TableHead::Column& column) {
            return column.content != TableHead::Content::numbers || head.number_in(cell) ||
                   is_missing(cell) || truth_in(cell) || cell.starts_with("**");
        });
}

/// Almost any text has some lines of numbers. In a table most lines are rows, and few rows are skipped.
bool is_mostly_rows(const DataFile& file, const TableHead& head) {
    constexpr std::size_t most_looked_at = 300;
    constexpr std::size_t usual_titles = 10;
    std::size_t titles = 0;
    std::size_t passed_over = 0;
    for (const std::string& line : head.preamble) {
        if (is_comment(line, head.separator)) continue;
        const Cells cells = split_cells(line);
        ++titles;
        const auto is_number = [](std::string_view cell) { return number_in_cell(cell).has_value(); };
        if (cells.size() > 1 && std::ranges::all_of(cells, is_number)) ++passed_over;
    }
    std::size_t rows = 0;
    std::size_t others = 0;
    for (LineStream lines(file, head.first_offset); rows + others < most_looked_at && lines.next();) {
        const std::string_view line = lines.line().text;
        if (line.find_first_not_of(",;| \t") == std::string_view::npos || is_comment(line, head.separator) ||
            std::ranges::count(head.preamble, line) > 0)
            continue;
        ++(is_row_of(head, line) ? rows : others);
    }
    return passed_over < 3 && rows >= others && titles <= std::max(rows > 2 ? usual_titles : 3, rows);
}

bool holds_table(const DataFile& file) {
    TableHead head;
    try {
        head = TableHead::read(file);
    } catch (const Error& error) {
        if (error.location.line == 0) throw;
        return true;  // its reader will say what is wrong with that line
    }
    const auto words =
        std::ranges::count(head.columns, TableHead::Content::text, &TableHead::Column::content);
    // Lines such as `nsteps = 500` are settings.
    const bool is_prose = head.separator == ' ' && 2 * words > std::ssize(head.columns) &&
                          (!head.has_names() || head.columns[1].name == "=");
    return !is_prose && (file.is_stream || is_mostly_rows(file, head));
}

/// HDF5 and netCDF hold much besides meshes.
bool is_other_container(const FileHead& head) {
    constexpr std::size_t end_of_exodus_dimensions = 256;
    const bool may_be_cut = head.bytes.size() < end_of_exodus_dimensions && head.is_named(field_extensions);
    return head.is_binary && head.has("^\nhdf5\n|^\nnetcdf\n") && !head.has("\nnum_dim\n|\nvtkhdf\n") &&
           !may_be_cut;
}

FileKind kind_of(const ForeignFormat& format, const std::string& path, bool is_sure = true) {
    std::string way_out = format.way_out;
    if (const std::size_t at = way_out.find("FILE"); at != std::string::npos)
        way_out.replace(at, 4, as_argument(path));
    return {format.what, format.reader, way_out, is_sure};
}

FileKind kind_of_array(const std::vector<double>& axes) {
    std::vector<std::string> lengths(axes.size());
    std::ranges::transform(axes, lengths.begin(),
                           [](double length) { return fmt::format("{:.0f}", length); });
    // A short last axis suggests a vector per item per step, which a TABLE can read as columns.
    const bool has_vectors = axes.back() <= 4;
    return {
        fmt::format("a NumPy array of {} dimensions ({})", axes.size(), joined(lengths, " by ")), "",
        has_vectors
            ? "save particles as a table of `time id x y z`; a script's TABLE makes a column of each number"
            : "a table has two; save a volume as .vti, as PyVista's `wrap(array).save(\"out.vti\")` does",
        !has_vectors, has_vectors ? array_family.reader : ""};
}

std::optional<FileKind> kind_by_sure_content(const DataFile& file, const FileHead& head) {
    const bool may_be_read = !is_other_container(head);
    for (const Family& family : plain_families) {
        if (may_be_read && passes(family.holds, file)) return family.kind(true);
    }
    if (head.is_binary && passes(particle_family.holds, file)) return particle_family.kind(true);
    // A LAMMPS log echoes its input script and data file, so it can match their signatures.
    const ForeignFormat* foreign = find_foreign_format(head, Proof::sure);
    if (foreign != nullptr && !passes(is_lammps_log, file)) return kind_of(*foreign, file.path);
    if (head.axes.size() > 2) return kind_of_array(head.axes);
    return passes(array_family.holds, file) ? std::optional(array_family.kind(true)) : std::nullopt;
}

const Family* family_by_name(const FileHead& head) {
    for (const Family& family : plain_families) {
        if (head.is_named(family.extensions)) return &family;
    }
    if (head.is_named(array_family.extensions)) return &array_family;
    return head.is_named(particle_family.extensions) ? &particle_family : nullptr;
}

bool seems_to_be_script(const FileHead& head) {
    return !head.is_binary && head.has(";\n|; --") && head.has(" new:| new!|\nlet |\nprint(");
}

bool is_media_class(std::string_view reader) {
    return std::ranges::count(std::array{"IMAGE", "CLIP", "SOUND", "SUBTITLE", "ENVIRONMENT"}, reader) > 0;
}

}  // namespace

FileKind FileKind::of(const DataFile& file) {
    const FileHead head(file);
    FileKind script{"a script", script_reader, "run it with `oscar " + as_argument(file.path) + "`"};
    if (head.is_named(".osc ") && !head.is_binary) return script;
    if (std::optional<FileKind> sure = kind_by_sure_content(file, head)) return *sure;
    const Family* named = family_by_name(head);
    if (named == nullptr) {
        if (seems_to_be_script(head) && !head.is_named(table_extensions)) return script;
        if (const ForeignFormat* loose = find_foreign_format(head, Proof::loose))
            return kind_of(*loose, file.path);
    }
    // Almost any numbers pass for a table, so before that the name decides.
    if (head.extension != ".xvg" && passes(particle_family.holds, file)) {
        const bool is_named = named == &particle_family && !passes(is_table_of_particles, file);
        return particle_family.kind(is_named || head.has("^\nitem: "));
    }
    if (named != nullptr) return named->kind(false);
    if (passes(pose_family.holds, file) || head.is_named(pose_family.extensions))
        return pose_family.kind(false);
    if (passes(is_lammps_log, file) || passes(holds_table, file) || head.is_named(table_extensions))
        return array_family.kind(false);
    if (const ForeignFormat* foreign = find_foreign_format(head, Proof::name))
        return kind_of(*foreign, file.path, false);
    const std::string why =
        head.is_binary ? "" : "too few of its lines are rows of numbers for it to be a table; ";
    return {.way_out = why +
                       "it reads LAMMPS dumps, XYZ, PDB, mmCIF, GRO, DCD, XTC, VTK, Exodus, EnSight, "
                       "OpenFOAM, XDMF, .frd, models, URDF, BVH, pose logs, tables, NumPy arrays and takes",
            .is_sure = false};
}

FileKind FileKind::of_filled(const DataFile& file) {
    if (!file.reaches(1))
        throw Error(file.is_cut_short() ? "the compressed data ends too early" : "this is empty")
            .in_file(file.path);
    FileKind kind = of(file);
    kind.told_from = file.path;
    return kind;
}

FileKind FileKind::at(const std::string& path) {
    const std::string first = field_file_for(expand_patterns({path}).front());
    if (std::error_code unknown; !std::filesystem::is_directory(first, unknown))
        return of_filled(DataFile(first, true));
    FileKind kind = of_folder(first);
    kind.told_from = path;
    return kind;
}

std::optional<FileKind> FileKind::if_readable(const std::string& path) {
    try {
        return at(path);
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return std::nullopt;
    }
}

FileKind FileKind::of_folder(const std::string& path) {
    constexpr std::size_t most_tried = 8;
    std::vector<std::string> files;
    std::error_code unknown;
    for (const auto& entry : std::filesystem::directory_iterator(path, unknown)) {
        if (entry.is_regular_file(unknown)) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    files.resize(std::min(files.size(), most_tried));
    for (const std::string& file : files) {
        std::optional<FileKind> kind = if_readable(file);
        if (!kind || !kind->is_sure) continue;
        if (!kind->reader.empty()) break;
        kind->what = "a folder with " + kind->what;
        return *kind;
    }
    return {"a folder that is no OpenFOAM case", "", "name a file in it, or a series such as \"run_*.vtu\""};
}

Error FileKind::refusal(const std::string& path, std::string_view wrong_reader) const {
    if (what.empty()) return Error("this is in no format that OSCAR reads").in_file(path).hint(way_out);
    if (reader.empty())
        return Error(fmt::format("this is {}, which OSCAR does not read", what)).in_file(path).hint(way_out);
    std::string wrong =
        wrong_reader.empty() ? "is not read as data" : fmt::format("{} does not read", wrong_reader);
    if (wrong_reader == script_reader) wrong = "is no script";
    if (wrong_reader == media_reader) wrong = "is no picture, video, sound or subtitle";
    return Error(fmt::format("this is {}, which {}", what, wrong))
        .in_file(path)
        .hint(way_out.empty() ? fmt::format("`{} new: NAME file= {};` reads it", reader, quote(path))
                              : way_out);
}

void refuse_other_kinds(const std::string& path, std::string_view reader) {
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (!kind || kind->reader == reader) return;
    // Any table may be a pose log.
    bool is_wrong = kind->is_sure && !(reader == pose_family.reader && kind->reader == array_family.reader);
    if (reader == media_reader) is_wrong = !kind->what.empty() && !is_media_class(kind->reader);
    if (is_wrong) throw kind->refusal(path, reader);
}

void refuse_foreign_stream(const DataFile& stream) {
    const FileHead head(stream);
    const ForeignFormat* foreign = find_foreign_format(head, Proof::sure);
    if (foreign != nullptr && !passes(is_lammps_log, stream))
        throw kind_of(*foreign, stream.path).refusal(stream.path);
}

void explain_by_kind(Error& error, const std::string& path, std::string_view reader) {
    if (error.kind != Error::Kind::plain) return;
    const std::optional<FileKind> kind = FileKind::if_readable(path);
    if (!kind || kind->reader == reader || kind->what.empty()) return;
    if (kind->other_reader == reader) return;  // its own error says more
    if (kind->is_sure || !kind->way_out.empty()) {
        error = kind->refusal(path, reader);
    } else {
        error.hints.push_back(fmt::format("it seems to be {}, which {} reads", kind->what, kind->reader));
    }
}

}  // namespace oscar
