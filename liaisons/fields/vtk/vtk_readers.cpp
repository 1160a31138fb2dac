#include <fmt/core.h>
#include <vtkDataArray.h>
#include <vtkDataArraySelection.h>
#include <vtkDataSetReader.h>
#include <vtkPointData.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLRectilinearGridReader.h>
#include <vtkXMLStructuredGridReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/vtk/bridge.hpp"
#include "liaisons/fields/vtk/newer_polyhedra.hpp"
#include "liaisons/fields/vtk/split_xml.hpp"
#include "stage/geometry/geometry_cache.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

vtkSmartPointer<vtkXMLReader> xml_reader_for(const std::string& type) {
    if (type == "PolyData") return vtkSmartPointer<vtkXMLPolyDataReader>::New();
    if (type == "UnstructuredGrid") return vtkSmartPointer<vtkXMLUnstructuredGridReader>::New();
    if (type == "StructuredGrid") return vtkSmartPointer<vtkXMLStructuredGridReader>::New();
    if (type == "RectilinearGrid") return vtkSmartPointer<vtkXMLRectilinearGridReader>::New();
    if (type == "ImageData") return vtkSmartPointer<vtkXMLImageDataReader>::New();
    throw Error(type.empty() ? "this is not a VTK file"
                             : fmt::format("VTK files of the type {:.40} are not read", type));
}

/// VTK 9.1 refuses the version numbers of later ones, though what they write is the same but for polyhedra.
std::string as_version_two(std::string bytes) {
    if constexpr (OSCAR_VTK_SINCE(4)) return bytes;
    const std::size_t tag = bytes.find("<VTKFile");
    const std::size_t at = bytes.find(" version=", tag);
    if (at < bytes.find('>', tag) && at + 13 < bytes.size() && bytes.compare(at + 10, 2, "2.") == 0)
        bytes[at + 12] = '2';
    return bytes;
}

/// Points that no cell uses are a cloud of particles, as many programs write them.
Geometry with_vertices_if_bare(Geometry geometry) {
    if (geometry.mesh->cell_count() > 0) return geometry;
    std::erase_if(geometry.fields, [](const Field& field) { return field.info.on_cells; });
    geometry.in_file = geometry.counts();
    set_mesh(geometry, mesh_of_vertices(geometry.points->size()));
    return geometry;
}

Geometry read_whole_xml(const std::string& bytes, const WantedFields& wanted) {
    const VtkComplaints complaints;
    const vtkSmartPointer<vtkXMLReader> reader = xml_reader_for(vtk_file_type(bytes));
    reader->ReadFromInputStringOn();
    reader->SetInputString(as_version_two(bytes));
    reader->UpdateInformation();
    for (vtkDataArraySelection* arrays :
         {reader->GetPointDataArraySelection(), reader->GetCellDataArraySelection()}) {
        for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
            const std::string name = arrays->GetArrayName(i);
            if (!is_wanted(wanted, name) && name != ghost_field) arrays->DisableArray(name.c_str());
        }
    }
    if (complaints.first.empty()) reader->Update();
    complaints.throw_as("this file is damaged");
    add_newer_polyhedra(reader->GetOutputAsDataSet(), bytes);
    return from_reader(reader->GetOutputAsDataSet(), wanted);
}

Geometry read_in_parts(SplitXml parts) {
    static GeometryCache meshes(8 << 20, 1);
    Geometry geometry =
        *meshes.get(parts.mesh_key(), [&] { return read_whole_xml(parts.mesh_file(), std::nullopt); });
    if (geometry.points->empty()) return geometry;
    for (const Field& field : parts.fields) {
        if (field.values->size() !=
            field.width() * (field.info.on_cells ? geometry.mesh->cell_count() : geometry.point_count()))
            throw Error(
                fmt::format("this file is damaged: the field \"{}\" does not fit its mesh", field.info.name));
    }
    geometry.fields = std::move(parts.fields);
    return geometry;
}

}  // namespace

Geometry read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    if (bytes.rfind("</VTKFile>") == std::string::npos)
        throw Error(
            fmt::format("this file is cut short: it ends at byte {}, before `</VTKFile>`", bytes.size()));
    // An empty mesh is saved with no array of points, which VTK 9.1 takes for damage.
    if (const std::size_t at =
            bytes.size() < 1 << 16 ? bytes.find(" NumberOfPoints=\"0\"") : std::string::npos;
        at != std::string::npos && bytes.find("<Piece", at) == std::string::npos &&
        bytes.find(" NumberOfPoints") == at) {
        Geometry empty{.part = extent.context};
        set_mesh(empty, {});
        return empty;
    }
    std::optional<SplitXml> parts = split_xml(bytes, wanted);
    Geometry geometry =
        with_vertices_if_bare(parts ? read_in_parts(std::move(*parts)) : read_whole_xml(bytes, wanted));
    geometry.part = extent.context;
    return geometry;
}
OSCAR_LATE_EXPORT(read_vtk_xml);

Geometry read_vtk_legacy(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    const VtkComplaints complaints;
    if (!is_vtk_legacy(bytes) || bytes.size() > INT32_MAX)
        throw Error("this is no legacy VTK file of up to 2 GB, or it is cut short");
    const std::string_view text = std::string_view(bytes).substr(bytes.find('#'));
    const vtkNew<vtkDataSetReader> reader;
    reader->ReadFromInputStringOn();
    reader->SetBinaryInputString(text.begin(), static_cast<int>(text.size()));
    reader->ReadAllScalarsOn();
    reader->ReadAllVectorsOn();
    reader->ReadAllNormalsOn();
    reader->ReadAllTensorsOn();
    reader->ReadAllFieldsOn();
    reader->Update();
    complaints.throw_as("this file is cut short or damaged");
    vtkDataSet* data = reader->GetOutput();
    // A file that is cut between its sections gets no complaint.
    const bool lacks_cells =
        data != nullptr && data->GetNumberOfCells() == 0 && data->GetPointData()->GetNumberOfArrays() == 0;
    if (data == nullptr ||
        (lacks_cells && (data->GetNumberOfPoints() > 0 || text.find("\nPOINTS 0") == std::string_view::npos)))
        throw Error("this file is cut short: it ends before its cells");
    Geometry geometry = with_vertices_if_bare(from_reader(data, wanted));
    geometry.part = extent.context;
    return geometry;
}
OSCAR_LATE_EXPORT(read_vtk_legacy);

}  // namespace oscar
