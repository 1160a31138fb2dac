#pragma once

// Prints the progress and the results of shooting on the console.

#include "app/common/terminal.hpp"
#include "engine/shooting/options.hpp"

namespace oscar::app {

class ShootingReport final : public engine::ShootingObserver {
public:
    /// A quiet report prints only the output of --explain.
    ShootingReport(Console& console, bool is_quiet) : console_(console), is_quiet_(is_quiet) {}

    void on_start(std::int64_t total) override;
    void on_progress(std::int64_t done) override;
    void on_explanation(const std::string& reasons) override;
    void on_film_finished(const engine::FinishedFilm& film) override;
    void on_scene_exported(const std::string& path, std::int64_t frames) override;

private:
    Console& console_;
    bool is_quiet_;
};

}  // namespace oscar::app
