// OpenFOAM cases that are larger than one block of any loop, written here so that the answers are known.

#include <oneapi/tbb/global_control.h>

#include <fstream>
#include <glm/ext/matrix_int3x3.hpp>
#include <numeric>
#include <random>

#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/field_files.hpp"
#include "formats/fields/foam/foam_list.hpp"
#include "tests/solvers/solver_files.hpp"

namespace oscar::test {
namespace {

using Lattice = glm::ivec3;
using Wanted = std::vector<std::string>;

constexpr Lattice box_cells(40, 31, 29);
const Mat3 box_steps({0.5, 0.125, 0}, {-0.25, 1, 0.125}, {0.125, 0.25, 0.75});

struct BoxLayout {
    bool is_binary = true;
    bool has_long_labels = false;
    int processors = 1;
    bool is_shuffled = false;
};

/// Writes a slab of a skewed box. `C` holds the centres of cells and walls, and `p` their x. Some faces are
/// split, which makes polyhedra.
class BoxWriter {
public:
    BoxWriter(const BoxLayout& layout, int processor)
        : layout_(layout),
          folder_(layout.processors > 1 ? fmt::format("case/processor{}/", processor) : "case/"),
          low_(box_cells.x * processor / layout.processors, 0, 0),
          size_(box_cells.x * (processor + 1) / layout.processors - low_.x, box_cells.y, box_cells.z),
          numbers_(size_.x * size_.y * size_.z) {
        std::iota(numbers_.begin(), numbers_.end(), 0);
        if (layout.is_shuffled) std::shuffle(numbers_.begin(), numbers_.end(), std::mt19937(1));
        for (int axis = 0; axis < 3; ++axis) {
            Lattice extent = size_;
            ++extent[axis];
            for (int i = 0; i < extent.x * extent.y * extent.z; ++i) add_face(at(i, extent), axis);
        }
    }

    void write_points(const std::string& time, const Vec3& shift) const {
        std::vector<double> points;
        for (int i = 0; i < (size_.x + 1) * (size_.y + 1) * (size_.z + 1); ++i)
            append(points, position(at(i, size_ + 1)) + shift);
        file(time + "/polyMesh/points", "vectorField", list(points, 3));
    }

    void write_topology() const {
        Faces all;
        std::string patches;
        for (const auto& [name, faces] : faces_) {
            if (!name.empty())
                patches +=
                    fmt::format("{} {{ type {}; nFaces {}; startFace {}; }}\n", name,
                                name == "seam" ? "processor" : "wall", faces.owner.size(), all.owner.size());
            all.corners.insert(all.corners.end(), faces.corners.begin(), faces.corners.end());
            all.owner.insert(all.owner.end(), faces.owner.begin(), faces.owner.end());
        }
        std::vector<int> offsets{0};
        std::vector<int> labels;
        std::string text = fmt::format("{}\n(\n", all.corners.size());
        for (const std::vector<int>& face : all.corners) {
            labels.insert(labels.end(), face.begin(), face.end());
            offsets.push_back(static_cast<int>(labels.size()));
            if (!layout_.is_binary) text += list(face, 1, " ") + '\n';
        }
        file("constant/polyMesh/faces", layout_.is_binary ? "faceCompactList" : "faceList",
             layout_.is_binary ? list(offsets) + list(labels) : text + ")\n");
        file("constant/polyMesh/owner", "labelList", list(all.owner));
        file("constant/polyMesh/neighbour", "labelList", list(neighbour_));
        file("constant/polyMesh/boundary", "polyBoundaryMesh", "(" + patches + ")");
    }

    void write_fields(const std::string& time) const {
        std::vector<double> centres(3 * numbers_.size());
        std::vector<double> xs(numbers_.size());
        for (int i = 0; i < std::ssize(numbers_); ++i) {
            const Vec3 centre = position(Vec3(at(i, size_)) + 0.5);
            for (int c = 0; c < 3; ++c) centres[3 * numbers_[i] + c] = centre[c];
            xs[numbers_[i]] = centre.x;
        }
        const std::string start = "internalField nonuniform List<";
        file(time + "/C", "volVectorField",
             start + "vector> " + list(centres, 3) +
                 "\n;\n\nboundaryField { walls { value nonuniform List<vector> " +
                 list(faces_.at("walls").centres, 3) + "; } lid { type noSlip; } }");
        file(time + "/p", "volScalarField",
             start + "scalar> " + list(xs) + "\n;\n\nboundaryField { wall { type zeroGradient; } }");
    }

private:
    struct Faces {
        std::vector<std::vector<int>> corners;
        std::vector<int> owner;
        std::vector<double> centres;
    };

