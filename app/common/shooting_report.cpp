#include "app/common/shooting_report.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace oscar::app {

void ShootingReport::on_start(std::int64_t total) {
    console_.start_progress(total, Console::Clock::now());
}

void ShootingReport::on_progress(std::int64_t done) {
    if (!is_quiet_) console_.show_progress(done, Console::Clock::now());
}

void ShootingReport::on_explanation(const std::string& reasons) {
    console_.print(reasons);
}

void ShootingReport::on_film_finished(const engine::FinishedFilm& film) {
    if (is_quiet_) return;
    const std::string what =
        film.shard ? fmt::format("shard {}/{} of", film.shard->index, film.shard->count) : "wrote";
    console_.print(fmt::format("{} {}: {} ({} drawn, {} reused) in {:.1f} s\n", what, joined(film.paths),
                               counted(film.counts.frames, "frame"), film.counts.rendered, film.counts.reused,
                               film.seconds));
}

void ShootingReport::on_scene_exported(const std::string& path, std::int64_t frames) {
    if (!is_quiet_) console_.print(fmt::format("wrote {}: {}\n", path, counted(frames, "frame")));
}

}  // namespace oscar::app
