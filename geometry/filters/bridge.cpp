#include "geometry/filters/bridge.hpp"

#include <SMP/Common/vtkSMPToolsAPI.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDoubleArray.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkImageData.h>
#include <vtkLogger.h>
#include <vtkObjectFactory.h>
#include <vtkOutputWindow.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkStructuredGrid.h>
#include <vtkTypeInt32Array.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using Index = MeshIndex;

thread_local VtkErrorCapture* active_capture = nullptr;

// VTK makes this list with its first object, and two threads might both do so. So it is made on loading.
[[maybe_unused]] const auto* const object_factories = vtkObjectFactory::GetRegisteredFactories();

class CapturingOutputWindow final : public vtkOutputWindow {
public:
    static void install() {
        auto* window = new CapturingOutputWindow;
        window->InitializeObjectBase();
        vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
        SetInstance(window);
        window->Delete();
    }

    void DisplayText(const char* text) override {
        if (active_capture == nullptr) return static_cast<void>(std::fputs(text, stderr));
        // The first line and the reader's address say nothing to a user.
        std::string_view rest = text;
        take_line(rest);
        if (rest.starts_with("vtk") && rest.find("): ") != std::string_view::npos)
            rest.remove_prefix(rest.find("): ") + 3);
        if (active_capture->first_message.empty())
            active_capture->first_message = as_utf8(trimmed(take_line(rest)).substr(0, 300));
    }
};

constexpr char field_index_prefix = '\1';

template <class Array, class T>
vtkSmartPointer<Array> borrowed(const T* items, std::size_t count, int width = 1) {
    auto array = vtkSmartPointer<Array>::New();
    array->SetNumberOfComponents(width);
    array->SetArray(const_cast<T*>(items), static_cast<vtkIdType>(count), 1);
    return array;
}

template <class Array, class List>
vtkSmartPointer<Array> copied(const List& items) {
    auto array = vtkSmartPointer<Array>::New();
    array->SetNumberOfValues(std::ssize(items));
    std::copy(items.begin(), items.end(), array->GetPointer(0));
    return array;
}

vtkSmartPointer<vtkPoints> points_of(const CellMesh& geometry) {
    auto points = vtkSmartPointer<vtkPoints>::New();
    if (!geometry.cells->is_lattice) {
        points->SetData(borrowed<vtkFloatArray>(reinterpret_cast<const float*>(geometry.points.data()),
                                                3 * geometry.points.size(), 3));
        return points;
    }
    points->SetNumberOfPoints(static_cast<vtkIdType>(geometry.point_count()));
    for (vtkIdType i = 0; i < points->GetNumberOfPoints(); ++i) {
        const Vec3f point = geometry.point_at(i);
        points->SetPoint(i, &point.x);
    }
    return points;
}

/// Null unless it is a lattice along the axes, since some filters ignore an image's directions.
vtkSmartPointer<vtkDataSet> image_of(const CellMesh& geometry) {
    const std::array<Index, 3>& sides = geometry.cells->grid;
    const Vec3 corner = geometry.points[0];
    Vec3 spacing(1);
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 edge = Vec3(geometry.points[1U << static_cast<unsigned>(axis)]) - corner;
        if (edge[axis] != glm::length(edge)) return nullptr;
        if (sides[axis] > 1) spacing[axis] = edge[axis] / (sides[axis] - 1);
    }
    auto image = vtkSmartPointer<vtkImageData>::New();
    image->SetDimensions(sides.data());
    image->SetOrigin(&corner.x);
    image->SetSpacing(&spacing.x);
    return image;
}

vtkSmartPointer<vtkCellArray> lists_of(const auto& mesh) {
    auto lists = vtkSmartPointer<vtkCellArray>::New();
    lists->SetData(copied<vtkIdTypeArray>(mesh.offsets), copied<vtkIdTypeArray>(mesh.corners));
    return lists;
}

#if OSCAR_VTK_SINCE(4)
/// VTK keeps a list of corners for each face, and a list of faces for each cell.
void set_vtk_cells(vtkUnstructuredGrid& grid, const Connectivity& mesh, vtkUnsignedCharArray* types) {
    if (mesh.faces.empty()) return grid.SetPolyhedralCells(types, lists_of(mesh), nullptr, nullptr);
    ConnectivityBuilder faces;
    ConnectivityBuilder cells;
    for (Index at : mesh.face_offsets) {
        for (Index left = at < 0 ? 0 : mesh.faces[at++]; left > 0; --left, at += mesh.faces[at] + 1) {
            cells.corners.push_back(static_cast<Index>(faces.offsets.size()) - 1);
            std::copy_n(mesh.faces.begin() + at + 1, mesh.faces[at], std::back_inserter(faces.corners));
            faces.offsets.push_back(static_cast<Index>(faces.corners.size()));
        }
        cells.offsets.push_back(static_cast<Index>(cells.corners.size()));
    }
    grid.SetPolyhedralCells(types, lists_of(mesh), lists_of(cells), lists_of(faces));
}
#else
void set_vtk_cells(vtkUnstructuredGrid& grid, const Connectivity& mesh, vtkUnsignedCharArray* types) {
    if (mesh.faces.empty()) return grid.SetCells(types, lists_of(mesh), nullptr, nullptr);
    grid.SetCells(types, lists_of(mesh), copied<vtkIdTypeArray>(mesh.face_offsets),
                  copied<vtkIdTypeArray>(mesh.faces));
}
#endif

