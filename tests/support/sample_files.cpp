#include "tests/support/sample_files.hpp"

#include <fmt/core.h>

namespace oscar::test {

std::string dump_step(int timestep, const std::vector<std::string>& rows, const std::string& columns) {
    std::string text = fmt::format(
        "ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\nITEM: "
        "ATOMS {}\n",
        timestep, rows.size(), columns);
    for (const std::string& row : rows) text += row + "\n";
    return text;
}

std::string square_vtp(const std::string& heat, double lift, const std::string& triangles) {
    return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="PolyData" version="0.1" byte_order="LittleEndian">
<PolyData><Piece NumberOfPoints="4" NumberOfPolys="2">
<PointData>
<DataArray type="Float32" Name="heat" format="ascii">{0}</DataArray>
<DataArray type="Float64" Name="shift" NumberOfComponents="3" format="ascii">0 0 {1} 0 0 {1} 0 0 {1} 0 0 {1}</DataArray>
</PointData>
<CellData><DataArray type="Int32" Name="half" format="ascii">0 1</DataArray></CellData>
<Points><DataArray type="Float32" NumberOfComponents="3" format="ascii">-1 -1 0 1 -1 0 1 1 0 -1 1 0</DataArray></Points>
<Polys>
<DataArray type="Int32" Name="connectivity" format="ascii">{2}</DataArray>
<DataArray type="Int32" Name="offsets" format="ascii">3 6</DataArray>
</Polys>
</Piece></PolyData>
</VTKFile>
)",
                       heat, lift, triangles);
}

std::string collection(const std::vector<std::string>& entries) {
    std::string text = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\">\n<Collection>\n";
    for (const std::string& entry : entries) text += "<DataSet " + entry + "/>\n";
    return text + "</Collection>\n</VTKFile>\n";
}

}  // namespace oscar::test
