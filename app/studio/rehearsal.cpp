#include "app/studio/rehearsal.hpp"

#include <iostream>
#include <set>

#include "classes/scene/scene.hpp"
#include "director/output.hpp"

namespace oscar {

void Rehearsal::run(Stock& stock, const std::shared_ptr<const Source>& script,
                    const std::function<Goal()>& goal, const std::function<void(Progress)>& attend) {
    Notices unheard([](const std::string&) {});
    Output output(std::cout);
    output.is_muted = true;
    const std::unique_ptr<Session> session = stock.open_session(output, unheard);
    session->production.makes_film = false;
    std::set<Identity> scenes_seen;

    const auto progress = [&] {
        const Goal wanted = goal();
        const Scene* scene = Scene::running();
        const std::size_t editors = session->production.editors_started;
        const bool is_in_it = scene != nullptr ? scene->serial() == wanted.scene : editors == wanted.editor;
        if (!is_in_it) return scenes_seen.contains(wanted.scene) ? Progress::past : Progress::on_the_way;
        const Schedule& schedule = Director::current().schedule();
        const auto tick = static_cast<std::int64_t>(wanted.time * schedule.ticks_per_second() + 1e-4);
        if (schedule.tick() == tick) return Progress::there;
        return schedule.tick() < tick ? Progress::on_the_way : Progress::past;
    };
    session->production.between_ticks = [&] {
        if (Scene::running() != nullptr) scenes_seen.insert(Scene::running()->serial());
        do {
            attend(progress());
        } while (progress() != Progress::on_the_way);
    };
    const Goal first = goal();
    session->run(script);
    // A goal that was never met will not be on a second try.
    while (true) attend(goal() == first ? Progress::there : Progress::past);
}

}  // namespace oscar
