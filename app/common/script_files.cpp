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
#include "liaisons/intake/intake.hpp"
#include "liaisons/intake/script_detection.hpp"
#include "parser/parser.hpp"

namespace oscar {

void claim_script(const std::string& path) {
    allow_rewrite(path);
    claim_output(path, "the script");
}

bool rewrite_file(const std::string& path, const std::string& bytes, const std::function<bool()>& may_go_on) {
    claim_script(path);
    AtomicFile file(path);
    file.write(bytes);
    if (may_go_on && !may_go_on()) return false;
    file.publish();
    return true;
}

bool is_script(const std::string& path) {
    return path == "-" || lower_case(path).ends_with(".osc") || !seems_to_be_data(path);
}

std::shared_ptr<const Source> read_script(const std::string& path) {
    if (path != "-") {
        try {
            refuse_non_script(path);
            return load_script(path);
        } catch (Error& error) {
            error.location.file = path;
            throw;
        }
    }
    note_read("/dev/stdin");
    std::string bytes;
    // What is too long is not read to its end, which may never come.
    for (std::array<char, 1 << 16> buffer{}; std::cin && bytes.size() <= largest_script;) {
        std::cin.read(buffer.data(), buffer.size());
        bytes.append(buffer.data(), std::cin.gcount());
        if (bytes.starts_with("LAMMPS (") || bytes.starts_with("ITEM: "))
            throw Error("this is data, and `-` stands for a script")
                .in_file("<stdin>")
                .hint("film it with `oscar /dev/stdin`");
    }
    check_interrupt();
    if (bytes.size() > largest_script) throw Error("a script may be 64 MB at most").in_file("<stdin>");
    return std::make_shared<Source>(Source{"<stdin>", decode_text(std::move(bytes))});
}

}  // namespace oscar
