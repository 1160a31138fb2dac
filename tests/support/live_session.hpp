#pragma once

// Plays the user of a live window with no window and no clock, so that each action has its exact tick.

#include <sstream>

#include "base/notices.hpp"
#include "classes/scene/scene.hpp"
#include "engine/run.hpp"

namespace oscar::test {

class LiveSession {
public:
    using Kind = classes::UserAction::Kind;

    /// Runs to the end of the first tick.
    explicit LiveSession(const std::string& script, engine::RunOptions options = {})
        : run(output_, notices_, std::move(options)) {
        run.user_input().attend();
        if (script.size() < 2000) run.director().heap.stress();  // longer ones would take too long
        run.load(statement_of(script));
        go_to_next_tick();
    }

    /// Does one thing, and runs the tick that gets it.
    void act(Kind kind, const std::string& key = "") {
        run.user_input().add(run.playing_director().schedule().tick() + 1, {kind, key, pointer});
        go_to_next_tick();
    }
    void wait(int ticks) {
        for (int i = 0; i < ticks && is_playing; ++i) act(Kind::none);
    }
    void type(const std::string& key) {
        act(Kind::key_down, key);
        act(Kind::key_up, key);
    }

    /// Puts the pointer over a point of the world, for the next tick.
    void aim_at(const Vec3& point) {
        const Camera view = run.snapshot().camera;
        pointer = {view, view.project(point).value() * Vec2(0.5, -0.5)};
    }
    void press_at(const Vec3& point) {
        aim_at(point);
        act(Kind::press);
    }
    void click_at(const Vec3& point) {
        press_at(point);
        act(Kind::release);
    }
    /// Moves the pointer evenly.
    void move(const Vec3& from, const Vec3& to, int ticks) {
        for (int i = 1; i <= ticks; ++i) {
            aim_at(glm::mix(from, to, 1.0 * i / ticks));
            wait(1);
        }
    }
    void drag(const Vec3& from, const Vec3& to, int ticks = 2) {
        press_at(from);
        move(from, to, ticks);
        act(Kind::release);
    }

    /// What the script has printed since this was last asked.
    std::string printed() { return std::exchange(printed_, {}).str(); }
    /// What `print` shows of these expressions now.
    std::string ask(const std::string& expressions) {
        const std::string before = printed();
        run.evaluate(statement_of("print(" + expressions + ");"));
        std::string answer = printed();
        printed_ << before;
        answer.pop_back();
        return answer;
    }
    double number(const std::string& expression) { return std::stod(ask(expression)); }

    static engine::Statement statement_of(const std::string& script) {
        return engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script}));
    }

    std::string messages;
    std::optional<classes::PointerSight> pointer;
    bool is_playing = false;

private:
    void go_to_next_tick() {
        do {
            is_playing = run.advance();
        } while (is_playing && (run.playing_scene() == nullptr ||
                                !run.user_input().is_open_for(run.playing_scene()->serial())));
    }

    std::ostringstream printed_;
    Output output_{printed_};
    Notices notices_{[this](const std::string& text) { messages += text; }};

public:
    engine::Run run;
};

}  // namespace oscar::test
