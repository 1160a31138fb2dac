#pragma once

// The sink for warnings and notes. Each distinct one is reported once. Safe for many threads.

#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "base/error.hpp"

namespace oscar::inline base {

class Notices {
public:
    using Sink = std::function<void(const std::string&)>;

    /// Tells nobody.
    Notices() : Notices([](const std::string&) {}) {}
    explicit Notices(Sink sink) : sink_(std::move(sink)) {}

    void report(const Diagnostic& what, Severity severity) {
        emit(what.report(severity), severity == Severity::warning ? &what : nullptr);
    }
    void warn(const Diagnostic& what) { report(what, Severity::warning); }
    void note(const Diagnostic& what) { report(what, Severity::note); }
    // An `Error` is for throwing. A caught one that is only to be told must be made a `Diagnostic` first.
    void warn(const Error&) = delete;
    void note(const Error&) = delete;

    /// Reports a notice that another process has already formatted.
    void emit_formatted(const std::string& text) { emit(text, nullptr); }

    /// Also receives each warning, as a `Diagnostic`.
    std::function<void(const Diagnostic&)> on_warning;
    /// Is told how far long work has come, as a share from 0 to 1, by any thread. See progress.hpp.
    std::function<void(const std::string& work, double share)> on_progress;

private:
    void emit(const std::string& text, const Diagnostic* warning) {
        const std::scoped_lock lock(mutex_);
        if (!reported_.insert(text).second) return;
        sink_(text);
        if (warning != nullptr && on_warning) on_warning(*warning);
    }

    Sink sink_;
    std::mutex mutex_;
    std::set<std::string> reported_;
};

}  // namespace oscar::inline base
