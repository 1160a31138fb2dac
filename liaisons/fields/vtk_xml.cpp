#include "liaisons/fields/vtk_xml.hpp"

#include <fmt/core.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkDataArraySelection.h>
#include <vtkDataSetSurfaceFilter.h>
#include <vtkFloatArray.h>
#include <vtkLogger.h>
#include <vtkOutputWindow.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTriangleFilter.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLRectilinearGridReader.h>
#include <vtkXMLStructuredGridReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <cmath>
#include <mutex>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "liaisons/fields/pvd.hpp"

namespace oscar {
namespace {

/// VTK's readers report damage only as text, and leave their error code at 0. This catches that text, for
/// the thread that is reading.
class Complaints final : public vtkOutputWindow {
public:
    Complaints(const Complaints&) = delete;
    static inline thread_local std::string* heard = nullptr;

    static void listen() {
        static std::once_flag once;
        std::call_once(once, [] {
            auto* window = new Complaints;
            window->InitializeObjectBase();
            vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
            SetInstance(window);
            window->Delete();
        });
    }

    void DisplayText(const char* text) override {
        if (heard == nullptr) return static_cast<void>(std::fputs(text, stderr));
        // The first line and the reader's address say nothing to a user.
        const std::string_view all = text;
        const std::size_t start = all.find("): ");
        std::string_view rest = all.substr(start == std::string_view::npos ? 0 : start + 3);
        if (heard->empty()) *heard = trimmed(take_line(rest));
    }

private:
    Complaints() = default;
};

vtkSmartPointer<vtkXMLReader> reader_for(const std::string& type) {
    if (type == "PolyData") return vtkSmartPointer<vtkXMLPolyDataReader>::New();
    if (type == "UnstructuredGrid") return vtkSmartPointer<vtkXMLUnstructuredGridReader>::New();
    if (type == "StructuredGrid") return vtkSmartPointer<vtkXMLStructuredGridReader>::New();
    if (type == "RectilinearGrid") return vtkSmartPointer<vtkXMLRectilinearGridReader>::New();
    if (type == "ImageData") return vtkSmartPointer<vtkXMLImageDataReader>::New();
    throw Error(type.empty() ? "this is not a VTK XML file"
                             : fmt::format("VTK files of the type {:.40} cannot be read", type))
        .hint("FIELD reads .pvd series, and .vtu, .vtp, .vts, .vtr and .vti files");
}

/// VTK's filters trust these numbers.
void check_cells(vtkCellArray* cells, vtkIdType points) {
    if (cells == nullptr || cells->GetNumberOfCells() == 0) return;
    const bool is_sound = cells->IsValid() && cells->Visit([&](auto& state) {
        const auto* begin = state.GetConnectivity()->GetPointer(0);
        const auto* end = begin + state.GetConnectivity()->GetNumberOfValues();
        return std::all_of(begin, end, [&](auto point) { return point >= 0 && point < points; });
    });
    if (!is_sound) throw Error("this file is damaged: a cell names a point that does not exist");
}

vtkSmartPointer<vtkDataSet> load(const std::string& bytes, const WantedFields& wanted) {
    const vtkSmartPointer<vtkXMLReader> reader = reader_for(vtk_file_type(bytes));
    if (bytes.rfind("</VTKFile>") == std::string::npos) {
        throw Error(
            fmt::format("this file is cut short: it ends at byte {}, before `</VTKFile>`", bytes.size()));
    }
    Complaints::listen();
    std::string complaint;
    Complaints::heard = &complaint;
    reader->ReadFromInputStringOn();
    reader->SetInputString(bytes);
    reader->UpdateInformation();
    for (vtkDataArraySelection* arrays :
         {reader->GetPointDataArraySelection(), reader->GetCellDataArraySelection()}) {
        for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
            const std::string name = arrays->GetArrayName(i);
            if (!is_wanted(wanted, name) && name != "vtkGhostType") arrays->DisableArray(name.c_str());
        }
    }
    if (complaint.empty()) reader->Update();
    Complaints::heard = nullptr;
    if (!complaint.empty()) throw Error("this file is damaged: " + complaint);

