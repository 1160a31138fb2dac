#include "liaisons/fields/vtk/newer_polyhedra.hpp"

#include <vtkIdTypeArray.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkZLibDataCompressor.h>

#include <algorithm>
#include <span>
#include <sstream>

#include "base/error.hpp"
#include "liaisons/fields/vtk/vtk_version.hpp"

namespace oscar {

#if OSCAR_VTK_SINCE(4)

void add_newer_polyhedra(vtkDataSet* /*data*/, const std::string& /*bytes*/) {}  // VTK has read them

#else

namespace {

using Numbers = std::vector<std::int64_t>;

Error damage() {
    return Error("this mesh is damaged: the faces of its polyhedra make no sense");
}

class ArrayReader {
public:
    explicit ArrayReader(const std::string& bytes) : stream_(bytes) {
        parser_->SetStream(&stream_);
        if (parser_->Parse() == 0) throw damage();
        const char* given = parser_->GetRootElement()->GetAttribute("compressor");
        const std::string_view name = given != nullptr ? given : "";
        if (name == "vtkZLibDataCompressor") parser_->SetCompressor(vtkNew<vtkZLibDataCompressor>());
        if (name == "vtkLZ4DataCompressor") parser_->SetCompressor(vtkNew<vtkLZ4DataCompressor>());
        if (name == "vtkLZMADataCompressor") parser_->SetCompressor(vtkNew<vtkLZMADataCompressor>());
    }

    vtkXMLDataElement* grid() {
        return parser_->GetRootElement()->FindNestedElementWithName("UnstructuredGrid");
    }

    Numbers read(vtkXMLDataElement* cells, const char* name, std::int64_t count) {
        vtkXMLDataElement* array = cells->FindNestedElementWithNameAndAttribute("DataArray", "Name", name);
        if (array == nullptr || count < 0 || count > INT32_MAX / 8) throw damage();
        const char* type = array->GetAttribute("type");
        return type != nullptr && std::string_view(type).ends_with("32")
                   ? read_as<std::int32_t>(array, count, VTK_TYPE_INT32)
                   : read_as<std::int64_t>(array, count, VTK_TYPE_INT64);
    }

private:
    template <class T>
    Numbers read_as(vtkXMLDataElement* array, std::size_t count, int type) {
        std::vector<T> items(count);
        const char* format = array->GetAttribute("format");
        const int is_text = format == nullptr || std::string_view(format) != "binary" ? 1 : 0;
        long long offset = 0;
        const std::size_t found = array->GetScalarAttribute("offset", offset) != 0
                                      ? parser_->ReadAppendedData(offset, items.data(), 0, count, type)
                                      : parser_->ReadInlineData(array, is_text, items.data(), 0, count, type);
        if (found != count) throw damage();
        return {items.begin(), items.end()};
    }

    std::istringstream stream_;
    vtkNew<vtkXMLDataParser> parser_;
};

/// `ends` says where each list ends among the items.
std::span<const std::int64_t> list_of(const Numbers& items, const Numbers& ends, std::int64_t index) {
    if (index < 0 || index >= std::ssize(ends)) throw damage();
    const std::int64_t first = index > 0 ? ends[index - 1] : 0;
    if (first < 0 || first > ends[index] || ends[index] > std::ssize(items)) throw damage();
    return std::span(items).subspan(first, ends[index] - first);
}

std::int64_t largest(const Numbers& numbers) {
    return numbers.empty() ? 0 : std::ranges::max(numbers);
}

}  // namespace

void add_newer_polyhedra(vtkDataSet* data, const std::string& bytes) {
    auto* grid = vtkUnstructuredGrid::SafeDownCast(data);
    if (grid == nullptr || grid->GetCellTypesArray() == nullptr || grid->GetFaces() != nullptr) return;
    vtkUnsignedCharArray* types = grid->GetCellTypesArray();
    if (std::count(types->Begin(), types->End(), VTK_POLYHEDRON) == 0) return;

    ArrayReader reader(bytes);
    const vtkNew<vtkIdTypeArray> starts;
    const vtkNew<vtkIdTypeArray> streams;
    long long first_point = 0;
    for (int i = 0; i < reader.grid()->GetNumberOfNestedElements(); ++i) {
        vtkXMLDataElement* piece = reader.grid()->GetNestedElement(i);
        vtkXMLDataElement* cells = piece->FindNestedElementWithName("Cells");
        long long count = 0;
        long long points = 0;
        piece->GetScalarAttribute("NumberOfCells", count);
        piece->GetScalarAttribute("NumberOfPoints", points);
        const bool has_some = cells != nullptr && cells->FindNestedElementWithNameAndAttribute(
                                                      "DataArray", "Name", "polyhedron_offsets") != nullptr;
        const Numbers cell_ends = has_some ? reader.read(cells, "polyhedron_offsets", count) : Numbers(count);
        const Numbers faces =
            has_some ? reader.read(cells, "polyhedron_to_faces", largest(cell_ends)) : Numbers();
        const Numbers face_ends =
            has_some ? reader.read(cells, "face_offsets", largest(faces) + 1) : Numbers();
        const Numbers corners =
            has_some ? reader.read(cells, "face_connectivity", largest(face_ends)) : Numbers();
        for (std::int64_t cell = 0; cell < count; ++cell) {
            const auto own = list_of(faces, cell_ends, cell);
            starts->InsertNextValue(own.empty() ? -1 : streams->InsertNextValue(std::ssize(own)));
            for (const std::int64_t face : own) {
                const auto loop = list_of(corners, face_ends, face);
                streams->InsertNextValue(std::ssize(loop));
                for (const std::int64_t corner : loop) streams->InsertNextValue(first_point + corner);
            }
        }
        first_point += points;
    }
    grid->SetCells(types, grid->GetCells(), starts, streams);
}

#endif

}  // namespace oscar
