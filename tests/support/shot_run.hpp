#pragma once

// Runs a script to its end, for tests that read the shots of its film rather than their pixels.

#include <sstream>

#include "engine/moments.hpp"
#include "recorder/cut.hpp"

namespace oscar::test {

class ShotRun {
public:
    explicit ShotRun(const std::string& script, std::optional<double> still_time = std::nullopt)
        : run_(output_, notices_) {
        run_.execute(engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script})));
        engine::evaluate_moments(run_, still_time);
        cut_.emplace(run_.results(), notices_);
    }

    int frames() const { return static_cast<int>(cut_->frames()); }
    Shot shot(double frame) const { return *cut_->frame(frame).main_shot(); }
    std::string printed() const { return printed_.str(); }
    geometry::GeometryStore& store() const { return run_.geometry(); }

    std::string messages;

private:
    std::ostringstream printed_;
    Output output_{printed_};
    Notices notices_{[this](const std::string& text) { messages += text; }};
    engine::Run run_;
    std::optional<recorder::Cut> cut_;
};

inline const Instance& instance_named(const Shot& shot, const std::string& name) {
    return shot.instances.at(std::ranges::find(shot.instances, name, &Instance::name) -
                             shot.instances.begin());
}

inline Vec3 position_in(const Shot& shot, const std::string& name) {
    return instance_named(shot, name).transform[3];
}

/// The first overlay of this type. Throws if there is none.
template <class Content>
Content overlay_in(const Shot& shot) {
    const auto is_it = [](const Overlay& one) { return std::holds_alternative<Content>(one.content); };
    return std::get<Content>(
        shot.overlays.at(std::ranges::find_if(shot.overlays, is_it) - shot.overlays.begin()).content);
}

}  // namespace oscar::test
