#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Fmt = Workspace;

TEST_F(Fmt, EvensOutSpacingAndIndentsAndKeepsComments) {
    write("in", R"(

# Title
ACTOR  new:a position =(1,2 ,3)   -- where
  color="red";let n=-1;n+2*- -n ;


if n>1
{ print( a . position.x,[a opacity ?] ) ;
        -- last
} else{ a off! ; }
class B:ACTOR{slot s=1;
method go : x{self s+x;}}
CUE new:c tick_actions={
a.position.y=sin(n);}at:(1,| |{ });
function f ( x,y ){return map(x,|v|v[0]);}
!   ls   -l
)");
    EXPECT_EQ(shell("oscar fmt - < in").printed, R"(# Title
ACTOR new: a position= (1, 2, 3)  -- where
    color= "red";
let n = -1;
n + 2 * - -n;

if n > 1 {
    print(a.position.x, [a opacity?]);
    -- last
} else { a off!; }
class B : ACTOR {
    slot s = 1;
    method go: x { self s+ x; }
}
CUE new: c tick_actions= {
    a.position.y = sin(n);
} at: (1, || {});
function f(x, y) { return map(x, |v| v[0]); }
! ls   -l
)");
}

TEST_F(Fmt, WrapsALongStatementBetweenItsMessages) {
    const std::string name(50, 'x');
    write("in", "a first= " + name + " second= " + name + " on!;");
    EXPECT_EQ(shell("oscar fmt - < in").printed, "a first= " + name + "\n    second= " + name + " on!;\n");
}

TEST_F(Fmt, OpensUpABodyThatIsTooLongForItsLine) {
    const std::string call = "f(" + std::string(50, 'x') + ");";
    write("in", "if a { " + call + " } else { g({ h(); }); " + call + " }");
    EXPECT_EQ(shell("oscar fmt - < in").printed,
              "if a {\n    " + call + "\n} else {\n    g({ h(); });\n    " + call + "\n}\n");
}

TEST_F(Fmt, ChangesAFileOnceAndKeepsItsMarkLineEndsAndMode) {
    write("a.osc", "\uFEFFlet a='x\r\ny';\r\n");
    write("broken.osc", "let  = 1;");
    EXPECT_EQ(shell("chmod 750 a.osc; oscar fmt --check a.osc").status, 1);
    const Outcome outcome = shell("oscar fmt broken.osc a.osc");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, testing::StartsWith("broken.osc:1:6: error"));
    EXPECT_EQ(read_file("broken.osc"), "let  = 1;");
    EXPECT_EQ(read_file("a.osc"), "\uFEFFlet a = 'x\r\ny';\r\n");
    const std::string before = shell("stat -c '%a %i %y' a.osc").printed;
    EXPECT_THAT(before, testing::StartsWith("750"));
    EXPECT_EQ(shell("oscar fmt a.osc && oscar fmt --check a.osc && stat -c '%a %i %y' a.osc").printed,
              before);
}

TEST_F(Fmt, TheExamplesAreFormatted) {
    EXPECT_EQ(shell("oscar fmt --check '" + source_path("scripts") + "'/*.osc").messages, "");
}

}  // namespace
}  // namespace oscar::test
