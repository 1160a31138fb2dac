#include "geometry/filters/probe.hpp"

#include <vtkImageData.h>

#include "base/late_library.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/filters/bridge.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

Probe::Probe(const CellMesh& whole)
    : geometry(highest_cells(whole)),
      radius_(geometry.bounds().radius()),
      is_solid_(geometry.cells->dimensions == 8) {
    if (geometry.cells->cell_count() == 0) return;
    data_ = to_vtk(geometry);
    weights_.resize(data_->GetMaxCellSize() + 8);
    if (is_solid_ && vtkImageData::SafeDownCast(data_) != nullptr) return;
    locator_ = vtkSmartPointer<vtkStaticCellLocator>::New();
    locator_->SetDataSet(data_);
    locator_->BuildLocator();
}

bool Probe::is_in_cell(Vec3& position) {
    Vec3 nearest(0);
    Vec3 own(0);
    int piece = 0;
    double squared = 0;
    if (cell_->EvaluatePosition(&position.x, &nearest.x, piece, &own.x, squared, weights_.data()) != 1)
        return false;
    if (!is_solid_ && squared > cell_->GetLength2() / 16) return false;
    if (!is_solid_) position = nearest;
    return true;
}

bool Probe::find(Vec3& position) {
    if (!data_ || !(glm::length(position) < infinity)) return false;
    Vec3 local = position - geometry.origin;
    if (found_ < 0 || !is_in_cell(local)) {
        Vec3 unused(0);
        int piece = 0;
        double squared = 0;
        if (!locator_) {
            found_ = data_->FindCell(&local.x, nullptr, cell_, -1, 1e-12 * radius_ * radius_, piece,
                                     &unused.x, weights_.data());
        } else {
            found_ = is_solid_ ? locator_->FindCell(&local.x, 0, cell_, &unused.x, weights_.data()) : -1;
            // Rounding can leave a position on the boundary just outside.
            int is_inside = 0;
            if (found_ < 0 && locator_->FindClosestPointWithinRadius(
                                  &local.x, radius_ * (is_solid_ ? 1e-6 : 5e-3), &unused.x, cell_, found_,
                                  piece, squared, is_inside) == 0)
                found_ = -1;
        }
        if (found_ < 0) return false;
        data_->GetCell(found_, cell_);
        if (!is_in_cell(local)) return false;
    }
    position = local + geometry.origin;
    return true;
}

void Probe::add_value(const Field& field, std::vector<double>& values) const {
    const FieldValues own(field);
    if (field.info.is_discrete() && !field.info.on_cells) {
        const auto* const nearest =
            std::max_element(weights_.data(), weights_.data() + cell_->GetNumberOfPoints());
        const auto point = static_cast<std::size_t>(cell_->GetPointId(nearest - weights_.data()));
        for (std::size_t c = 0; c < field.width(); ++c) values.push_back(own[point * field.width() + c]);
        return;
    }
    for (std::size_t c = 0; c < field.width(); ++c) {
        double value = field.info.on_cells ? own[found_ * field.width() + c] : 0;
        for (vtkIdType i = 0; !field.info.on_cells && i < cell_->GetNumberOfPoints(); ++i)
            value += weights_[i] * own[cell_->GetPointId(i) * field.width() + c];
        values.push_back(value);
    }
}

Vec3 Probe::velocity() const {
    const Field& field = geometry.fields.at(0);
    const FieldValues own(field);
    Vec3 sum(field.width() > 1 ? 0 : NAN);
    for (vtkIdType i = 0; i < cell_->GetNumberOfPoints(); ++i) {
        for (int c = 0; c < std::min(static_cast<int>(field.width()), 3); ++c)
            sum[c] += weights_[i] * own[cell_->GetPointId(i) * field.width() + c];
    }
    return sum;
}

double Probe::cell_size(const Vec3& direction) const {
    const double* box = cell_->GetBounds();
    const double diagonal = std::sqrt(cell_->GetLength2());
    double size = diagonal;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double crossing = (box[2 * axis + 1] - box[2 * axis]) * glm::length(direction) /
                                std::abs(direction[static_cast<int>(axis)]);
        if (crossing < size) size = crossing;
    }
    return std::max(size, diagonal / (is_solid_ ? 50 : 3));
}

std::vector<double> probe_first_field(const CellMesh& geometry, const Vec3& position) {
    const VtkErrorCapture ignored_errors;
    Probe probe(geometry);
    std::vector<double> values;
    if (Vec3 found = position; probe.find(found)) probe.add_value(probe.geometry.fields.at(0), values);
    return values;
}
OSCAR_LATE_EXPORT(probe_first_field);

}  // namespace oscar::geometry
