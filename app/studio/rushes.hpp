#pragma once

#include "app/prompt/journal.hpp"
#include "engine/session.hpp"
#include "app/studio/cue_sheet.hpp"
#include "base/notices.hpp"
#include "recorder/cut.hpp"

namespace oscar {

struct CommandLine;

/// What runs of a script share until a file changes: its data, and what its commands and programs gave.
struct Stock {
    Stock(const CommandLine& command_line, Notices::Sink sink);

    std::unique_ptr<Session> open_session(Output& output, Notices& warnings);

    const CommandLine& line;
    Notices notices;
    std::shared_ptr<DataLibrary> library;
    std::shared_ptr<Outside> outside = std::make_shared<Outside>();
    Journal commands;
};

/// All that a whole run of a script leaves: enough to draw any frame, with no objects.
struct Rushes {
    /// Runs it. With a muted `output` it starts no command that has run before, and writes no file.
    Rushes(std::shared_ptr<Stock> shared, const std::shared_ptr<const Source>& source, Output& output,
           const std::function<void()>& between_ticks);

    /// Where a camera stands at the start of a reel or, if it is not there, of the next that has it.
    View first_view(const View& present, std::size_t reel) const;

    /// One that the editor has, and that a scene which ran before it had not.
    struct Latecomer {
        std::string id;
        std::string label;
        std::string type;
        std::uint64_t serial;
    };
    std::vector<Latecomer> latecomers_for(Identity scene) const;

    std::shared_ptr<Stock> stock;
    std::shared_ptr<const Source> script;
    std::vector<Reel> reels;
    std::vector<Edit> edits;
    std::optional<Cut> cut;  ///< Nothing if no scene was started.
    std::vector<Lane> lanes;

private:
    void note_latecomers(Director& director);

    std::map<Identity, std::uint64_t> next_serials_;  ///< At each scene's end.
    std::vector<Latecomer> latecomers_;
};

}  // namespace oscar
