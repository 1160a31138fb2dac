#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/common/completion.hpp"

namespace oscar {

/// Where the prompt's lines come from.
class LineInput {
public:
    virtual ~LineInput() = default;

    /// A line without its end; nothing at the end of the input. Throws if it is interrupted.
    virtual std::optional<std::string> read(const std::string& prompt) = 0;
    /// Whether the next line does not have to be typed first.
    virtual bool has_more_waiting() = 0;
};

/// Standard input, with no prompts.
std::unique_ptr<LineInput> open_piped_input();

/// The terminal, with editing and history. `complete` gets the line up to the cursor. With an empty
/// `history_file`, the history is not kept.
/// If some other signal breaks off its wait, `on_signal` may print in the line's place, or with false end the
/// input.
std::unique_ptr<LineInput> open_line_editor(std::function<Completion(const std::string&)> complete,
                                            const std::string& history_file,
                                            std::function<bool()> on_signal = {});

}  // namespace oscar
