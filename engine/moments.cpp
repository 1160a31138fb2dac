#include "engine/moments.hpp"

#include "recorder/cut.hpp"
#include "stage/moment_requests.hpp"

namespace oscar::engine {
namespace {

void request_frame(const recorder::Cut& cut, double frame, bool with_shutter, std::vector<Reel>& reels,
                   MomentRequests& requests) {
    for (const Pane::SceneMoment& moment : cut.moments(frame)) {
        requests.add(reels[moment.reel], moment.time, true);
        if (!with_shutter) continue;
        for (const double time : cut.shutter_times(moment)) requests.add(reels[moment.reel], time, false);
    }
}

MomentRequests requests_of(FilmResults& results, std::optional<double> still_time) {
    MomentRequests requests;
    Notices silent;
    const auto request_film = [&](const recorder::Cut& cut, bool with_shutter) {
        for (std::int64_t frame = 0; frame < cut.frames(); ++frame)
            request_frame(cut, static_cast<double>(frame), with_shutter, results.reels, requests);
    };
    const recorder::Cut last(results, silent);
    // Live plots get a point for each frame, so a still needs all the film's frames to look as it does there.
    request_film(last, !still_time);
    if (still_time) {
        if (last.contains(*still_time))
            request_frame(last, *still_time * last.fps(), true, results.reels, requests);
        return requests;
    }
    for (std::size_t i = 0; i + 1 < results.edits.size(); ++i)
        request_film(recorder::Cut(results.reels, &results.edits[i], silent), true);
    return requests;
}

}  // namespace

void evaluate_moments(Run& run, std::optional<double> still_time) {
    if (!run.results().has_film()) return;
    MomentRequests requests = requests_of(run.results(), still_time);
    if (requests.pending.empty()) return;
    FilmSettings settings = run.settings();
    settings.shots = ShotPolicy::skip;
    settings.writes_takes = false;
    settings.moments = &requests;
    std::string cause = "it did not come when the script was run again";
    try {
        run.replay_aside(settings, [&] { return !requests.pending.empty(); });
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        cause = "running the script again gave an error: " + error.message;
    }
    for (const auto& [scene, left] : requests.pending) {
        left.reel->timeline.drop_moments();
        requests.failures.push_back(
            Diagnostic("between its ticks, this scene is blended and not evaluated: " + cause)
                .at(left.reel->scene_span));
    }
    for (Diagnostic& failure : requests.failures)
        run.notices().warn(std::move(failure).hint("more `ticks_per_frame=` bring the blend closer"));
}

}  // namespace oscar::engine
