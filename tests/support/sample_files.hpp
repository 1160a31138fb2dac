#pragma once

// Generates small LAMMPS and VTK files for tests.

#include <string>
#include <vector>

namespace oscar::test {

/// One step of a LAMMPS dump in a periodic box from 0 to 10.
std::string dump_step(int timestep, const std::vector<std::string>& rows,
                      const std::string& columns = "id type x y z");

/// An ASCII .vtp of a square from -1 to 1 in the plane z = 0, with a point field `heat` (four values) and a
/// vector field `shift` that is (0, 0, lift) everywhere.
std::string square_vtp(const std::string& heat, double lift = 0,
                       const std::string& triangles = "0 1 2 0 2 3");

/// A .pvd of the given `<DataSet>` attributes.
std::string collection(const std::vector<std::string>& entries);

}  // namespace oscar::test
