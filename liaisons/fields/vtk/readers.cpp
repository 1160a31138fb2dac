#include <fmt/core.h>
#include <vtkCompositeDataIterator.h>
#include <vtkDataArraySelection.h>
#include <vtkDataSetReader.h>
#include <vtkExecutive.h>
#include <vtkExodusIIReader.h>
#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkOpenFOAMReader.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPolyDataReader.h>
#include <vtkXMLRectilinearGridReader.h>
#include <vtkXMLStructuredGridReader.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <filesystem>

#include <vtkDataArray.h>
#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/field_files.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/hdf/hdf5_file.hpp"
#include "liaisons/fields/vtk/bridge.hpp"
#include "stage/geometry/join_meshes.hpp"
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

void for_each_block(vtkMultiBlockDataSet* blocks,
                    const std::function<void(vtkDataSet*, const std::string&)>& visit) {
    if (blocks == nullptr) return;
    const auto walk = vtkSmartPointer<vtkCompositeDataIterator>::Take(blocks->NewIterator());
    for (walk->InitTraversal(); walk->IsDoneWithTraversal() == 0; walk->GoToNextItem()) {
        const char* name = walk->HasCurrentMetaData() != 0
                               ? walk->GetCurrentMetaData()->Get(vtkCompositeDataSet::NAME())
                               : nullptr;
        if (auto* data = vtkDataSet::SafeDownCast(walk->GetCurrentDataObject()))
            visit(data, name != nullptr ? as_utf8(name) : "");
    }
}

void open_exodus(vtkExodusIIReader& reader, const std::string& path, const VtkComplaints& complaints) {
    reader.SetFileName(path.c_str());
    if (reader.CanReadFile(path.c_str()) == 0)
        throw Error("this is no Exodus file, or it is cut short or damaged")
            .in_file(path)
            .hint("of HDF5 files, open the .xdmf beside one");
    reader.UpdateInformation();
    if (!complaints.first.empty()) throw Error("this file is damaged: " + complaints.first).in_file(path);
}

/// VTK gathers `VELOCITY_X` and its kin as `VELOCITY_`.
std::string exodus_name(const std::string& name) {
    return name.size() > 1 && name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

}  // namespace

