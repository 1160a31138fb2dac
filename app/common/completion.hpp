#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oscar {

class Class;
class Director;
struct SlotInfo;

struct Completion {
    std::size_t typed = 0;             ///< How many bytes of each choice are there already.
    std::vector<std::string> choices;  ///< Sorted.
    const Class* receiver = nullptr;   ///< If they are its selectors.
    bool is_local = false;  ///< What is typed is the whole name of a parameter, or of a variable in a body.
};

/// What could stand at the end of `text`, which starts at the beginning of a statement: a name, a selector of
/// the receiver, one of a slot's words, or a file.
Completion complete_statement(Director& director, std::string_view text, const std::string& folder = "");
/// As seen from `folder`, or from the current one.
Completion complete_file(std::string_view typed, const std::string& folder = "");
/// Those among which a slot chooses, if it does.
std::vector<std::string> words_for(const SlotInfo& slot);
Completion complete_among(std::string_view typed, std::vector<std::string> choices);

}  // namespace oscar