vtkSmartPointer<vtkDataSet> shape_of(const CellMesh& geometry) {
    const Connectivity& mesh = *geometry.cells;
    if (auto image = mesh.is_lattice ? image_of(geometry) : nullptr) return image;
    if (mesh.is_grid()) {
        auto grid = vtkSmartPointer<vtkStructuredGrid>::New();
        grid->SetDimensions(mesh.grid.data());
        grid->SetPoints(points_of(geometry));
        return grid;
    }
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    grid->SetPoints(points_of(geometry));
    set_vtk_cells(*grid, mesh, borrowed<vtkUnsignedCharArray>(mesh.types.data(), mesh.types.size()));
    return grid;
}

template <class T>
std::vector<T> values_of(vtkDataArray* array) {
    using Array = vtkAOSDataArrayTemplate<T>;
    const vtkNew<Array> plain;
    plain->ShallowCopy(array);  // converts, if it holds another type
    return {plain->GetPointer(0), plain->GetPointer(0) + plain->GetNumberOfValues()};
}

void append_cells(ConnectivityBuilder& mesh, vtkCellArray* cells) {
    if (cells == nullptr || cells->GetNumberOfCells() <= 0) return;
    const auto narrowed = [](auto number) {
        return static_cast<Index>(std::clamp<std::int64_t>(number, -1, INT32_MAX / 2));
    };
    const vtkNew<vtkIdTypeArray> ends;
    const vtkNew<vtkIdTypeArray> corners;
    ends->ShallowCopy(cells->GetOffsetsArray());
    corners->ShallowCopy(cells->GetConnectivityArray());
    const auto first = static_cast<Index>(mesh.corners.size());
    mesh.corners.resize(first + corners->GetNumberOfValues());
    std::transform(corners->Begin(), corners->End(), mesh.corners.begin() + first, narrowed);
    std::transform(ends->Begin() + 1, ends->End(), std::back_inserter(mesh.offsets),
                   [&](auto end) { return first + narrowed(end); });
}

#if OSCAR_VTK_SINCE(4)
void add_faces(ConnectivityBuilder& mesh, vtkUnstructuredGrid& grid) {
    ConnectivityBuilder faces;
    ConnectivityBuilder cells;
    append_cells(faces, grid.GetPolyhedronFaces());
    append_cells(cells, grid.GetPolyhedronFaceLocations());
    const auto list_of = [](const ConnectivityBuilder& lists, std::int64_t index) {
        const auto& ends = lists.offsets;
        if (index < 0 || index + 1 >= std::ssize(ends) || ends[index] < 0 || ends[index] > ends[index + 1] ||
            ends[index + 1] > std::ssize(lists.corners))
            throw Error("this mesh is damaged: the faces of its polyhedra make no sense");
        return std::span(lists.corners).subspan(ends[index], ends[index + 1] - ends[index]);
    };
    for (std::int64_t cell = 0; cell + 1 < std::ssize(cells.offsets) && !faces.corners.empty(); ++cell) {
        const auto own = list_of(cells, cell);
        mesh.face_offsets.push_back(own.empty() ? -1 : static_cast<Index>(mesh.faces.size()));
        if (!own.empty()) mesh.faces.push_back(static_cast<Index>(own.size()));
        for (const Index face : own) {
            mesh.faces.push_back(static_cast<Index>(list_of(faces, face).size()));
            std::ranges::copy(list_of(faces, face), std::back_inserter(mesh.faces));
        }
    }
}
#else
void add_faces(ConnectivityBuilder& mesh, vtkUnstructuredGrid& grid) {
    if (grid.GetFaces() == nullptr || grid.GetFaceLocations() == nullptr) return;
    mesh.faces = values_of<Index>(grid.GetFaces());
    mesh.face_offsets = values_of<MeshOffset>(grid.GetFaceLocations());
}
#endif

vtkDataArray* types_of(vtkUnstructuredGrid& grid) {
#if OSCAR_VTK_SINCE(6)
    return grid.GetCellTypes();
#else
    return grid.GetCellTypesArray();
#endif
}

