#include <fmt/core.h>
#include <netcdf.h>
#include <vtkDataArray.h>
#include <vtkExecutive.h>
#include <vtkExodusIIReader.h>
#include <vtkInformation.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkPointData.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/hdf/hdf5_file.hpp"
#include "liaisons/fields/tensors.hpp"
#include "liaisons/fields/vtk/bridge.hpp"
#include "stage/geometry/join_meshes.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

void open_exodus(vtkExodusIIReader& reader, const std::string& path, const VtkComplaints& complaints) {
    reader.SetFileName(path.c_str());
    if (reader.CanReadFile(path.c_str()) == 0)
        throw Error("this is no Exodus file, or it is cut short or damaged")
            .in_file(path)
            .hint("of HDF5 files, open the .xdmf beside one");
    reader.UpdateInformation();
    if (!complaints.first.empty()) throw Error("this file is damaged: " + complaints.first).in_file(path);
}

/// meshio leaves out the attribute by which Exodus' library finds the values of nodes, and VTK then hands on
/// memory that nothing has filled.
bool hides_its_values(const std::string& path) {
    int file = 0;
    int unused = 0;
    if (nc_open(path.c_str(), NC_NOWRITE, &file) != NC_NOERR) return false;
    const bool hides = nc_inq_varid(file, "vals_nod_var1", &unused) == NC_NOERR &&
                       nc_inq_attid(file, NC_GLOBAL, "file_size", &unused) != NC_NOERR;
    nc_close(file);
    return hides;
}

/// VTK gathers `VELOCITY_X` and its kin as `VELOCITY_`.
std::string exodus_name(const std::string& name) {
    return name.size() > 1 && name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

/// Whether it may be a part of what is wanted, or hold it.
bool is_needed(const WantedFields& wanted, const std::string& name) {
    return !wanted || std::ranges::any_of(*wanted, [&](const std::string& one) {
        return name.starts_with(one) || one.starts_with(name);
    });
}

/// VTK takes `stress_xx`, `stress_xy` and `stress_xz` for a vector `stress_x`.
void split_false_vectors(std::vector<Field>& fields) {
    std::vector<Field> split;
    for (const Field& field : fields) {
        const bool is_false =
            (field.width() == 2 || field.width() == 3) && lower_case(field.info.name).ends_with("_x");
        if (!is_false) split.push_back(field);
        for (std::size_t c = 0; is_false && c < field.width(); ++c) {
            std::vector<float> values(field.values->size() / field.width());
            for (std::size_t i = 0; i < values.size(); ++i)
                values[i] = (*field.values)[i * field.width() + c];
            split.push_back(Field::of(field.info.name + static_cast<char>(field.info.name.back() + c),
                                      std::move(values), 1, field.info.on_cells));
        }
    }
    fields = std::move(split);
}

}  // namespace

std::vector<double> times_in_exodus(const std::string& path) {
    const auto lock = lock_hdf5();
    const VtkComplaints complaints;
    const vtkNew<vtkExodusIIReader> reader;
    open_exodus(*reader, path, complaints);
    if (hides_its_values(path))
        throw Error("this file lacks the attribute `file_size`, without which its values cannot be found")
            .in_file(path)
            .hint("meshio writes such files; have it write .xdmf or .vtu instead");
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
                kind, i, is_needed(wanted, exodus_name(reader->GetObjectArrayName(kind, i))) ? 1 : 0);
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
            split_false_vectors(block.fields);
            gather_tensors(block.fields);
            const std::vector<std::string_view> words = split_words(name);
            block.part = name.starts_with("Unnamed block ID:") ? fmt::format("block {}", words.at(3)) : name;
        });
    if (blocks.empty()) throw Error("this file has no blocks of elements");
    return blocks.size() == 1 ? blocks[0] : join_meshes(blocks);
}
OSCAR_LATE_EXPORT(read_exodus);

}  // namespace oscar
