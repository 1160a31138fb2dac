#include <fmt/core.h>

#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using namespace std::string_literals;

using HostileKinds = Workspace;

struct ForeignSample {
    std::string name;
    std::string bytes;
    const char* what;
};

std::vector<ForeignSample> foreign_samples() {
    const std::string row = "   0.0000000   0.1000000   0.2000000   0.9600000  -1.0000000   0.5000000\n";
    const std::string axis = "4 1.0 0.0 0.0\n";
    return {
        {"a.inp", "*Node, NSET=ALL\r\n1, 0., 0., 0.\r\n2, 1., 0., 0.\r\n", "input deck of Abaqus"},
        {"a.k", "*KEYWORD\n*NODE\n1 0 0 0\n", "LS-DYNA"},
        {"a.txt", "water\n     4\n" + row + row, "AMBER restart"},
        {"a.nc", "CDF\2\0\0\0\1\0\0\0\5AMBER\0\0\0"s, "AMBER trajectory"},
        {"b.nc", "CDF\1\0\0\0\1\0\0\0\3lat\0"s, "netCDF"},
        {"a.dat", "\n total force (fx,fy,fz) for set TOP and time  0.1E+00\n\n 1.0 2.0 3.0\n",
         "CalculiX listing"},
        {"b.dat", "VARIABLES = \"x\", \"y\"\nZONE I=2\n0 1\n1 2\n", "Tecplot"},
        {"c.dat", "a\nb\n1 0.0 0.0 0.0\n" + axis + axis + axis + "1 1.0 0.0 0.0 0.7\n" + row,
         "Gaussian cube"},
        {"a.xyz", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n1\n1 0 0 0\n", "Gmsh"},
        {"b.xyz", "1\n2 2 1\n0.0 1.0 0.0 1.0\n", "PLOT3D"},
        {"cell", "salt\n1.0\n4.1 0 0\n0 4.1 0\n0 0 4.1\nCs Cl\n1 1\nDirect\n0 0 0\n0.5 0.5 0.5\n", "VASP"},
        {"a.cif", "data_salt\n_cell_length_a 4.1\n", "CIF file of a crystal"},
        {"a.pdb", "ATOM       1  O    HOH     1       5.000   -9.000   18.000 -0.8340 1.6600\n", "PQR"},
        {"a.data", "title\n\n2 atoms\n1 atom types\n0 1 xlo xhi\n", "LAMMPS data"},
        {"a.sys", "set cell 1 0 0 0 1 0 0 0 1\nspecies Cu1 Cu.xml\natom Cu1 Cu29 6.3 8.8 6.4 bohr\n", "Qbox"},
        {"a.in", "lattice_vector 7.0 0.0 0.0\natom 3.3 4.6 3.4 N\n", "FHI-aims"},
        {"coord", "$coord\n6.3 8.8 6.4 cu\n6.0 7.5 0.2 o\n$end\n", "Turbomole"},
        {"a.node", "2 3 0 0\n0 0.5 1.9 0.4\n1 0.9 0.6 1.2\n", "TetGen"},
        {"a.cgns",
         "\xC0\xA8\xA3\xA9"
         "ADF Database Version A02011>AdF0",
         "CGNS"},
        {"a.pcd", "FIELDS x y z\nDATA ascii\n1 2 3\n4 5 6\n", "point cloud"},
        {"a.xml", "<mujoco>\n<option gravity=\"0 0 -9.81\"/>\n</mujoco>\n", "MuJoCo"},
        {"a.sdf", "<sdf>\n<robotNamespace>a</robotNamespace>\n</sdf>\n", "SDFormat"},
        {"b.xml", "<rows>\n1 2\n3 4\n</rows>\n", "XML"},
        {"a.json", "[\n[1, 2],\n[3, 4]\n]\n", "JSON"},
        {"a.stp", "ISO-10303-21;\nHEADER;\n", "STEP"},
        {"a.csv", "\x89MCAP0\r\n\1\0"s, "MCAP"},
        {"a.npy", "\x93NUMPY\1\0v\0{'descr': '<f4', 'shape': (8, 9, 7), }\n"s, "3 dimensions (8 by 9 by 7)"},
    };
}

TEST_F(HostileKinds, AFormatThatIsNotReadIsNamedWhereverItIsGiven) {
    for (const auto& [name, bytes, what] : foreign_samples()) {
        write(name, bytes);
        const auto is_named = testing::AllOf(HasSubstr(name + ": error: this is "), HasSubstr(what),
                                             HasSubstr("which OSCAR does not read\n  hint: "));
        EXPECT_THAT(shell("oscar still " + name).messages, is_named);
        EXPECT_THAT(run("< " + name + "\n").messages, is_named);
        for (const char* reader : {"TABLE", "PARTICLES", "FIELD", "MODEL", "POSES", "ROBOT", "MOCAP"})
            EXPECT_THAT(run(fmt::format("{} new! file= '{}';", reader, name)).messages, is_named) << reader;
    }
}

TEST_F(HostileKinds, EachCommandSaysTheSame) {
    write("a.msh", "$MeshFormat\n2.2 0 8\n");
    for (const char* command : {"", "inspect", "new", "check", "fmt"}) {
        const Outcome outcome = shell(fmt::format("oscar {} a.msh", command));
        EXPECT_EQ(outcome.status, 1) << command;
        EXPECT_THAT(outcome.messages, HasSubstr("`meshio convert a.msh out.vtu`")) << command;
    }
    EXPECT_THAT(shell("gzip <a.msh | oscar inspect /dev/stdin").messages, HasSubstr("a Gmsh mesh"));
    EXPECT_THAT(shell("oscar inspect " + source_path("tests/samples/fields/steps.h5")).messages,
                HasSubstr("an HDF5 file"));
}

TEST_F(HostileKinds, AFolderIsNamedByWhatItHolds) {
    write("scan/1.dcm", std::string(128, '\0') + "DICM");
    write("steps/1.xyz", "1\n\nC 0 0 0\n");
    for (const char* command : {"", "inspect", "still"}) {
        EXPECT_THAT(shell(fmt::format("oscar {} scan", command)).messages,
                    HasSubstr("a folder with a DICOM image"));
        EXPECT_THAT(shell(fmt::format("oscar {} steps", command)).messages, HasSubstr("name a file in it"));
    }
    EXPECT_THAT(run("FIELD new! file= 'scan';").messages, HasSubstr("a folder with a DICOM image"));
}

TEST_F(HostileKinds, AFileNameIsQuotedInTheSuggestedCommand) {
    write("my $(part).msh", "$MeshFormat\n2.2 0 8\n");
    EXPECT_THAT(shell("oscar inspect my*").messages, HasSubstr("`meshio convert 'my $(part).msh' out.vtu`"));
}

TEST_F(HostileKinds, AFileForAnotherClassIsNamedWithThatClass) {
    write("a.xyz", "2\n\nC 0 0 0\nO 1 0 0\n");
    write("a.csv", "t,v\n0,1\n1,2\n");
    const std::string stl = source_path("tests/samples/triangle.stl");
    EXPECT_THAT(run("TABLE new! file= 'a.xyz';").messages,
                HasSubstr("`PARTICLES new: NAME file= \"a.xyz\";`"));
    EXPECT_THAT(run("FIELD new! file= '" + stl + "';").messages,
                HasSubstr("a model, which FIELD does not read"));
    EXPECT_THAT(run("MODEL new! file= 'a.csv';").messages, HasSubstr("a table, which TABLE reads"));
    EXPECT_THAT(run("TAKE new! file= 'a.xyz' whole?;").messages, HasSubstr("which TAKE does not read"));
    EXPECT_THAT(run("SUBTITLE new! file= 'a.xyz';").messages, HasSubstr("a file of particles"));
    EXPECT_THAT(run("MATERIAL new! texture= 'a.xyz';").messages, HasSubstr("a file of particles"));
    EXPECT_THAT(run("< a.csv\n").messages, HasSubstr("a table, which is no script"));
}

TEST_F(HostileKinds, TablesOpenUnderAnyName) {
    for (const char* name : {"a.dat", "a.txt", "a.log", "a.inp", "a.raw", "POSCAR"}) {
        for (const char* text : {"0 1\n1 2\n", "LOGGER, VERSION 2 of rig 4\n\nname kind load\na b 1\nc d 2\n",
                                 "# force for set TOP and time 1\nt;v\n0;1,5\n1;2,5\nTotal;4\n"}) {
            write(name, text);
            EXPECT_THAT(shell("oscar inspect "s + name).printed, HasSubstr("table")) << name << text;
        }
    }
}

TEST_F(HostileKinds, OtherTextIsNoTableAndNoScript) {
    for (const char* text :
         {"integrator = md\nnsteps = 500\ndt = 0.002\n",
          "Solving for p\nTime 1\nno trouble was met so far\nall is well, we hope\nTime 2\nthe run has ended "
          "now\nbye\n",
          "1 2\n3 4\n5 6\n1 2 3\n4 5 6\n7 8 9\n1 2 3\n", "Dear reader, there is no data here.\n"}) {
        write("a.log", text);
        EXPECT_THAT(shell("oscar still a.log").messages, HasSubstr("a.log: error: this is in no format"))
            << text;
    }
    write("film", "ACTOR new: a;\nprint(1, 2\n");
    EXPECT_THAT(shell("oscar film").messages, testing::ContainsRegex("film:[23]:"));
    write("settings.inc", "-- nothing yet\n");
    EXPECT_EQ(printed("< settings.inc\nprint(1);"), "1");
}

using SeveralLogs = Workspace;

std::string poses_from(int first, int last, int y) {
    std::string rows;
    for (int t = first; t <= last; ++t) rows += fmt::format("{} {} {} 0 0 0 0 1\n", 1'700'000'000 + t, t, y);
    return rows;
}

TEST_F(SeveralLogs, ThoseOfTheSameTimeArePathsThatKeepOneClock) {
    write("truth.txt", poses_from(0, 10, 0));
    write("estimate.txt", poses_from(3, 12, 1));
    const std::string script = shell("oscar new truth.txt estimate.txt").printed;
    EXPECT_EQ(printed(script + "print(body1.position, body2.position);"), "(10, 0, 0) (12, 1, 0)");
    EXPECT_EQ(printed(script + "print(log1.time - log2.time);"), "3");
    EXPECT_THAT(run("POSES new! file= ('truth.txt', 'estimate.txt');").messages, HasSubstr("separate runs"));

    write("restart.txt", poses_from(9, 20, 0));
    EXPECT_THAT(shell("oscar new truth.txt restart.txt").printed,
                HasSubstr("(\"truth.txt\", \"restart.txt\")"));
}

TEST_F(SeveralLogs, AFirstStepLongBeforeTheOthersIsShownAndNotBlended) {
    write("a.csv", "t,v\n0,7\n1000,1\n1001,2\n1002,3\n");
    std::string script = shell("oscar new a.csv").printed;
    script.replace(script.rfind("start!"), 0, "fps= 1 tick_actions= { print([table column: 'v']); } ");
    EXPECT_THAT(numbers_in(printed(script)), testing::ElementsAre(7, 1, testing::_, testing::_, 3));
}

}  // namespace
}  // namespace oscar::test