    static Lattice at(int i, Lattice extent) {
        return {i % extent.x, i / extent.x % extent.y, i / extent.x / extent.y};
    }
    static int index(Lattice place, Lattice extent) {
        return place.x + extent.x * (place.y + extent.y * place.z);
    }
    static void append(std::vector<double>& all, const Vec3& one) {
        all.insert(all.end(), {one.x, one.y, one.z});
    }
    Vec3 position(const Vec3& place) const { return box_steps * (place + Vec3(low_)); }

    void add_face(Lattice place, int axis) {
        const glm::imat3x3 unit(1);
        const Lattice u = unit[(axis + 1) % 3];
        const Lattice v = unit[(axis + 2) % 3];
        std::vector<int> corners;
        for (const Lattice corner : {place, place + u, place + u + v, place + v})
            corners.push_back(index(corner, size_ + 1));
        int owner = place[axis] > 0 ? numbers_[index(place - unit[axis], size_)] : INT32_MAX;
        int other = place[axis] < size_[axis] ? numbers_[index(place, size_)] : INT32_MAX;
        if (other < owner) {
            std::swap(owner, other);
            std::ranges::reverse(corners);
        }
        const int level = place[axis] + low_[axis];
        const char* outer =
            level % box_cells[axis] != 0 ? "seam" : (axis == 2 && level > 0 ? "lid" : "walls");
        Faces& faces = faces_[other < INT32_MAX ? "" : outer];
        const bool is_split = other < INT32_MAX && axis == 2 && level > 20 && place.y % 5 == 0;
        for (const std::vector<int>& part :
             is_split ? std::vector<std::vector<int>>{{corners[0], corners[1], corners[2]},
                                                      {corners[0], corners[2], corners[3]}}
                      : std::vector<std::vector<int>>{corners}) {
            faces.corners.push_back(part);
            faces.owner.push_back(owner);
            append(faces.centres, position(Vec3(place) + Vec3(u + v) / 2.0));
            if (other < INT32_MAX) neighbour_.push_back(other);
        }
    }

    template <class T>
    std::string list(const std::vector<T>& numbers, std::size_t width = 1, const char* gap = "\n") const {
        std::string text = std::to_string(numbers.size() / width) + '(';
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const auto wide = static_cast<std::int64_t>(numbers[i]);
            if (layout_.is_binary && layout_.has_long_labels && std::is_integral_v<T>) {
                text.append(reinterpret_cast<const char*>(&wide), sizeof(wide));
            } else if (layout_.is_binary) {
                text.append(reinterpret_cast<const char*>(&numbers[i]), sizeof(T));
            } else {
                text += i % width != 0 ? " " : std::string(gap) + (width > 1 ? "(" : "");
                text += std::to_string(numbers[i]) + (width > 1 && i % width == width - 1 ? ")" : "");
            }
        }
        return text + (layout_.is_binary ? "" : gap) + ')';
    }

    void file(const std::string& name, const char* kind, const std::string& body) const {
        std::filesystem::create_directories(std::filesystem::path(folder_ + name).parent_path());
        std::ofstream(folder_ + name)
            << fmt::format("FoamFile {{ format {}; class {}; arch \"LSB;label={}\"; }}\n",
                           layout_.is_binary ? "binary" : "ascii", kind, layout_.has_long_labels ? 64 : 32)
            << body;
    }