ConnectivityBuilder mesh_of(vtkDataSet* data) {
    ConnectivityBuilder mesh;
    if (auto* grid = vtkStructuredGrid::SafeDownCast(data)) grid->GetDimensions(mesh.grid.data());
    if (auto* grid = vtkUnstructuredGrid::SafeDownCast(data); grid != nullptr && types_of(*grid) != nullptr) {
        append_cells(mesh, grid->GetCells());
        mesh.types = values_of<std::uint8_t>(types_of(*grid));
        add_faces(mesh, *grid);
        if (!mesh.face_offsets.empty()) mesh.face_offsets.resize(mesh.types.size(), -1);
    }
    if (auto* surface = vtkPolyData::SafeDownCast(data)) {
        for (const auto& [cells, type] : {std::pair(surface->GetVerts(), vertices_cell),
                                          {surface->GetLines(), lines_cell},
                                          {surface->GetPolys(), polygon_cell},
                                          {surface->GetStrips(), strip_cell}}) {
            append_cells(mesh, cells);
            for (std::size_t cell = mesh.types.size(); cell + 1 < mesh.offsets.size(); ++cell) {
                const Index count = type == polygon_cell ? mesh.offsets[cell + 1] - mesh.offsets[cell] : 0;
                mesh.types.push_back(count == 3 ? triangle_cell : (count == 4 ? quad_cell : type));
            }
        }
    }
    return mesh;
}

void for_each_array(vtkDataSet* data,
                    const std::function<void(vtkDataArray*, const std::string&, bool)>& visit) {
    for (const bool on_cells : {false, true}) {
        vtkFieldData* arrays =
            on_cells ? static_cast<vtkFieldData*>(data->GetCellData()) : data->GetPointData();
        for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
            vtkDataArray* array = arrays->GetArray(i);
            if (array != nullptr && array->GetName() != nullptr && array->GetNumberOfComponents() > 0)
                visit(array, array->GetName(), on_cells);
        }
    }
}

}  // namespace

Field field_of(vtkDataArray* array, const std::string& name, bool on_cells) {
    std::vector<std::string> names;
    for (int c = 0; c < array->GetNumberOfComponents() && array->GetComponentName(c) != nullptr; ++c)
        names.emplace_back(array->GetComponentName(c));
    const std::size_t width = array->GetNumberOfComponents();
    return with_named_components(array->GetDataType() == VTK_FLOAT
                                     ? field_from(name, values_of<float>(array), width, on_cells)
                                     : field_from(name, values_of<double>(array), width, on_cells),
                                 names);
}

VtkErrorCapture::VtkErrorCapture() : outer_(std::exchange(active_capture, this)) {
    static std::once_flag once;
    std::call_once(once, [] {
        CapturingOutputWindow::install();
        vtk::detail::smp::vtkSMPToolsAPI::GetInstance().SetBackend("Sequential");
    });
}

VtkErrorCapture::~VtkErrorCapture() {
    active_capture = outer_;
}

void VtkErrorCapture::throw_as(const std::string& what) const {
    if (!first_message.empty()) throw Error(what + ": " + first_message);
}

vtkSmartPointer<vtkDataSet> to_vtk(const CellMesh& geometry) {
    vtkSmartPointer<vtkDataSet> data = shape_of(geometry);
    for (std::size_t i = 0; i < geometry.fields.size(); ++i) {
        const Field& field = geometry.fields[i];
        const auto array = with_values(field, [&]<class T>(const SharedArray<T>& values) {
            using Array = std::conditional_t<std::is_same_v<T, float>, vtkFloatArray, vtkDoubleArray>;
            return vtkSmartPointer<vtkDataArray>(
                borrowed<Array>(values.data(), values.size(), static_cast<int>(field.width())));
        });
        array->SetName((field_index_prefix + std::to_string(i)).c_str());
        if (field.info.on_cells) {
            data->GetCellData()->AddArray(array);
        } else {
            data->GetPointData()->AddArray(array);
        }
    }
    return data;
}

CellMesh from_filter(vtkDataSet* data, const CellMesh& source) {
    CellMesh made{{source.origin}};
    auto* set = vtkPointSet::SafeDownCast(data);
    if (set == nullptr || set->GetNumberOfCells() == 0) return made;
    const std::vector<float> numbers = values_of<float>(set->GetPoints()->GetData());
    std::vector<Vec3f> points(numbers.size() / 3);
    for (std::size_t i = 0; i < points.size(); ++i)
        points[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
    made.points = std::move(points);
    for_each_array(data, [&](vtkDataArray* array, const std::string& name, bool on_cells) {
        if (array->GetNumberOfTuples() != (on_cells ? data->GetNumberOfCells() : data->GetNumberOfPoints()))
            return;
        const FieldInfo own = name[0] == field_index_prefix
                                  ? source.fields.at(std::stoul(name.substr(1))).info
                                  : FieldInfo{name};
        made.fields.push_back(field_of(array, own.name, on_cells));
        made.fields.back().info.take_meaning_of(own);
    });
    set_cells(made, mesh_of(data));
    return made;
}

}  // namespace oscar::geometry
