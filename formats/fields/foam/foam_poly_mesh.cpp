#include "formats/fields/foam/foam_poly_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/linux/mapping.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

Error cells_misfit_error(const std::string& path, std::size_t faces) {
    return Error(fmt::format("these cells do not fit the mesh's {}", counted(faces, "face"))).in_file(path);
}

FoamDictionary dictionary_of_patches(FoamTokenizer& text) {
    if (text.peek() != "(") text.take_count();
    text.expect("(");
    const FoamIncludes none = [](const std::string& /*including*/, const std::string& /*name*/) {
        return "";
    };
    try {
        return read_foam_dictionary(text, ")", none, 1);
    } catch (const FoamUnevaluable& unevaluable) {
        throw Error(
            fmt::format("only OpenFOAM can work out the `{:.40}` in this mesh", as_utf8(unevaluable.word)));
    }
}

/// The texts of each of a folder's pieces, as `FoamPolyMesh` takes them.
std::vector<std::vector<FoamTokenizer>> texts_of_pieces(const FoamFolder& folder, std::size_t count) {
    constexpr std::array names{"faces", "owner", "neighbour", "boundary"};
    std::array<std::vector<FoamTokenizer>, names.size()> files;
    for_each_index(names.size(), [&](std::size_t i) {
        files[i] = FoamTokenizer::pieces_in(folder.mesh_paths.at(names[i]));
        if (files[i].size() != count)
            throw Error("this file and the rest of its mesh are for different numbers of processors")
                .in_file(folder.mesh_paths.at(files[i].size() < count ? names[i] : "points"));
    });
    std::vector<std::vector<FoamTokenizer>> texts(count);
    for (std::vector<FoamTokenizer>& file : files) {
        for (std::size_t piece = 0; piece < count; ++piece) texts[piece].push_back(std::move(file[piece]));
    }
    return texts;
}

}  // namespace

bool FoamPatch::is_constraint() const {
    return type == "empty" || type == "wedge" || type.starts_with("symmetry") || type.starts_with("cyclic") ||
           type.starts_with("nonConformal") || type == "internal" || is_between_processors();
}

FoamPolyMesh::FoamPolyMesh(std::vector<FoamTokenizer> texts, std::size_t points)
    : point_count(points), faces_path_(texts[0].path()), owner_path_(texts[1].path()) {
    read_faces(texts[0]);
    owner = read_cells(texts[1], true);
    neighbour = read_cells(texts[2], false);
    // Each cell has four faces at least.
    if (4 * cell_count > owner.cells.size() + neighbour.cells.size()) refuse_open_cell();
    read_patches(texts[3]);
}

void FoamPolyMesh::read_faces(FoamTokenizer& text) {
    FoamSublists lists = read_foam_sublists(text, text.class_name() == "faceCompactList");
    face_offsets_ = std::move(lists.offsets);
    face_points = std::move(lists.labels);
    const auto is_no_face = [&](std::size_t i) {
        return std::int64_t{face_offsets_[i + 1]} - face_offsets_[i] < 3;
    };
    if (face_offsets_[0] != 0 || face_offsets_[face_count()] != std::ssize(face_points) ||
        any_item(face_count(), is_no_face))
        refuse_face_sizes();
}

FoamFaceCells FoamPolyMesh::read_cells(FoamTokenizer& text, bool are_owners) {
    FoamFaceCells side{FoamList<MeshIndex>(text, 1, face_count()).all()};
    std::size_t count = side.cells.size();
    // Old versions give the boundary's faces the neighbour -1.
    while (!are_owners && count > 0 && side.cells[count - 1] == -1) --count;
    side.cells.bytes.view = side.cells.bytes_of(0, count);
    if (are_owners ? count != face_count() : count > face_count())
        throw cells_misfit_error(text.path(), face_count());
    const auto range_of = [&](Block block) {
        std::pair<std::uint32_t, std::uint32_t> range(UINT32_MAX, 0);
        for (std::size_t face = block.begin; face < block.end; ++face) {
            const auto cell = static_cast<std::uint32_t>(side.cells[face]);
            range = {std::min(range.first, cell), std::max(range.second, cell)};
        }
        return range;
    };
    side.ranges = map_blocks(count, range_of, FoamFaceCells::block_size);
    for (const auto& [low, high] : side.ranges) {
        if (high >= face_count()) throw cells_misfit_error(text.path(), face_count());
        cell_count = std::max<std::size_t>(cell_count, high + 1);
    }
    return side;
}

