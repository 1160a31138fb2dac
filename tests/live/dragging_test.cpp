#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/live_session.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Dragging = Workspace;
using Act = LiveSession::Kind;

const std::string slanted_camera = "CAMERA new! position= (3, 9, 14) focal_point= (1, 0, 0);";
const std::string open_scene = "SCENE new: film start!;";

TEST_F(Dragging, TheHeldPointStaysUnderThePointerWhateverTheParent) {
    LiveSession user(slanted_camera + R"(
        ACTOR new: tray position= (1, 0, -1) orientation= (0, 90, 0) scale= 2;
        ACTOR new: cup parent= tray position= (0.5, 0, 0);
        ACTOR new! parent= cup modeler= [BOX new! size= 0.5];
        ACTOR new: other modeler= [BOX new!] position= (-3, 0, 0);
        ACTOR new: shadow position~ cup.world_position * (1, 0, 0);
        POINTER new: mouse;
        DRAGGER new: hand of= cup plane= "y";
        SCRIPT new! run= { wait(hand.grabbed); print(hand.actor, hand.from); wait(hand.dropped); print(round(hand.to, 6)); } start!;
        SCENE new! duration= 9 start!;)");
    user.drag({-3, 0.5, 0}, {0, 0.5, 3});
    EXPECT_EQ(user.ask("other.position"), "(-3, 0, 0)");
    user.press_at({1.2, 0.5, -1.9});
    user.move({1.2, 0.5, -1.9}, {4.2, 0.5, 0.1}, 3);
    EXPECT_EQ(
        user.ask("round(cup.world_position, 6), round(shadow.position.x, 6), hand.holding, mouse.actor"),
        "(4, 0, 0) 4 true nil");
    user.act(Act::release);
    user.move({4.2, 0.5, 0.1}, {0, 0, 0}, 2);
    EXPECT_EQ(user.ask("round(cup.world_position, 6), hand.holding"), "(4, 0, 0) false");
    EXPECT_EQ(user.printed(), "cup (0.5, 0, 0)\n(-0.5, 0, 1.5)\n");
}

TEST_F(Dragging, WithNoPlaneItKeepsItsDistanceFromTheCamera) {
    LiveSession user("CAMERA new! position= (0, 0, 9); ACTOR new: box modeler= [BOX new!]; DRAGGER new!;" +
                     open_scene);
    user.drag({0.1, 0.2, 0.5}, {1.1, -0.8, 0.5});
    EXPECT_EQ(user.ask("round(box.position, 6)"), "(1, -1, 0)");
}

TEST_F(Dragging, AConstraintHasTheLastWord) {
    LiveSession user(slanted_camera + R"(
        class PAWN : ACTOR {}
        PAWN new: pawn modeler= [BOX new!];
        CONSTRAINT new! corrects= true rules= { pawn position~ clamp(round(pawn.position), 0, 3); };
        DRAGGER new: hand of= PAWN plane= "y";)" +
                     open_scene);
    user.press_at({0, 0.5, 0});
    // Steps that are each too small to reach the next square add up.
    user.move({0, 0.5, 0}, {1.7, 0.5, 4.4}, 20);
    EXPECT_EQ(user.ask("pawn.position, round(hand.to, 6)"), "(2, 0, 3) (1.7, 0, 4.4)");
}

TEST_F(Dragging, AnAgentIsBlendedWithTheHand) {
    LiveSession user(slanted_camera + R"(
        VECTOR new: spot value= (0, 0, 0);
        ACTOR new: box modeler= [BOX new!] position~ spot;
        AGENT new! weight= 3 attach: spot write: (spot, (0, 0, 0));
        AGENT new: pull attach: spot;
        DRAGGER new! plane= "y" move= |to| { pull write: (spot, to); };)" +
                     open_scene);
    user.drag({0, 0.5, 0}, {4, 0.5, 2});
    EXPECT_EQ(user.ask("round(box.position, 6)"), "(1, 0, 0.5)");
}

TEST_F(Dragging, TheSolverMovesTheOtherQueens) {
    LiveSession user(slanted_camera + R"(
        let rows = map(range(4), |i| [INTEGER new!]);
        SOLVER new: puzzle domain: (rows, range(4)) different: rows;
        for i in range(4) { for j in range(i) { puzzle require: ((rows[i], rows[j]), |a, b| abs(a - b) != i - j); } }
        puzzle solve!;
        let queens = map(range(4), |i| [ACTOR new! modeler= [BOX new! size= 0.5] position~ (i, 0, rows[i].value)]);
        DRAGGER new! of= queens plane= "y" move= |to| { rows[self.position.x] value= round(to.z); };)" +
                     open_scene);
    // Four queens have only these two solutions.
    ASSERT_EQ(user.ask("map(queens, |one| one.position.z)"), "(1, 3, 0, 2)");
    user.drag({0, 0.25, 1}, {0, 0.25, 2.1});
    EXPECT_EQ(user.ask("map(queens, |one| one.position.z)"), "(2, 0, 3, 1)");
}

