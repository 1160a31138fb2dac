#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include "base/atomic_file.hpp"

namespace oscar {

/// Where a script's printing goes: standard output, or the file of a `>` directive. Like a film, that file
/// appears only when it is whole: when the redirection ends, or the script does.
class Output {
public:
    explicit Output(std::ostream& standard) : standard_(standard) {}

    void print(const std::string& text);
    void redirect(const std::string& path, bool append);
    void end_redirection();
    bool is_redirected() const { return file_ != nullptr; }

    /// While it is, none of the three does anything.
    bool is_muted = false;
    /// Sees what is printed first, muted or not. With true, it has taken it.
    std::function<bool(const std::string&)> intercept;

private:
    std::ostream& standard_;
    std::unique_ptr<AtomicFile> file_;
    std::string redirected_;
};

}  // namespace oscar