    BoxLayout layout_;
    std::string folder_;
    Lattice low_;
    Lattice size_;
    std::vector<int> numbers_;
    std::map<std::string, Faces> faces_;  ///< By patch, with the inner ones first.
    std::vector<int> neighbour_;
};

class LargeFoam : public SolverFiles {
protected:
    /// The mesh has moved at time 3.
    static void write_box(const BoxLayout& layout, int times = 1) {
        std::filesystem::remove_all("case");
        for (int processor = 0; processor < layout.processors; ++processor) {
            const BoxWriter box(layout, processor);
            box.write_points("constant", Vec3(0));
            box.write_topology();
            for (int time = 1; time <= times; ++time) box.write_fields(std::to_string(time));
            if (times >= 3) box.write_points("3", Vec3(1, 0, 0));
        }
    }

    /// The steps share a new memo.
    static std::vector<formats::Extent> steps() {
        const formats::ScannerPtr scanner =
            formats::scan_foam(formats::DataFile(formats::field_file_for("case"), true));
        const auto memo = std::make_shared<Memo>();
        std::vector<formats::Extent> all;
        while (const std::optional<formats::Step> step = scanner->next()) {
            all.push_back(step->parts.at(0));
            all.back().memo = memo;
            for (formats::Companion& file : all.back().companions)
                file.hash = hash_bytes(read_file(file.path));
        }
        return all;
    }

    static CellMesh read(const formats::Extent& step, const Wanted& wanted) {
        return formats::field_format.read(step, "", wanted).as<CellMesh>();
    }

    static std::string error_of(const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            return error.report();
        }
        return "";
    }

    static Vec3f item(const Field& field, std::size_t i) {
        return {field.values[3 * i], field.values[3 * i + 1], field.values[3 * i + 2]};
    }

    /// Polyhedra count only if their faces face outwards, and hexahedra if their corners are in order.
    static float volume_of(const CellMesh& mesh, std::size_t cell, std::span<const MeshIndex> corners) {
        const auto from_first = [&](MeshIndex point) { return mesh.points[point] - mesh.points[corners[0]]; };
        const auto triple = [&](MeshIndex a, MeshIndex b, MeshIndex c) {
            return glm::dot(glm::cross(from_first(a), from_first(b)), from_first(c));
        };
        float volume = 0;
        if (mesh.cells->types[cell] == polyhedron_cell) {
            mesh.cells->for_each_face_of_polyhedron(cell, [&](std::span<const MeshIndex> face) {
                for (std::size_t i = 2; i < face.size(); ++i)
                    volume += triple(face[0], face[i - 1], face[i]) / 6;
            });
            return volume;
        }
        for (std::size_t i = 1; i < 4; ++i) {
            if (from_first(corners[i + 4]) != from_first(corners[i]) + from_first(corners[4])) return 0;
        }
        return triple(corners[1], corners[3], corners[4]);
    }

    static std::size_t wrong_cells(const CellMesh& mesh) {
        const Field& centres = *mesh.find_field("C", true);
        std::size_t wrong = 0;
        std::array<MeshIndex, 8> scratch{};
        for (std::size_t cell = 0; cell < mesh.cells->cell_count(); ++cell) {
            const std::span<const MeshIndex> corners = mesh.cells->corners_of(cell, scratch);
            Vec3f sum(0);
            for (const MeshIndex point : corners) sum += mesh.points[point];
            const bool is_right =
                corners.size() == 8 && sum / 8.0F == item(centres, cell) &&
                std::abs(volume_of(mesh, cell, corners) - glm::determinant(box_steps)) < 1e-5;
            wrong += is_right ? 0 : 1;
        }
        return wrong;
    }

    /// Off the box's edges, a mean of centres is the point's position, and the lid has 0.
    static std::size_t wrong_points(const CellMesh& mesh) {
        const Field& means = *mesh.find_field("C", false);
        const Mat3 to_lattice = glm::inverse(box_steps);
        std::size_t wrong = 0;
        for (std::size_t point = 0; point < mesh.points.size(); ++point) {
            const Lattice place(glm::round(to_lattice * mesh.position(point)));
            int sides = 0;
            for (int axis = 0; axis < 3; ++axis) sides += place[axis] % box_cells[axis] == 0 ? 1 : 0;
            const Vec3f right = place.z == box_cells.z ? Vec3f(0) : mesh.points[point];
            wrong += sides > 1 || item(means, point) == right ? 0 : 1;
        }
        return wrong;
    }
};