TEST_F(Dragging, WhatIsDeletedOrTurnedOffIsDropped) {
    for (const std::string change : {"box delete!", "box off!", "hand off!"}) {
        LiveSession user(slanted_camera +
                         "ACTOR new: box modeler= [BOX new!] body= [BODY new!]; DRAGGER new: hand;"
                         "SCENE new! run= { wait(hand.grabbed); wait(0.1); " +
                         change + "; wait(hand.dropped); print(hand.holding); } start!;");
        user.press_at({0, 0.5, 0});
        user.wait(9);
        EXPECT_EQ(user.printed(), "false\n") << change;
    }
}

const std::string front_camera = "CAMERA new! position= (1, 1, 12) focal_point= (1, 1, 0);";

TEST_F(Dragging, AThrownBodyLeavesAtThePointersSpeedAndFliesFree) {
    for (const std::string extra : {"", "ball.body mass= 0.001;", "DRAG new! linear= 1e-9;"}) {
        LiveSession user(front_camera + R"(
            ACTOR new: ball modeler= [SPHERE new! radius= 0.01] body= [BODY new! mass= 40];
            DRAGGER new!;)" +
                         extra + open_scene);
        const Vec3 start(0, user.number("ball.position.y") - 9.81 / 24 / 24 / 2, 0.01);
        user.press_at(start);
        user.move(start, start + Vec3(1, 2, 0), 12);
        user.act(Act::release);
        EXPECT_NEAR(user.number("ball.body.velocity.x"), 2, 0.04) << extra;
        const double rise = user.number("ball.body.velocity.y");
        EXPECT_NEAR(rise, 4, 0.08) << extra;
        user.wait(12);
        EXPECT_NEAR(user.number("ball.body.velocity.y"), rise - 9.81 / 2, 1e-6) << extra;
    }
}

TEST_F(Dragging, ABodyPushesOthersAndStopsAtAWall) {
    for (const std::string kind : {"mass= 1", "kinematic= true"}) {
        LiveSession user(front_camera + "FLOOR new!; ACTOR new: pusher body= [BODY new! " + kind + R"(]
                modeler= [BOX new! size= 0.4] position= (0, 0.2, 0);
            ACTOR new: crate modeler= [BOX new! size= (0.6, 0.4, 3)] position= (1, 0.2, 0) body= [BODY new! mass= 3];
            ACTOR new! modeler= [BOX new! size= (0.2, 9, 9)] position= (-1, 0, 0) body= [BODY new! static= true];
            DRAGGER new! of= pusher;)" +
                         open_scene);
        user.wait(48);  // they fall asleep
        user.press_at({0, 0.2, 0.2});
        user.move({0, 0.2, 0.2}, {2, 0.2, 0.2}, 72);
        user.wait(24);
        EXPECT_NEAR(user.number("pusher.position.x"), 2, 0.05) << kind;
        EXPECT_NEAR(user.number("crate.position.x"), 2.5, 0.08) << kind;
        if (kind != "mass= 1") continue;
        user.move({2, 0.2, 0.2}, {-3, 0.2, 0.2}, 2);
        user.wait(24);
        EXPECT_GT(user.number("pusher.bounds[0]"), -0.91);
        EXPECT_LT(user.number("pusher.bounds[0]"), -0.89);
    }
}

TEST_F(Dragging, ALooseBodyThatIsHeldByACornerNeitherSwingsNorLeavesThePlane) {
    LiveSession user(front_camera + R"(
        FLOOR new!;
        ACTOR new: box modeler= [BOX new!] scale= (2, 1, 0.4) position= (0, 0.5, 0) orientation.y= 90
            body= [BODY new! center_of_mass= (0.1, -0.2, 0)];
        DRAGGER new! plane= "z";)" +
                     open_scene);
    user.press_at({0.15, 0.9, 1});
    user.move({0.15, 0.9, 1}, {2.15, 2.9, 1}, 6);
    user.wait(12);
    EXPECT_NEAR(user.number("hypot(box.position.x - 2, box.position.z)"), 0, 1e-4);
    EXPECT_NEAR(user.number("box.position.y"), 2.5, 0.01);  // it sags a little on the spring
    EXPECT_NEAR(user.number("distance(box.orientation, (0, 90, 0))"), 0, 0.01);
}

TEST_F(Dragging, ALightHandleLiftsWhatIsJointedToIt) {
    LiveSession user(front_camera + R"(
        FLOOR new!;
        ACTOR new: load modeler= [BOX new! size= 0.4] position= (0, 0.2, 0) body= [BODY new! mass= 20 damping= 3];
        ACTOR new: handle modeler= [SPHERE new! radius= 0.05] position= (0, 0.6, 0) body= [BODY new! mass= 0.2];
        BALL new: link between= (handle, load) anchor= (0, 0.6, 0);
        DRAGGER new!;)" +
                     open_scene);
    user.press_at({0, 0.6, 0.05});
    user.move({0, 0.6, 0.05}, {1, 2, 0.05}, 24);
    user.wait(96);
    EXPECT_NEAR(user.number("load.position.x"), 1, 0.06);
    EXPECT_NEAR(user.number("load.position.y"), 1.6, 0.1);
    EXPECT_NEAR(user.number("distance(load.position, handle.position)"), 0.4, 0.002);
    EXPECT_NEAR(user.number("length(link.force)"), 20 * 9.81, 4);
}

