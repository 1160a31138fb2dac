#pragma once

// Converts meshes and fields to and from VTK's data sets, and captures VTK's error messages.

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>

#include "geometry/filters/vtk_version.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// VTK reports errors only as text, and leaves its error code at 0. While this object lives, it captures the
/// first such message of its thread. It also keeps VTK's filters to one thread, since their results depend on
/// how the work is divided.
class VtkErrorCapture {
public:
    VtkErrorCapture();
    VtkErrorCapture(const VtkErrorCapture&) = delete;
    VtkErrorCapture& operator=(const VtkErrorCapture&) = delete;
    ~VtkErrorCapture();

    /// Throws the captured message, if there is one, with `what` before it.
    void throw_as(const std::string& what) const;

    std::string first_message;

private:
    VtkErrorCapture* outer_;
};

/// The data set shares the geometry's arrays, so it must not outlive them. Its points are relative to the
/// geometry's origin, and its arrays are named by their indices among the fields.
vtkSmartPointer<vtkDataSet> to_vtk(const CellMesh& geometry);
/// Converts the output of a filter whose input was `to_vtk(source)`. Arrays that it has added keep their
/// names.
CellMesh from_filter(vtkDataSet* data, const CellMesh& source);
Field field_of(vtkDataArray* array, const std::string& name, bool on_cells);

}  // namespace oscar::geometry
