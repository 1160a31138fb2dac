#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "base/error.hpp"

namespace oscar {

/// Warnings and notices. Each is told once, whichever thread meets it and however often.
class Notices {
public:
    using Sink = std::function<void(const std::string&)>;

    explicit Notices(Sink sink) : sink_(std::move(sink)) {}

    /// Something is probably wrong.
    void warn(const Error& what) { tell(what.report("warning"), &what); }
    /// OSCAR did something that the user did not ask for.
    void note(const Error& what) { tell(what.report("note")); }

    /// One that another process has worded.
    void pass_on(const std::string& text) { tell(text); }

    /// Gets each warning too, before it is worded.
    std::function<void(const Error&)> on_warning;

private:
    void tell(const std::string& text, const Error* warning = nullptr) {
        const std::scoped_lock lock(mutex_);
        if (!told_.insert(text).second) return;
        sink_(text);
        if (warning != nullptr && on_warning) on_warning(*warning);
    }

    Sink sink_;
    std::mutex mutex_;
    std::set<std::string> told_;
};

}  // namespace oscar
