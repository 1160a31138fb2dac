#include "app/common/script_files.hpp"

#include <array>
#include <filesystem>
#include <iostream>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "base/text.hpp"
#include "liaisons/intake/input_files.hpp"
#include "liaisons/intake/script_detection.hpp"
#include "parser/formatter.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

void claim_script(const std::string& path) {
    allow_rewrite(path);
    claim_output(path, "the script");
}

bool rewrite_file(const std::string& path, const std::string& bytes, const std::function<bool()>& confirm) {
    claim_script(path);
    AtomicFile file(path);
    file.write(bytes);
    if (confirm && !confirm()) return false;
    file.publish();
    return true;
}

bool is_script(const std::string& path) {
    return path == "-" || lower_case(path).ends_with(".osc") || !liaisons::seems_to_be_data(path);
}

std::shared_ptr<const Source> read_script(const std::string& path) {
    if (path != "-") {
        try {
            liaisons::refuse_non_script(path);
            return parser::load_script(path);
        } catch (Error& error) {
            error.location.file = path;
            throw;
        }
    }
    note_unwatched_input("/dev/stdin");
    std::string bytes;
    // What is too long is not read to its end, which may never come.
    for (std::array<char, 1 << 16> buffer{}; std::cin && bytes.size() <= parser::max_script_bytes;) {
        std::cin.read(buffer.data(), buffer.size());
        bytes.append(buffer.data(), std::cin.gcount());
        if (bytes.starts_with("LAMMPS (") || bytes.starts_with("ITEM: "))
            throw Error("this is data, and `-` stands for a script")
                .in_file("<stdin>")
                .hint("film it with `oscar /dev/stdin`");
    }
    check_interrupt();
    if (bytes.size() > parser::max_script_bytes)
        throw Error("a script may be 64 MB at most").in_file("<stdin>");
    return std::make_shared<Source>(Source{"<stdin>", decode_text(std::move(bytes))});
}

std::string formatted(const std::shared_ptr<const Source>& source) {
    const std::string plain = parser::format_script(source);
    const std::size_t line_end = source->text.find('\n');
    const bool is_from_windows =
        line_end != std::string::npos && line_end > 0 && source->text[line_end - 1] == '\r';
    auto result = std::make_shared<Source>(Source{source->name});
    for (const char byte : plain)
        result->text += byte == '\n' && is_from_windows ? "\r\n" : std::string(1, byte);
    if (parser::parse_script(result) == parser::parse_script(source)) return result->text;
    throw Error("formatting would change what this script means, so it is left as it is")
        .in_file(source->name);
}

}  // namespace oscar::app
