#include <fmt/core.h>

#include <set>

#include "base/file.hpp"
#include "tests/support/class_trial.hpp"

// After any method of any class, a saved script brings back all that can be asked, or names what it lacks.

namespace oscar::test {
namespace {

const char* const saved_props = R"(
    ACTOR new: other modeler= [BOX new! size= 0.2] position= (0.3, 2, 0.1); SCALAR new: level; INTEGER new: x; INTEGER new: y;)";

/// For each method that may change something and is not `remembered`: a statement that sends it to `it`, and
/// what is printed afterwards besides all of the object's queries.
const std::map<std::string, std::pair<std::string, std::string>> uses{
    {"OBJECT method:", {"it method: ('twice:', |a| 2 * a);", "print([it twice: 4]);"}},
    {"OBJECT unbind:", {"it delegate~ level; it unbind: 'delegate';", ""}},
    {"OBJECT own:", {"it own: other;", "it new!; print([DIRECTOR new! instances: ACTOR].count);"}},
    {"OBJECT rebuild!",
     {"class ROW : ACTOR { parts { ACTOR new! parent= self; } } ROW new: row rebuild!;",
      "print(row.contents.count);"}},
    {"CAST_MEMBER on!", {"it off! on!;", ""}},
    {"CAST_MEMBER off!", {"it off!;", ""}},
    {"ACTOR rotate_x:", {"it rotate_x: 20;", ""}},
    {"ACTOR rotate_y:", {"it rotate_y: 20;", ""}},
    {"ACTOR rotate_z:", {"it rotate_z: 20;", ""}},
    {"ACTOR aim:", {"it aim: (1, 2, 3);", ""}},
    {"ACTOR part:",
     {"it modeler= [MODEL new! file= 'house.obj']; [it part: 'sign'] position= (1, 2, 3);", ""}},
    {"ACTOR open!", {"it close! open!;", ""}},
    {"ACTOR close!", {"it close!;", ""}},
    {"ACTOR pass_down:", {"other parent= it; it pass_down: ('opacity=', 0.5);", "print(other.opacity);"}},
    {"ACTOR pick_up:", {"it pick_up: other;", "it position.x + 1;"}},
    {"ACTOR drop:", {"it pick_up: other; it position.x + 1; it drop: other;", "it position.x + 1;"}},
    {"ACTOR add_mount:", {"it add_mount: ('top', (0, 1, 0));", ""}},
    {"ACTOR mount:", {"it add_mount: ('top', (0, 1, 0)); [it mount: 'top'] hold: other;", ""}},
    {"MOUNT hold:", {"it hold: other;", ""}},
    {"MOUNT pick_up:", {"it pick_up: other;", ""}},
    {"MOUNT drop!", {"it hold: other; it drop!;", ""}},
    {"SENSOR on!", {"it off! on!;", ""}},
    {"SENSOR off!", {"it off!;", ""}},
    {"INPUT on!", {"it off! on!;", ""}},
    {"INPUT off!", {"it off!;", ""}},
    {"STATE_MACHINE send:", {"it states= ([STATE new: a on: ('go', b)], [STATE new: b]) send: 'go';", ""}},
    {"STATE_MACHINE go:", {"it states= ([STATE new: a], [STATE new: b]) go: b;", ""}},
    {"AGENT attach:", {"it attach: level;", "it write: (level, 3);"}},
    {"AGENT detach:", {"it attach: (level, x) write: (level, 3) detach: level;", ""}},
    {"AGENT detach!", {"it attach: level write: (level, 3) detach!;", ""}},
    {"AGENT write:", {"it attach: level write: (level, 3);", ""}},
    {"AGENT write_at:", {"it attach: level write_at: (level, 0.1, 3);", ""}},
    {"AGENT write_in:", {"it attach: level write_in: (level, 0.1, 3);", ""}},
    {"CONSTRAINT on!", {"it rules= { level value~ x + 1; } off! on!;", "x = 4;"}},
    {"CONSTRAINT off!", {"it rules= { level value~ x + 1; } off!;", "x = 4;"}},
    {"SOLVER solve!", {"it domain: ((x, y), range(4)) different: (x, y); x = 2; it solve!;", "it next!;"}},
    {"SOLVER next!", {"y = 2; it domain: ((x, y), range(4)) solve! next! next!;", "it next!;"}},
    {"SOLVER resume:", {"it domain: (x, range(4)) resume: ((), 0, (-1,), 2, true);", "it next!;"}},
    {"SOLVER free:", {"it domain: ((x, y), range(4)); x = 2; y = 3; it free: x;", "it solve!;"}},
    {"CUE after:", {"it after: [CUE new! duration= 0.1 start!];", ""}},
    {"CUE start!", {"it start= 5 start!;", ""}},
    {"CUE exit!", {"it exit!;", ""}},
    {"CUE tick!", {"it tick!;", ""}},
    {"FRAMING weight:", {"it target= (box, other) weight: (other, 3);", ""}},
    {"COLLECTION add:", {"it add: other;", ""}},
    {"COLLECTION remove:", {"it add: (other, x) remove: x;", ""}},
    {"COLLECTION @", {"it add: (other, x); let last = it[1];", "print(it[0]);"}},
    {"DICTIONARY put:", {"it put: ('k', 3);", "print(it['k']);"}},
    {"DICTIONARY remove:", {"it put: ('k', 3) put: ('l', 4) remove: 'k';", ""}},
    {"LIAISON tick!", {"it tick!;", "it tick!;"}},
    {"MATRIX identity!", {"it scale: 2 identity!;", ""}},
    {"MATRIX multiply:", {"it multiply: [MATRIX new! scale: 2];", ""}},
    {"MATRIX translate:", {"it translate: (1, 2, 3);", ""}},
    {"MATRIX scale:", {"it scale: (1, 2, 3);", ""}},
    {"MATRIX rotate_x:", {"it rotate_x: 20;", ""}},
    {"MATRIX rotate_y:", {"it rotate_y: 20;", ""}},
    {"MATRIX rotate_z:", {"it rotate_z: 20;", ""}},
    {"MATRIX transpose!", {"it rotate_z: 20 transpose!;", ""}},
    {"MATRIX invert!", {"it scale: 2 invert!;", ""}},
    {"SPLINE tick!", {"it points= (0, 1, 5) tick!;", "it tick!;"}},
    {"RECORDER record!", {"it record!;", ""}},
    {"EVENT signal!", {"it signal!;", ""}},
    {"SCRIPT start!", {"it run= { wait(0.1); level = 2; } start!;", ""}},
    {"SCRIPT exit!", {"it run= { wait(0.1); level = 2; } start!; it exit!;", ""}},
    {"ROBOT joint:", {"it joint: ('elbow', 0.4);", ""}},
    {"ROBOT reach:", {"it reach: ('tool', (0.3, 0.1, 0.4));", ""}},
    {"RIG on!", {"it off! on!;", ""}},
    {"RIG off!", {"it off!;", ""}},
    {"RIG rotate_x:", {"it rotate_x: 20;", ""}},
    {"RIG rotate_y:", {"it rotate_y: 20;", ""}},
    {"RIG rotate_z:", {"it rotate_z: 20;", ""}},
    {"RIG link:", {"[it link: it.links[1]] opacity= 0.5;", "print([it link: it.links[1]].opacity);"}},
    {"MODEL part:", {"[it part: 'sign'] opacity= 0.5;", "print([it part: 'sign'].opacity);"}},
    {"BODY add_force:", {"it add_force: (1000, 0, 0);", ""}},
    {"BODY add_force_at:", {"it add_force_at: ((1000, 0, 0), (0, 1, 0));", ""}},
    {"BODY add_torque:", {"it add_torque: (0, 1000, 0);", ""}},
    {"BODY add_impulse:",
     {"it add_impulse: (500, 0, 0); other body= [BODY new! add_impulse: (1, 0, 0)];", ""}},
    {"BODY add_impulse_at:", {"it add_impulse_at: ((500, 0, 0), (0, 1, 0));", ""}},
    {"BODY add_angular_impulse:", {"other body= [BODY new! add_angular_impulse: (0, 1, 0)];", ""}},
    {"JOINT took_hold:",
     {"it took_hold: (((0, 0.7, 0), (0, 0, 0)), ((1, 0, 0, 0), (1, 0, 0, 0)), ((0, 0.7, 0), (0, 0, 0)));",
      ""}},
    {"TABLE add_row:",
     {"it columns= ('t', 'a') add_row: (0, 3) add_row: (1, 5);", "print([it values: 'a']);"}},
};

/// These keep nothing in their receiver: they only ask, act on others, or belong to a scene that is running,
/// which a saved script names as lost. So it does with an ANALYST that has been started.
const std::set<std::string> keeping_nothing{
    "OBJECT new:",         "OBJECT new!",      "OBJECT delete!",     "OBJECT retire!",  "OBJECT is_a:",
    "OBJECT understands:", "OBJECT describe!", "OBJECT why:",        "CLASS restore:",  "PARSER parse:",
    "PARSER evaluate:",    "GENERATOR build!", "GENERATOR start!",   "SCENE start!",    "SCENE exit!",
    "EDITOR start!",       "RENDERER render!", "RENDERER complete!", "SOUND play!",     "TABLE save:",
    "ANALYST start!",      "ANALYST run!",     "ANALYST tell:",      "ANALYST listen!", "ANALYST ask:",
    "ANALYST tick!",       "ANALYST close!",   "ANALYST stop!",      "RENDERER write:"};

/// Those that the saved script may lack, if it says so.
const std::set<std::string> named_as_lost{"STATE_MACHINE send:", "STATE_MACHINE go:", "CUE tick!",
                                          "RECORDER record!"};

class SavedState : public ClassTrial {
protected:
    static std::string setting_with(const Class& type) {
        if (type.name() == "MOUNT")
            return "ACTOR new: arm add_mount: ('hand', (0, 1, 0)); let it = [arm mount: 'hand'];";
        return setup_script_for(type);
    }

