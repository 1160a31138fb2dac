#pragma once

// Tab completion of statements and file names, for the prompt, consoles and the language server.

#include <string>
#include <string_view>
#include <vector>

namespace oscar::inline director {
class Director;
class Class;
struct SlotInfo;
}  // namespace oscar::inline director

namespace oscar::app {

struct Completion {
    std::size_t typed = 0;             ///< How many bytes of each choice are there already.
    std::vector<std::string> choices;  ///< Sorted.
    const Class* receiver = nullptr;   ///< Set if the choices are this class's selectors.
    bool is_local = false;  ///< What is typed is the whole name of a parameter, or of a variable in a body.
};

/// What could stand at the end of `text`, which starts at the beginning of a statement: a name, a selector of
/// the receiver, one of a slot's words, or a file.
Completion complete_statement(Director& director, std::string_view text, const std::string& folder = "");
/// Completes a path relative to `folder`, or to the current folder if that is empty.
Completion complete_file(std::string_view typed, const std::string& folder = "");
/// The words that a "one of" slot accepts. Empty for other slots.
std::vector<std::string> words_for(const SlotInfo& slot);
Completion complete_among(std::string_view typed, std::vector<std::string> choices);

}  // namespace oscar::app
