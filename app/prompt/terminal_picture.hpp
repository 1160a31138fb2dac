#pragma once

// Shows a picture in a terminal: by kitty's graphics protocol, as sixels, or in coloured half blocks.

#include <string>

#include "app/common/terminal.hpp"
#include "stage/image.hpp"

namespace oscar::app {

enum class Graphics : std::uint8_t { kitty, sixel, blocks };

/// Asks the terminal on standard input and output what it can do.
Graphics best_graphics();

/// The largest size with the film's aspect ratio that leaves room for the prompt.
Size size_to_show(Graphics graphics, Size film, const TerminalSize& terminal);

/// The escape sequences that draw the picture.
std::string as_graphics(Graphics graphics, const Image& picture);

}  // namespace oscar::app