Geometry read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted) {
    if (bytes.rfind("</VTKFile>") == std::string::npos)
        throw Error(
            fmt::format("this file is cut short: it ends at byte {}, before `</VTKFile>`", bytes.size()));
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
    Geometry geometry = with_vertices_if_bare(from_reader(reader->GetOutputAsDataSet(), wanted));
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

std::vector<double> times_in_exodus(const std::string& path) {
    const auto lock = lock_hdf5();
    const VtkComplaints complaints;
    const vtkNew<vtkExodusIIReader> reader;
    open_exodus(*reader, path, complaints);
    vtkInformation* output = reader->GetExecutive()->GetOutputInformation(0);
    const double* times = output->Get(vtkStreamingDemandDrivenPipeline::TIME_STEPS());
    return {times,
            times + (times != nullptr ? output->Length(vtkStreamingDemandDrivenPipeline::TIME_STEPS()) : 0)};
}
OSCAR_LATE_EXPORT(times_in_exodus);

Geometry read_exodus(const Extent& extent, const std::string& /*bytes*/, const WantedFields& wanted) {
    using Reader = vtkExodusIIReader;
    const auto lock = lock_hdf5();
    const VtkComplaints complaints;
    const vtkNew<Reader> reader;
    open_exodus(*reader, extent.path, complaints);
    reader->SetApplyDisplacements(0);
    reader->SetGenerateObjectIdCellArray(0);
    reader->SetGenerateGlobalNodeIdArray(1);
    for (const int kind : {Reader::NODAL, Reader::ELEM_BLOCK}) {
        for (int i = 0; i < reader->GetNumberOfObjectArrays(kind); ++i)
            reader->SetObjectArrayStatus(
                kind, i, is_wanted(wanted, exodus_name(reader->GetObjectArrayName(kind, i))) ? 1 : 0);
    }
    reader->SetTimeStep(std::stoi(extent.context));
    reader->Update();
    complaints.throw_as("this file is damaged");

    std::vector<Geometry> blocks;
    for_each_block(
        vtkMultiBlockDataSet::SafeDownCast(reader->GetOutput()->GetBlock(0)),
        [&](vtkDataSet* data, const std::string& name) {
            std::vector<std::int64_t> ids(data->GetNumberOfPoints());
            vtkDataArray* given = data->GetPointData()->GetArray(Reader::GetGlobalNodeIdArrayName());
            for (vtkIdType i = 0; given != nullptr && i < std::ssize(ids); ++i)
                ids[i] = static_cast<std::int64_t>(given->GetTuple1(i));
            data->GetPointData()->RemoveArray(Reader::GetGlobalNodeIdArrayName());
            data->GetPointData()->RemoveArray(Reader::GetPedigreeNodeIdArrayName());
            Geometry& block = blocks.emplace_back(from_reader(data, std::nullopt));
            if (given != nullptr) block.ids = share(std::move(ids));
            for (Field& field : block.fields) field.info.name = exodus_name(field.info.name);
            const std::vector<std::string_view> words = split_words(name);
            block.part = name.starts_with("Unnamed block ID:") ? fmt::format("block {}", words.at(3)) : name;
        });
    if (blocks.empty()) throw Error("this file has no blocks of elements");
    return blocks.size() == 1 ? blocks[0] : join_meshes(blocks);
}
OSCAR_LATE_EXPORT(read_exodus);

Geometry read_foam(const Extent& extent, const std::string& /*bytes*/, const WantedFields& wanted) {
    const std::filesystem::path folder =
        (std::filesystem::path(extent.path).parent_path() / ".." / extent.context).lexically_normal();
    const VtkComplaints complaints;
    const vtkNew<vtkOpenFOAMReader> reader;
    reader->SetFileName((std::filesystem::absolute(folder).parent_path() / "case.foam").c_str());
    reader->DecomposePolyhedraOff();
    // A binary file says how wide its numbers are, and this VTK does not look.
    for (const Companion& file : extent.companions) {
        const std::string head =
            file.role.starts_with("polyMesh/points") ? DataFile(file.path, true).read(0, 2000) : "";
        if (head.find("label=64") != std::string::npos) reader->Use64BitLabelsOn();
        if (head.find("scalar=32") != std::string::npos) reader->Use64BitFloatsOff();
    }
    const double time = parse_number(folder.filename().string()).value_or(0);
    reader->UpdateInformation();
    reader->SetTimeValue(time);
    reader->MakeMetaDataAtTimeStep(false);
    for (int i = 0; i < reader->GetNumberOfCellArrays(); ++i)
        reader->SetCellArrayStatus(reader->GetCellArrayName(i),
                                   is_wanted(wanted, reader->GetCellArrayName(i)) ? 1 : 0);
    for (int i = 0; i < reader->GetNumberOfPointArrays(); ++i)
        reader->SetPointArrayStatus(reader->GetPointArrayName(i),
                                    is_wanted(wanted, reader->GetPointArrayName(i)) ? 1 : 0);
    std::vector<Geometry> unread;
    for (int i = 0; i < reader->GetNumberOfPatchArrays(); ++i) {
        const std::string listed = reader->GetPatchArrayName(i);
        const std::string name = listed.substr(listed.find('/') + 1);
        const bool is_patch = listed.starts_with("patch/") && !name.starts_with("procBoundary");
        const bool is_read =
            listed == "internalMesh" || (is_patch && wanted && is_wanted(wanted, wish_for_part(name)));
        reader->SetPatchArrayStatus(listed.c_str(), is_read ? 1 : 0);
        if (is_patch && !is_read) unread.emplace_back().part = name;
    }
    reader->UpdateTimeStep(time);
    complaints.throw_as(fmt::format("`{}` cannot be read", folder.string()));

    std::vector<Geometry> parts;
    for_each_block(reader->GetOutput(), [&](vtkDataSet* data, const std::string& name) {
        parts.emplace_back(from_reader(data, wanted)).part = name;
    });
    if (parts.empty()) throw Error(fmt::format("`{}` has no mesh that can be read", folder.string()));
    parts.insert(parts.end(), unread.begin(), unread.end());
    return join_meshes(parts);
}
OSCAR_LATE_EXPORT(read_foam);

}  // namespace oscar
