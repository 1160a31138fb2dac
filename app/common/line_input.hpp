#pragma once

// Sources of input lines for the prompt and `oscar console`: a pipe, or a terminal with line editing.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/common/completion.hpp"

namespace oscar::app {

class LineInput {
public:
    virtual ~LineInput() = default;

    /// The next line without its newline, or nothing at the end of the input. Throws if interrupted.
    virtual std::optional<std::string> read(const std::string& prompt) = 0;
    /// Whether more input is ready, as in a pipe or a paste.
    virtual bool has_more_waiting() = 0;
};

/// Standard input, with no prompts.
std::unique_ptr<LineInput> open_piped_input();

/// The terminal, with editing and history. `complete` gets the line up to the cursor. An empty `history_file`
/// saves no history. When a signal that is no interrupt wakes the editor, the line is cleared and `on_signal`
/// is called: it may print, or return false to end the input.
std::unique_ptr<LineInput> open_line_editor(std::function<Completion(const std::string&)> complete,
                                            const std::string& history_file,
                                            std::function<bool()> on_signal = {});

}  // namespace oscar::app