TEST_F(LargeFoam, EachLayoutGivesTheCellsAndValuesOfTheBox) {
    for (const BoxLayout& layout : {BoxLayout{.is_shuffled = true}, BoxLayout{.is_binary = false},
                                    BoxLayout{.has_long_labels = true, .processors = 3}}) {
        write_box(layout);
        const CellMesh mesh = read(steps()[0], {"C"});
        ASSERT_EQ(mesh.cells->cell_count(), 40 * 31 * 29);
        EXPECT_EQ(mesh.points.size(), 41 * 32 * 30);
        EXPECT_EQ(std::ranges::count(mesh.cells->types, polyhedron_cell), 40 * 7 * 9);
        EXPECT_EQ(wrong_cells(mesh), 0);
        EXPECT_EQ(wrong_points(mesh), 0);

        const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
        const CellMesh again = read(steps()[0], {"C"});
        EXPECT_EQ(again.cells, mesh.cells);
        EXPECT_TRUE(same_items(again.points, mesh.points));
        EXPECT_TRUE(same_items(again.fields[0].values, mesh.fields[0].values));
    }
}

TEST_F(LargeFoam, StepsShareWhatTheyHaveInCommon) {
    write_box({.processors = 2}, 3);
    const std::vector<formats::Extent> all = steps();
    const std::string lid = formats::part_request("lid");
    const std::string walls = formats::part_request("walls");
    for (const Wanted& wanted : {Wanted{"C"}, Wanted{"C", lid}, Wanted{"C", lid, walls}}) {
        const CellMesh first = read(all[0], wanted);
        const CellMesh second = read(all[1], wanted);
        const CellMesh moved = read(all[2], wanted);
        EXPECT_TRUE(first.points.is_same_array(second.points));
        EXPECT_EQ(first.cells, second.cells);
        EXPECT_EQ(first.cells, moved.cells);
        EXPECT_TRUE(first.fields.back().values.is_same_array(moved.fields.back().values));
        EXPECT_EQ(moved.points.back(), first.points.back() + Vec3f(1, 0, 0));
    }
    const CellMesh inside = read(all[0], {"C"});
    EXPECT_TRUE(read(all[0], {"p", "C"}).fields[0].values.is_same_array(inside.fields[0].values));
    EXPECT_EQ(read(all[0], {"C", walls}).find_field("C", true)->values.data(),
              inside.find_field("C", true)->values.data());
}

TEST_F(LargeFoam, PatchesDoNotDependOnThoseThatWereAskedForBefore) {
    write_box({});
    const formats::Extent step = steps()[0];
    const CellMesh with_walls = read(step, {"C", formats::part_request("walls")});
    const CellMesh with_lid = read(step, {"C", formats::part_request("lid")});
    const std::size_t solids = 40 * 31 * 29;
    ASSERT_EQ(with_lid.cells->cell_count(), solids + 40 * 31);
    EXPECT_EQ(with_lid.points.size(), 41 * 32 * 31);
    EXPECT_EQ(with_lid.fields.back().category_at(solids), "lid");
    EXPECT_EQ(item(*with_lid.find_field("C", true), solids), Vec3f(0));
    ASSERT_EQ(with_walls.cells->cell_count(), solids + 40 * 31 + 2 * 29 * (40 + 31));
    std::size_t wrong = 0;
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t face = solids; face < with_walls.cells->cell_count(); ++face) {
        Vec3f sum(0);
        for (const MeshIndex point : with_walls.cells->corners_of(face, scratch))
            sum += with_walls.points[point] + with_walls.points[with_walls.cells->coincident_points[point]];
        wrong += sum / 8.0F == item(*with_walls.find_field("C", true), face) ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0);
}

