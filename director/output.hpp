#pragma once

// Where a script's printing goes: standard output, or the file of a `>` directive. That file is published
// atomically, when the redirection or the script ends.

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include "base/atomic_file.hpp"

namespace oscar::inline director {

class Output {
public:
    explicit Output(std::ostream& standard) : standard_(standard) {}

    void print(const std::string& text);
    void redirect(const std::string& path, bool append);
    void end_redirection();
    bool is_redirected() const { return file_ != nullptr; }

    /// While set, nothing is printed, and redirections neither begin nor end.
    bool is_muted = false;
    /// Sees the text first, even when muted. Returning true consumes it.
    std::function<bool(const std::string&)> intercept;

private:
    std::ostream& standard_;
    std::unique_ptr<AtomicFile> file_;
    std::string redirected_;
};

}  // namespace oscar::inline director