    /// A script that prints all that `it` can be asked, at each tick of a short scene.
    static std::string questions_for(const Class& type) {
        std::string asked = "print(other.world_position, other.orientation, level.value, x.value, y.value);";
        const auto ask = [&](const std::string& query) {
            asked += fmt::format("try {{ print('{0}', [it {0}]); }} catch e {{ }}\n", query);
        };
        for (const SlotInfo* slot : type.slots()) {
            if (slot->is_listed) ask(slot->name + "?");
        }
        for (const Class* one = &type; one != nullptr; one = one->parent()) {
            for (const MethodInfo& method : one->own_methods()) {
                if (method.selector.ends_with('?')) ask(method.selector);
            }
        }
        return fmt::format(
            "function ask() {{ {} }} ask(); SCENE new! fps= 10 duration= 0.3 tick_actions= {{ ask(); }} "
            "start!;",
            asked);
    }

    void try_out(const Class& type, const std::string& method) {
        const auto& [statement, afterwards] = uses.at(method);
        const std::string questions = afterwards + questions_for(type);
        const Outcome before = run(saved_props + setting_with(type) + statement +
                                   "DIRECTOR new! save: 'saved.osc';" + questions);
        ASSERT_EQ(before.status, 0) << before.messages;
        const bool lacks = before.messages.find("saved.osc lacks") != std::string::npos;
        EXPECT_EQ(lacks, named_as_lost.contains(method)) << before.messages;
        if (lacks) return;
        const Outcome after = run("< saved.osc\n" + questions);
        EXPECT_EQ(after.printed, before.printed) << after.messages << read_file("saved.osc");
    }

