#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Play : public Workspace {
protected:
    /// The data time at each frame.
    std::vector<double> shown(const std::string& cues, const std::string& scene = "fps= 4") const {
        write("log.txt", "0 0 0 0\n1 1 0 0\n4 2 0 0\n6 3 0 0\n");
        return numbers_in(printed("POSES new: log file= 'log.txt';" + cues + "SCENE new: film cues= cues " +
                                  scene + " tick_actions= { print(round(log.time, 6)); } start!;"));
    }
    using Times = std::vector<double>;
};

TEST_F(Play, WithADurationShowsBothEnds) {
    EXPECT_EQ(shown("PLAY new: cues liaison= log duration= 1;"), (Times{0, 2, 4, 6}));
    EXPECT_EQ(shown("PLAY new: cues liaison= log from= 3 to= 1 start= 0.1 duration= 0.7;"),
              (Times{0, 3, 2, 1}));
    EXPECT_EQ(shown("PLAY new: cues liaison= log duration= 1.1;", "fps= 4 duration= 1.1"),
              (Times{0, 2, 4, 6}));
}

TEST_F(Play, WithNeitherShowsOneStepAFrame) {
    EXPECT_EQ(shown("PLAY new: cues liaison= log;"), (Times{0, 1, 4, 6}));
}

TEST_F(Play, WithASpeedKeepsTimeAtAnyRate) {
    EXPECT_EQ(shown("PLAY new: cues liaison= log speed= 6;"), (Times{0, 1.5, 3, 4.5}));
    EXPECT_EQ(shown("PLAY new: cues liaison= log speed= -6;", "fps= 2"), (Times{6, 3}));
}

TEST_F(Play, GoesOnFromAnotherWithNoDoubledFrame) {
    const std::string two =
        "PLAY new: a liaison= log to= 2 duration= 0.75; PLAY new: b liaison= log duration= 0.5;";
    EXPECT_EQ(shown(two + "b after: a; let cues = (a, b);"), (Times{0, 1, 2, 4, 6}));
    EXPECT_EQ(shown(two + "SEQUENCE new: cues cues= (a, b);"), (Times{0, 1, 2, 4, 6}));
}

TEST_F(Play, GoesOnAtASpeedOrStepByStepUnderAnOrbit) {
    EXPECT_EQ(shown("PLAY new: a liaison= log to= 2 duration= 0.5; let cues = (a, [PLAY new! liaison= log "
                    "after: a speed= 8]);"),
              (Times{0, 2, 4, 6}));
    EXPECT_EQ(shown("PLAY new: a liaison= log to= 1; let cues = (a, [PLAY new! liaison= log after: a], "
                    "[ORBIT new!]);"),
              (Times{0, 1, 4, 6}));
}

TEST_F(Play, ALiaisonAmongTheCuesTellsTheTimeThatItShows) {
    EXPECT_EQ(shown("let cues = [log time_scale= 4];", "fps= 4 duration= 1"), (Times{0, 1, 2, 3}));
}

TEST_F(Play, AFollowerKeepsItsOwnScaleAndOffset) {
    EXPECT_EQ(shown("log follows= lead time_scale= 0.5 time_offset= 1; POSES new: lead file= 'log.txt'; PLAY "
                    "new: cues liaison= lead duration= 1;"),
              (Times{1, 2, 3, 4}));
}

TEST_F(Play, VisibleDataThatIsNeverPlayedGetsAWarning) {
    write("log.txt", "0 0 0 0\n1 1 0 0\n");
    const std::string start = "POSES new: log file= 'log.txt' actor= [ACTOR new!]";
    EXPECT_THAT(run(start + "; SCENE new: s duration= 1 start!;").messages,
                HasSubstr("the time of the POSES `log` never moves"));
    EXPECT_EQ(run(start + " step= 1; SCENE new: s duration= 1 start!;").messages, "");
}

}  // namespace
}  // namespace oscar::test