void FoamPolyMesh::read_patches(FoamTokenizer& text) {
    static const FoamDictionary none;
    std::size_t next = neighbour.cells.size();
    for (const FoamEntry& entry : dictionary_of_patches(text).entries) {
        const FoamDictionary& own = entry.dictionary ? *entry.dictionary : none;
        const double size = parse_number(own.word("nFaces")).value_or(-1);
        if (parse_number(own.word("startFace")) != static_cast<double>(next) ||
            !(size >= 0 && size <= static_cast<double>(face_count() - next)))
            throw Error(
                fmt::format("the faces of the patch `{:.60}` do not fit the mesh", as_utf8(entry.key)))
                .in_file(text.path());
        FoamPatch patch{.name = without_foam_quotes(entry.key),
                        .type = own.word("type"),
                        .neighbour = own.word("neighbourPatch"),
                        .start = next,
                        .size = static_cast<std::size_t>(size)};
        if (const FoamEntry* groups = own.find("inGroups")) patch.groups = groups->words;
        if (patch.type != "patch") patch.groups.push_back(patch.type);
        next += patch.size;
        patches.push_back(std::move(patch));
    }
    if (next != face_count())
        throw Error("these patches do not cover the mesh's boundary").in_file(text.path());
}

MeshIndex FoamPolyMesh::owner_of(std::size_t face) const {
    const MeshIndex cell = owner.cells[face];
    if (static_cast<std::size_t>(cell) >= cell_count) throw cells_misfit_error(owner_path_, face_count());
    return cell;
}

void FoamPolyMesh::release_faces_before(std::size_t cell) const {
    std::size_t done = face_count();
    for (const FoamFaceCells* side : {&owner, &neighbour}) {
        const auto needed =
            std::ranges::find_if(side->ranges, [&](auto range) { return range.second >= cell; });
        const std::size_t first = (needed - side->ranges.begin()) * FoamFaceCells::block_size;
        release_mapped(side->cells.bytes_of(0, first));
        if (needed != side->ranges.end()) done = std::min(done, first);
    }
    release_mapped(face_points.bytes_of(0, std::max(face_offsets_[done], 0)));
    release_mapped(face_offsets_.bytes_of(0, done));
}

void FoamPolyMesh::refuse_face_sizes() const {
    throw Error("the sizes of these faces are damaged").in_file(faces_path_);
}

void FoamPolyMesh::refuse_point() const {
    throw Error(fmt::format("a face names a point that is not among the {} of the mesh", point_count))
        .in_file(faces_path_);
}

void FoamPolyMesh::refuse_open_cell() const {
    throw Error("a cell has fewer than four faces, so this file or `neighbour` is damaged")
        .in_file(owner_path_);
}

std::vector<FoamPoints> read_foam_points(const FoamStepFiles& files) {
    std::vector<std::vector<FoamPoints>> by_folder(files.folders.size());
    for_each_index(by_folder.size(), [&](std::size_t folder) {
        std::vector<FoamTokenizer> texts =
            FoamTokenizer::pieces_in(files.folders[folder].mesh_paths.at("points"));
        by_folder[folder].resize(texts.size());
        for_each_index(texts.size(), [&](std::size_t i) {
            by_folder[folder][i] = {folder, FoamList<double>(texts[i], 3, 1).all()};
        });
    });
    std::vector<FoamPoints> pieces;
    for (const std::vector<FoamPoints>& own : by_folder) pieces.insert(pieces.end(), own.begin(), own.end());
    return pieces;
}

std::vector<FoamPolyMesh> read_foam_poly_meshes(const FoamStepFiles& files,
                                                const std::vector<FoamPoints>& points) {
    std::vector<FoamPolyMesh> meshes(points.size());
    for_each_index(files.folders.size(), [&](std::size_t folder) {
        const auto own = std::ranges::equal_range(points, folder, {}, &FoamPoints::folder);
        std::vector<std::vector<FoamTokenizer>> texts = texts_of_pieces(files.folders[folder], own.size());
        for_each_index(own.size(), [&, first = own.begin() - points.begin()](std::size_t i) {
            meshes[first + i] = FoamPolyMesh(std::move(texts[i]), points[first + i].size());
        });
    });
    return meshes;
}

}  // namespace oscar::formats