    /// One of whose objects the method can be asked.
    static const Class& kind_of(const Class& type) {
        static const std::map<std::string, std::string> kinds{
            {"CAST_MEMBER", "ACTOR"}, {"CUE", "MOVE"},  {"INPUT", "POINTER"},
            {"LIAISON", "PARTICLES"}, {"RIG", "ROBOT"}, {"JOINT", "HINGE"}};
        return kinds.contains(type.name()) ? *type.director().find_class(kinds.at(type.name())) : type;
    }
};

TEST_F(SavedState, NoMethodKeepsWhatASavedScriptSilentlyLacks) {
    QuietRun declarations;
    std::size_t tried = 0;
    for (const Class* type : declarations.director().classes()) {
        for (const MethodInfo& info : type->own_methods()) {
            const std::string method = type->name() + " " + info.selector;
            SCOPED_TRACE(method);
            if (uses.contains(method)) {
                try_out(kind_of(*type), method);
                ++tried;
            } else if (!info.is_read_only && !info.is_recorded && !keeping_nothing.contains(method)) {
                ADD_FAILURE() << "make it const, mark it as remembered, or add a use of it here";
            }
        }
    }
    EXPECT_EQ(tried, uses.size());
}

TEST_F(SavedState, RandomNumbersGoOnWhereTheyWere) {
    for (const std::string start : {"random((1, 1, 1));", "seed(5); shuffle(range(9));"}) {
        const std::string next = printed(start + "DIRECTOR new! save: 'saved.osc'; print(random());");
        EXPECT_EQ(printed("< saved.osc\nprint(random());"), next);
    }
}

}  // namespace
}  // namespace oscar::test