TEST_F(LargeFoam, FieldsAreListedWithoutBeingParsed) {
    write_box({.is_binary = false});
    change("case/1/C", "\n(3.187500 ", "\n(3.18x500 ");
    formats::Extent step = steps()[0];
    step.lists_unread_fields = true;
    const CellMesh mesh = read(step, {"p"});
    ASSERT_EQ(mesh.unread_fields.size(), 2);
    EXPECT_EQ(mesh.unread_fields[1].name, "C");
    EXPECT_TRUE(mesh.unread_fields[1].on_cells);
    EXPECT_EQ(mesh.unread_fields[1].components.size(), 3);
    EXPECT_EQ(mesh.find_field("C"), nullptr);
    EXPECT_THAT(error_of([&] { read(step, {"C"}); }),
                HasSubstr("case/1/C:9: error: `3.18x500` is not a number"));

    change("case/1/C", "3.18x500", "3.187500");
    std::filesystem::resize_file("case/1/C", 1'100'000);
    EXPECT_THAT(error_of([&] { read(step, {"p"}); }), HasSubstr("cut short"));
}

TEST_F(LargeFoam, AFilmDependsOnlyOnTheFieldsThatItShows) {
    write_box({.is_binary = false});
    shell("cp -r case/1 case/2; cp -r case/1 case/3; gzip case/*/C case/3/p");
    const std::string script =
        "FIELD new: f file= 'case' step= 1 color_by= 'p'; ACTOR new! modeler= f; SCENE new! start!;";
    const Outcome first = shoot(script);
    EXPECT_EQ(first.messages, "");
    EXPECT_EQ(first.counts.rendered, 1);
    shell("gunzip case/2/C.gz");
    change("case/2/C", "\n(3.187500 ", "\n(3.18x500 ");
    const Outcome second = shoot(script);
    EXPECT_EQ(second.messages, "");
    EXPECT_EQ(second.counts.rendered, 0);
    EXPECT_THAT(run("FIELD new: f file= 'case' step= 1; print([f maximum: 'C']);").messages,
                HasSubstr("`3.18x500` is not a number"));
}

TEST_F(LargeFoam, ALastStepThatIsCutShortInAFieldOutOfUseIsLeftOut) {
    write_box({.is_binary = false});
    shell("cp -r case/1 case/2; cp -r case/1 case/3; truncate -s -100000 case/3/C");
    const Outcome outcome =
        ask("case", "f.steps, f.fields, [f maximum: 'cell:p'] == [f maximum: 'cell:C.x']");
    EXPECT_EQ(outcome.printed, "2 (C, p, part) true\n");
    EXPECT_THAT(outcome.messages, HasSubstr("the last step is left out"));
}

TEST_F(LargeFoam, ALongListMayHaveCommentsAndOddSpellings) {
    std::vector<double> right(60'000);
    std::iota(right.begin(), right.end(), 0.5);
    const auto numbers_with = [&](const std::string& odd) {
        std::string text = "20000\n(\n";
        for (std::size_t i = 0; i < right.size(); i += 3)
            text += i == 45'000 ? odd : fmt::format("({} {} {})\n", right[i], right[i + 1], right[i + 2]);
        write("list", text + ")\n; next");
        formats::FoamTokenizer file("list");
        const formats::PackedArray<double> all = formats::FoamList<double>(file, 3, 1).all();
        EXPECT_EQ(file.take(), ";");
        std::vector<double> numbers(all.size());
        for (std::size_t i = 0; i < all.size(); ++i) numbers[i] = all[i];
        return numbers;
    };
    for (const char* odd : {"(\r\n45000.5\t45001.5 4.50025e4\n)",
                            "(45000.5 /* ) ; */ 45001.5 45002.5) // 1 2\n", "(+45000.5 45001.5 4.50025D+04)"})
        EXPECT_TRUE(numbers_with(odd) == right) << odd;
    for (const char* damaged : {"(1 2)\n", "(1 2 3 4)\n", "(1 2 3.4.5)\n", "(1 2) 3\n"})
        EXPECT_THAT(error_of([&] { numbers_with(damaged); }), HasSubstr("list:15003: error")) << damaged;
}

TEST_F(LargeFoam, AListThatNoIndexCanCountIsRefused) {
    write("faces", "FoamFile { format binary; arch \"LSB;label=64\"; }\n2147483648(");
    std::filesystem::resize_file("faces", 18'000'000'000);  // a hole, which takes no room
    formats::FoamTokenizer file("faces");
    EXPECT_THAT(error_of([&] { formats::FoamList<std::int32_t>(file, 1, 1); }),
                HasSubstr("2,147,483,647 items at most"));
}

}  // namespace
}  // namespace oscar::test
