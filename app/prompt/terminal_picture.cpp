#include "app/prompt/terminal_picture.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "app/prompt/sixel.hpp"

namespace oscar::app {
namespace {

/// Writes `question` and reads the reply. It must end in the device-attributes query, which all terminals
/// answer.
std::string ask_terminal(const std::string& question) {
    termios before{};
    if (tcgetattr(STDIN_FILENO, &before) != 0) return "";
    termios raw = before;
    raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    constexpr int timeout_ms = 1000;  // it may be at the far end of a connection
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    std::string answer;
    // What has been typed ahead must not be mistaken for the answer, and lost.
    if (poll(&input, 1, 0) == 0) {
        std::cout << question << std::flush;
        char byte = 0;
        while (!(byte == 'c' && answer.find("\x1b[?") != std::string::npos) &&
               poll(&input, 1, timeout_ms) > 0 && read(STDIN_FILENO, &byte, 1) == 1) {
            answer += byte;
        }
    }
    tcsetattr(STDIN_FILENO, TCSANOW, &before);
    return answer;
}

std::string as_kitty(const Image& picture) {
    namespace base64 = boost::beast::detail::base64;
    constexpr std::size_t chunk_size = 4096;
    std::string encoded(base64::encoded_size(picture.pixels.size()), '\0');
    base64::encode(encoded.data(), picture.pixels.data(), picture.pixels.size());
    std::string text;
    for (std::size_t at = 0; at < encoded.size(); at += chunk_size) {
        const std::string head =
            at == 0 ? fmt::format("a=T,q=2,f=32,s={},v={},", picture.size.width, picture.size.height) : "";
        text += fmt::format("\x1b_G{}m={:d};{}\x1b\\", head, at + chunk_size < encoded.size(),
                            encoded.substr(at, chunk_size));
    }
    return text + "\n";
}

/// The nearest of xterm's 256 colours: a cube of 6 by 6 by 6, and 24 greys.
int palette_index(const std::uint8_t* rgb) {
    constexpr std::array levels{0, 95, 135, 175, 215, 255};
    const int grey = std::clamp(((rgb[0] + rgb[1] + rgb[2]) / 3 - 3) / 10, 0, 23);
    int in_cube = 0;
    int cube_error = 0;
    int grey_error = 0;
    for (int channel = 0; channel < 3; ++channel) {
        const auto squared_error = [&](int level) { return (level - rgb[channel]) * (level - rgb[channel]); };
        const auto* nearest = std::min_element(
            levels.begin(), levels.end(), [&](int a, int b) { return squared_error(a) < squared_error(b); });
        in_cube = 6 * in_cube + static_cast<int>(nearest - levels.begin());
        cube_error += squared_error(*nearest);
        grey_error += squared_error(8 + 10 * grey);
    }
    return grey_error < cube_error ? 232 + grey : 16 + in_cube;
}

std::string as_blocks(const Image& picture) {
    // Few terminals still lack true colour, and SSH does not pass on COLORTERM.
    const auto variable = [](const char* name) {
        return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
    };
    const bool has_few_colors = variable("TERM_PROGRAM") == "Apple_Terminal" || !variable("STY").empty();
    const auto color = [&](int x, int y) {
        const std::uint8_t* rgb = picture.pixel(x, std::min(y, picture.size.height - 1));
        return has_few_colors ? fmt::format("5;{}", palette_index(rgb))
                              : fmt::format("2;{};{};{}", rgb[0], rgb[1], rgb[2]);
    };
    std::string text;
    for (int y = 0; y < picture.size.height; y += 2) {
        for (int x = 0; x < picture.size.width; ++x)
            text += fmt::format("\x1b[38;{}m\x1b[48;{}m\u2580", color(x, y), color(x, y + 1));
        text += "\x1b[0m\n";
    }
    return text;
}

}  // namespace

Graphics best_graphics() {
    if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return Graphics::blocks;
    // tmux and screen would take kitty's question for a new title, and Apple's terminal would print it.
    const char* program = std::getenv("TERM_PROGRAM");
    const bool may_be_kitty = std::getenv("TMUX") == nullptr && std::getenv("STY") == nullptr &&
                              (program == nullptr || std::string_view(program) != "Apple_Terminal");
    std::string answer =
        ask_terminal(std::string(may_be_kitty ? "\x1b_Gi=1,a=q,f=24,s=1,v=1;AAAA\x1b\\" : "") + "\x1b[c");
    if (answer.find("_Gi=1;OK") != std::string::npos) return Graphics::kitty;
    if (answer.ends_with('c')) answer.back() = ';';
    return answer.find(";4;") != std::string::npos ? Graphics::sixel : Graphics::blocks;
}

Size size_to_show(Graphics graphics, Size film, const TerminalSize& terminal) {
    constexpr int rows_for_prompt = 3;
    constexpr double usual_cell_width = 8;
    const double rows = std::max(terminal.rows - rows_for_prompt, 1);
    const bool is_fine = graphics != Graphics::blocks;
    const double cell_width = !is_fine                   ? 1
                              : terminal.pixel_width > 0 ? 1.0 * terminal.pixel_width / terminal.columns
                                                         : usual_cell_width;
    const double cell_height =
        is_fine && terminal.pixel_height > 0 ? 1.0 * terminal.pixel_height / terminal.rows : 2 * cell_width;
    const double scale =
        std::min({terminal.columns * cell_width / film.width, rows * cell_height / film.height, 1.0});
    const auto side = [&](int whole) { return std::max(static_cast<int>(whole * scale + 1e-6), 1); };
    return {side(film.width), side(film.height)};
}

std::string as_graphics(Graphics graphics, const Image& picture) {
    if (graphics == Graphics::kitty) return as_kitty(picture);
    return graphics == Graphics::sixel ? as_sixel(picture) + "\n" : as_blocks(picture);
}

}  // namespace oscar::app