    vtkDataSet* data = reader->GetOutputAsDataSet();
    if (auto* grid = vtkUnstructuredGrid::SafeDownCast(data))
        check_cells(grid->GetCells(), data->GetNumberOfPoints());
    if (auto* mesh = vtkPolyData::SafeDownCast(data)) {
        for (vtkCellArray* cells :
             {mesh->GetVerts(), mesh->GetLines(), mesh->GetPolys(), mesh->GetStrips()}) {
            check_cells(cells, data->GetNumberOfPoints());
        }
    }
    return data;
}

template <class Filter>
vtkSmartPointer<vtkPolyData> filtered(const vtkNew<Filter>& filter, vtkDataSet* input) {
    filter->SetInputData(input);
    filter->Update();
    return filter->GetOutput();
}

Field field_from(vtkDataArray* array, bool on_cells) {
    std::vector<float> values(array->GetNumberOfValues());
    const vtkNew<vtkFloatArray> floats;
    floats->ShallowCopy(array);  // converts, if it holds another type
    std::copy_n(floats->GetPointer(0), values.size(), values.begin());
    return Field::of(array->GetName(), std::move(values), array->GetNumberOfComponents(), on_cells);
}

void add_fields(Geometry& mesh, vtkFieldData* drawn, vtkFieldData* whole, bool on_cells) {
    for (int i = 0; i < drawn->GetNumberOfArrays(); ++i) {
        vtkDataArray* array = drawn->GetArray(i);
        if (array == nullptr || array->GetName() == nullptr || mesh.find_field(array->GetName()) != nullptr)
            continue;
        vtkDataArray* original = whole->GetArray(array->GetName());
        if (original == nullptr) continue;
        mesh.fields.push_back(field_from(array, on_cells));
        if (original != array) mesh.fields.back().info = field_from(original, on_cells).info;
    }
}

Geometry skin_of(vtkDataSet* data) {
    vtkSmartPointer<vtkPolyData> skin = vtkPolyData::SafeDownCast(data);
    if (skin == nullptr) skin = filtered(vtkNew<vtkDataSetSurfaceFilter>(), data);
    Geometry mesh{.in_file = Geometry::Counts{static_cast<std::uint64_t>(data->GetNumberOfPoints()),
                                              static_cast<std::uint64_t>(data->GetNumberOfCells())}};
    if (skin->GetNumberOfVerts() + skin->GetNumberOfLines() > 0 ||
        (skin->GetNumberOfCells() == 0 && data->GetNumberOfPoints() > 0)) {
        mesh.left_out = "FIELD draws surfaces and solids, so this file's lines and lone points are left out";
    }
    if (skin->GetNumberOfPolys() != skin->GetNumberOfCells() || skin->GetPolys()->IsHomogeneous() != 3) {
        const vtkNew<vtkTriangleFilter> cutter;
        cutter->PassVertsOff();
        cutter->PassLinesOff();
        skin = filtered(cutter, skin);
    }

    std::vector<Vec3> points(skin->GetNumberOfPoints());
    for (vtkIdType i = 0; i < std::ssize(points); ++i) {
        skin->GetPoint(i, &points[i].x);
        if (!std::isfinite(points[i].x + points[i].y + points[i].z))
            throw Error(fmt::format("point {} is not finite", i));
    }
    mesh.set_points(points);
    std::vector<Triangle> triangles(skin->GetNumberOfPolys());
    skin->GetPolys()->Visit([&](auto& state) {
        const auto* corner = state.GetConnectivity()->GetPointer(0);
        for (Triangle& triangle : triangles) {
            for (std::uint32_t& point : triangle) point = static_cast<std::uint32_t>(*corner++);
        }
    });
    mesh.triangles = share(std::move(triangles));
    add_fields(mesh, skin->GetPointData(), data->GetPointData(), false);
    add_fields(mesh, skin->GetCellData(), data->GetCellData(), true);
    return mesh;
}

}  // namespace

Geometry read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    try {
        return skin_of(load(bytes, wanted));
    } catch (Error& error) {
        error.location = extent.location();
        throw;
    }
}

OSCAR_LATE_EXPORT(read_vtk_xml);

}  // namespace oscar