TEST_F(Dragging, ADoorTurnsOnItsHingeTowardsThePointer) {
    LiveSession user(front_camera + R"(
        ACTOR new: door modeler= [BOX new! size= (1, 0.1, 0.1)] position= (0.5, 0, 0) body= [BODY new!];
        HINGE new: hinge between= door anchor= (0, 0, 0) axis= "z";
        DRAGGER new!; SCENE new! world.gravity= 0 start!;)");
    user.press_at({0.9, 0, 0.05});
    user.move({0.9, 0, 0.05}, {1, 1.2, 0.05}, 12);
    user.wait(24);
    EXPECT_NEAR(user.number("hinge.angle"), glm::degrees(std::atan(1.2)), 0.1);
    EXPECT_NEAR(user.number("length(door.position)"), 0.5, 1e-3);
}

TEST_F(Dragging, StrengthLimitsTheForce) {
    LiveSession user(front_camera + R"(
        ACTOR new: ball modeler= [SPHERE new! radius= 0.01] body= [BODY new! mass= 4];
        DRAGGER new! strength= 2; SCENE new! world.gravity= 0 start!;)");
    user.press_at({0, 0, 0});
    user.aim_at({3, 0, 0});
    user.wait(25);
    EXPECT_NEAR(user.number("ball.body.velocity.x"), 2.0 / 4, 0.01);
}

/// Squares have the numbers that books on draughts use, from 1 at red's side to 32 at white's.
class Draughts : public Workspace {
protected:
    void play(int from, int to) {
        user.drag(place_of(from), place_of(to) + Vec3(0.2, 0, -0.1));
        user.wait(45);
    }
    static Vec3 place_of(int square) {
        const int row = (square - 1) / 4;
        return {2 * ((square - 1) % 4) + (row + 1) % 2, 0.15, row};
    }
    /// The side of the man who is drawn there, or "nil".
    std::string side_at(int square) {
        const Vec3 place = place_of(square);
        return user.ask(fmt::format(
            "concat(map(filter(men, |man| man.position == ({}, 0, {})), |man| man.side), (nil,))[0]", place.x,
            place.z));
    }

    LiveSession user{read_file(source_path("scripts/draughts.osc")),
                     {.script = {.definitions = {{"players", "2"}}}, .film = {.shots = ShotPolicy::skip}}};
};

TEST_F(Draughts, HasTheKnownNumbersOfOpenings) {
    user.run.evaluate(LiveSession::statement_of(R"(
        function openings(side, depth) {
            if depth == 1 { return count(legal_moves(side)); }
            return sum(map(legal_moves(side), |move| {
                let from = move[0].square;
                move[0] square= move[1];
                let found = openings(1 - side, depth - 1);
                move[0] square= from;
                return found;
            }));
        })"));
    EXPECT_EQ(user.ask("openings(0, 1), openings(0, 2), openings(0, 3)"), "7 49 302");
}

TEST_F(Draughts, RefusesWrongMovesAndForcesCaptures) {
    play(11, 15);  // out of turn
    play(22, 14);  // too far
    EXPECT_EQ(side_at(11) + side_at(22) + side_at(14) + side_at(15), "10nilnil");
    play(22, 18);
    play(11, 15);
    play(24, 20);  // white must take
    EXPECT_EQ(side_at(24) + user.ask("caption.text"), "0White to move");
    play(18, 11);
    EXPECT_EQ(side_at(11) + side_at(15) + side_at(18), "0nilnil");
    EXPECT_EQ(user.ask("count(team(1)), caption.text"), "11 Red to move");
}

TEST_F(Draughts, ADoubleJumpCrownsAManAndWins) {
    play(22, 18);
    // Only two of red's men are left, of which one is about to step into line.
    user.run.evaluate(
        LiveSession::statement_of("men remove: filter(team(1), |man| not contains(((4, 0, 1), (5, 0, 2), (3, "
                                  "0, 2)), man.square) or man.square.x == 3);"
                                  "choices = legal_moves(1);"));
    play(11, 15);
    play(18, 11);
    EXPECT_EQ(user.ask("caption.text"), "White to move");
    play(11, 2);
    EXPECT_EQ(user.ask("man_at((3, 0, 0)).king"), "true");
    user.wait(200);
    EXPECT_FALSE(user.is_playing);
    EXPECT_EQ(user.printed(), "White wins\n");
}

}  // namespace
}  // namespace oscar::test
