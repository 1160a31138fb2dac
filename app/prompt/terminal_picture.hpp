#pragma once

#include <string>

#include "app/common/terminal.hpp"
#include "stage/image.hpp"

namespace oscar {

/// The ways of showing a picture in a terminal.
enum class Graphics : std::uint8_t { kitty, sixel, blocks };

/// Asks the terminal on standard input and output what it can do.
Graphics best_graphics();

/// The largest size of the film's shape that leaves room for the prompt.
Size size_to_show(Graphics graphics, Size film, const TerminalSize& terminal);

/// What to write to the terminal.
std::string as_graphics(Graphics graphics, const Image& picture);

}  // namespace oscar
