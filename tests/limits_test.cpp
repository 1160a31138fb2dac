#include <fmt/core.h>

#include "tests/support/workspace.hpp"

// Each limit in docs/formats.md. The real program runs with little memory and little processor time.

namespace oscar::test {
namespace {

struct Excess {
    const char* name;
    const char* command;  ///< `repeat N TEXT` prints the text so many times.
    const char* complaint;
};

const std::vector<Excess> excesses{
    {"ScriptSize", "head -c 70000000 /dev/zero | tr '\\0' ' ' > a.osc; oscar a.osc", "64 MB"},
    {"EndlessScript", "yes 'print(1);' | oscar -", "64 MB"},
    {"Nesting", "repeat 100000 '(' > a.osc; oscar a.osc", "200"},
    {"Operators", "{ echo 'print('; repeat 100000 '1 + '; echo '1);'; } > a.osc; oscar a.osc",
     "2000 operators"},
    {"Includes", "for i in $(seq 0 40); do echo \"< $((i + 1)).osc\" > $i.osc; done; oscar 0.osc", "32"},
    {"Calls", "echo 'function f(n) { return f(n + 1); } f(0);' | oscar -", "10000"},
    {"Actions",
     "echo 'CUE new: c tick_actions= { [CUE new! tick_actions= c.tick_actions] tick!; } tick!;' | oscar -",
     "200 deep"},
    {"List", "echo 'range(1e9);' | oscar -", "100 million"},
    {"DoubledList", "echo 'let a = (1, 2); while true { a = (a, a); }' | oscar -", "100 million"},
    {"Text", "echo 'let a = \"x\"; while true { a = a + a; }' | oscar -", "100 MB"},
    {"PictureSide", "echo 'SCENE new! renderers= [RAYTRACER new! size= (20000, 9)] start!;' | oscar -",
     "16384"},
    {"Frames", "echo 'SCENE new! duration= 1e6 start!;' | oscar -", "million frames"},
    {"FrameRate", "echo 'SCENE new! fps= 1000 start!;' | oscar -", "240"},
    {"Texture",
     "ffmpeg -v error -f lavfi -i color=s=16400x2 -frames 1 a.png; "
     "echo 'ACTOR new! modeler= [BOX new!] material= [MATERIAL new! texture= a.png]; SCENE new! start!;' | "
     "oscar -",
     "16384"},
    {"Atoms", "printf '600000000\\n\\nC 0 0 0\\n' > a.xyz; oscar inspect a.xyz", "a.xyz:1"},
    {"Line", "{ echo t,x; repeat 5000000 1; } > a.csv; oscar inspect a.csv", "a.csv"},
    {"LegacyVtk",
     "printf '# vtk DataFile Version 3.0\\na\\nBINARY\\nDATASET POLYDATA\\nPOINTS 3 float\\n' > a.vtk; "
     "truncate -s 2200M a.vtk; oscar inspect a.vtk",
     "2 GB"},
    {"ArrayColumns",
     "/usr/bin/python3 -c 'import numpy; numpy.save(\"a.npy\", numpy.zeros((2, 1000001)))'; oscar inspect "
     "a.npy",
     "1000000 columns"},
    {"ColumnsOfThreeAxes",
     "/usr/bin/python3 -c 'import numpy; numpy.save(\"a.npy\", numpy.zeros((2, 6667, 3)))'; "
     "echo 'TABLE new! file= \"a.npy\" steps?;' | oscar -",
     "20000 columns"},
    {"ModelParts",
     "{ echo '#VRML V2.0 utf8'; seq -f 'DEF n%.0f Group { }' 200001; } > a.wrl; oscar inspect a.wrl",
     "200,000 parts"},
    {"ModelNesting",
     "{ echo '#VRML V2.0 utf8'; repeat 100000 'Group { children ['; } > a.wrl; oscar inspect a.wrl",
     "200 deep"},
    {"RibRequests",
     "for i in $(seq 0 39); do for twice in 1 2; do echo \"ReadArchive \\\"$((i + 1)).rib\\\"\"; done > "
     "$i.rib; done; "
     "echo 'Identity' > 40.rib; oscar inspect 0.rib",
     "repeat without bounds"},
    {"Selection",
     "printf '1\\n\\nC 0 0 0\\n' > a.xyz; "
     "{ printf 'PARTICLES new! file= a.xyz select= \"'; repeat 100000 'not '; echo 'all\" count?;'; } | "
     "oscar -",
     "too much nesting"},
    {"NumberedJoints", "echo 'ROBOT new! joint_100= [ACTOR new!];' | oscar -", "joint_100"},
};

class Limit : public Workspace, public testing::WithParamInterface<Excess> {};

TEST_P(Limit, GivesAnErrorAndNotACrash) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const char* const caps = "";  // the sanitizers reserve terabytes
#else
    const char* const caps = "ulimit -d 1000000; ulimit -t 30;";
#endif
    const Outcome outcome = shell(fmt::format(
        R"(repeat() {{ yes "$2" | head -n "$1" | tr -d '\n'; }}; oscar() {{ ({} command oscar --threads 2 "$@"); }}; {})",
        caps, GetParam().command));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages.substr(0, 2000),
                testing::AllOf(HasSubstr("error: "), HasSubstr(GetParam().complaint)));
    EXPECT_THAT(outcome.messages, Not(HasSubstr("out of memory")));
}

INSTANTIATE_TEST_SUITE_P(Stated, Limit, testing::ValuesIn(excesses),
                         [](const auto& one) { return one.param.name; });

}  // namespace
}  // namespace oscar::test
