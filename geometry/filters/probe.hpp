#pragma once

#include <vtkDataSet.h>
#include <vtkGenericCell.h>
#include <vtkSmartPointer.h>
#include <vtkStaticCellLocator.h>

#include "stage/data/geometry.hpp"

namespace oscar {

/// Finds the cell at a place among those of a mesh's highest dimension, and the values there. For one thread.
class Probe {
public:
    explicit Probe(const CellMesh& whole);

    /// False outside the mesh. A place just off a surface is moved onto it.
    bool find(Vec3& place);

    // Of the place last found.
    void add_value(const Field& field, std::vector<double>& values) const;
    /// The first field, which is on points. NaN unless it is a vector.
    Vec3 velocity() const;
    /// How far the cell reaches in this direction.
    double cell_size(const Vec3& direction) const;

    CellMesh geometry;

private:
    bool is_in_cell(Vec3& place);

    vtkSmartPointer<vtkDataSet> data_;
    vtkSmartPointer<vtkStaticCellLocator> locator_;
    vtkNew<vtkGenericCell> cell_;
    vtkIdType found_ = -1;
    std::vector<double> weights_;
    double radius_;
    bool is_solid_;
};

}  // namespace oscar
