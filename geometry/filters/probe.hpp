#pragma once

// Locates a position among the cells of a mesh's highest dimension, and interpolates fields there. A probe
// must be used by only one thread.

#include <vtkDataSet.h>
#include <vtkGenericCell.h>
#include <vtkSmartPointer.h>
#include <vtkStaticCellLocator.h>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Probe {
public:
    explicit Probe(const CellMesh& whole);

    /// Returns false outside the mesh. A position just off a surface is projected onto it.
    bool find(Vec3& position);

    // These refer to the position that was last found.
    void add_value(const Field& field, std::vector<double>& values) const;
    /// Interpolates the first field, which must be on points. Returns NaN unless that field is a vector.
    Vec3 velocity() const;
    /// How far the cell reaches in this direction.
    double cell_size(const Vec3& direction) const;

    CellMesh geometry;

private:
    bool is_in_cell(Vec3& position);

    vtkSmartPointer<vtkDataSet> data_;
    vtkSmartPointer<vtkStaticCellLocator> locator_;
    vtkNew<vtkGenericCell> cell_;
    vtkIdType found_ = -1;
    std::vector<double> weights_;
    double radius_;
    bool is_solid_;
};

}  // namespace oscar::geometry
