#pragma once

// Draws a script's first shot as users get it, and again with a ray for everything.

#include <sstream>

#include "engine/run.hpp"
#include "renderers/renderers.hpp"

namespace oscar::test {

struct BothWays {
    Image drawn;
    Image traced;  ///< With a ray for everything.
};

inline BothWays draw_both_ways(const std::string& script, Quality quality, Size size = {203, 131}) {
    std::ostringstream unread;
    Output output(unread);
    Notices notices;
    engine::Run run(output, notices, {.film = {{.size = size, .quality = quality}}});
    run.execute(engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script})));
    const Shot shot = run.results().reels.at(0).timeline.at(0);
    std::vector<GeometryPtr> geometry(shot.instances.size());
    std::ranges::transform(shot.instances, geometry.begin(),
                           [&](const Instance& one) { return run.geometry().build(one.geometry); });
    return {renderers::make_renderer("RAYTRACER", run.geometry())->draw(shot, geometry),
            renderers::make_reference_tracer(run.geometry())->draw(shot, geometry)};
}

}  // namespace oscar::test
