#include "app/studio/rushes.hpp"

#include "app/command_line.hpp"
#include "director/output.hpp"

namespace oscar {

Stock::Stock(const CommandLine& command_line, Notices::Sink sink)
    : line(command_line),
      notices(std::move(sink)),
      store(std::make_shared<GeometryStore>(line.cache_folder, notices)) {}

std::unique_ptr<Session> Stock::open_session(Output& output, Notices& warnings) {
    auto session = std::make_unique<Session>(output, warnings, line.options, store, outside);
    session->production.overrides = line.overrides;
    session->director.run_command = [this, &output](const std::string& command, const std::string& folder) {
        return commands.run_command(command, folder, output.is_muted);
    };
    commands.rewind_commands();
    return session;
}

Rushes::Rushes(std::shared_ptr<Stock> shared, const std::shared_ptr<const Source>& source, Output& output,
               const std::function<void()>& between_ticks)
    : stock(std::move(shared)), script(source) {
    const std::unique_ptr<Session> session = stock->open_session(output, stock->notices);
    CueSheet sheet;
    session->production.between_ticks = [&] {
        sheet.note(Director::current());
        between_ticks();
    };
    session->run(script);
    reels = std::move(session->production.reels);
    edits = std::move(session->production.edits);
    if (reels.empty() && edits.empty()) return;
    cut.emplace(reels, edits.empty() ? nullptr : &edits.back(), stock->notices);
    lanes = sheet.lanes(*cut, reels);
}

std::optional<Pane::SceneMoment> Rushes::moment_near(std::int64_t frame) const {
    for (std::int64_t away = 0; !reels.empty() && away < cut->frames(); ++away) {
        for (const std::int64_t near : {frame + away, frame - away}) {
            if (const auto moment = near >= 0 && near < cut->frames() ? cut->moment(near) : std::nullopt)
                return moment;
        }
    }
    return std::nullopt;
}

View Rushes::first_view(const View& present) const {
    for (const Reel& reel : reels) {
        const Shot shot = reel.timeline.at(0);
        if (present.identity != 0 && shot.camera.identity == present.identity) return shot.camera;
        for (const View& other : shot.other_cameras) {
            if (other.identity == present.identity) return other;
        }
    }
    return present;
}

}  // namespace oscar
