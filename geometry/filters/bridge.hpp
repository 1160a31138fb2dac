#pragma once

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include "geometry/filters/vtk_version.hpp"
#include "stage/data/geometry.hpp"

namespace oscar {

/// VTK reports trouble only as text, and leaves its error code at 0. While this lives, it catches the first
/// such text of its thread. It also keeps VTK's filters to one thread, since their results depend on how they
/// share the work.
class VtkComplaints {
public:
    VtkComplaints();
    VtkComplaints(const VtkComplaints&) = delete;
    VtkComplaints& operator=(const VtkComplaints&) = delete;
    ~VtkComplaints();

    /// If there has been one.
    void throw_as(const std::string& what) const;

    std::string first;

private:
    VtkComplaints* outer_;
};

/// It shares the geometry's arrays, so it must not outlive them. Its points are relative to the geometry's
/// origin, and its arrays are named by their places among the fields.
vtkSmartPointer<vtkDataSet> to_vtk(const CellMesh& geometry);
/// What a filter has made of `to_vtk(model)`. Arrays that the filter has added keep their names.
CellMesh from_filter(vtkDataSet* data, const CellMesh& model);
Field field_of(vtkDataArray* array, const std::string& name, bool on_cells);

}  // namespace oscar
